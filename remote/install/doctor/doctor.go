// Package doctor checks what MultiChat depends on, says how to mend each thing,
// and then tries the product for real in a scratch home. Its report, as JSON,
// holds nothing private: see Words.
package doctor

import (
	"context"
	"time"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/remote/llm"
)

// Level is how a check came out.
type Level string

const (
	OK     Level = "ok"
	Note   Level = "note" // an optional part is missing or not ready
	Failed Level = "fail" // also for what could not be tried
)

// Finding is the outcome of one check.
type Finding struct {
	Check  Words `json:"check"`
	Level  Level `json:"level"`
	Detail Words `json:"detail"`
	Mend   Words `json:"mend"`
}

// Report is all that was found.
type Report struct {
	OK       bool      `json:"ok"`
	System   System    `json:"system"`
	Findings []Finding `json:"checks"`
}

// DefaultPatience is enough for a slow machine that scans each new program for viruses.
const DefaultPatience = 2 * time.Minute

// Doctor examines one home.
type Doctor struct {
	// Turn has each backend answer one short prompt, which may cost money.
	Turn bool
	// Patience is how long one step may take.
	Patience time.Duration
	// Found gets each finding in order, and Busy hears what is being waited for.
	Found func(Finding)
	Busy  func(text string)

	engine  *engine.Engine
	servers *llm.Backends
	report  Report
}

// Examine runs every check and the self-test. If ctx ends, it only tidies up.
func (d *Doctor) Examine(ctx context.Context, e *engine.Engine, backends *llm.Backends) Report {
	d.engine, d.servers = e, backends
	d.report = Report{OK: true, System: describeSystem()}
	for _, check := range []func(context.Context){
		d.git, d.shells, d.node, d.settings, d.permissions, d.locks, d.ports, d.commander, d.backends, d.selfTest,
	} {
		if ctx.Err() == nil {
			check(ctx)
		}
	}
	return d.report
}

// Unopened is the report for a home that cannot even be opened.
func Unopened(err error) Report {
	return Report{System: describeSystem(), Findings: []Finding{
		trouble(say("Home"), Failed, err, "it cannot be opened, so nothing else was tried", "Run multichat doctor without --json to see why."),
	}}
}

// patiently ends after the time for one step, with a flaw as its cause.
func patiently(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, flawed("nothing came within %v", lasting(patience)))
}

func (d *Doctor) add(finding Finding) {
	d.report.Findings = append(d.report.Findings, finding)
	d.report.OK = d.report.OK && finding.Level != Failed
	d.Found(finding)
}

func (d *Doctor) ok(check, format literal, values ...any) {
	d.add(Finding{Check: say(check), Level: OK, Detail: say(format, values...)})
}

func (d *Doctor) wrong(check literal, level Level, detail Words, mend literal) {
	d.add(Finding{say(check), level, detail, say(mend)})
}

// trouble gives the user an error and its hint, and the public what and mend.
func trouble(check Words, level Level, err error, what, mend literal) Finding {
	cause := explain(err)
	return Finding{check, level, private(cause.String(), say("%v (%v)", what, cause)), private(fault.From(err).Hint, say(mend))}
}
