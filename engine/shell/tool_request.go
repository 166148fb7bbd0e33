package shell

import (
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/session"
)

// A ToolRequest is what a tool asks of a session's shell. One with neither a
// command nor Interrupt only waits.
type ToolRequest struct {
	Command   *string       `json:"command,omitempty"`
	Interrupt bool          `json:"interrupt,omitempty"`
	Patience  time.Duration `json:"patience"` // how long the answer may wait for the command's end
}

// answers reports whether the command is an :answer, which goes beside a running one.
func (r ToolRequest) answers() bool {
	match := directiveLine.FindStringSubmatch(*r.Command)
	return match != nil && strings.EqualFold(match[1], string(verbAnswer)) && !strings.ContainsAny(strings.TrimSpace(*r.Command), "\r\n")
}

// Progress is how far a command has come.
type Progress string

const (
	Running Progress = "RUNNING"
	Waiting Progress = "WAITING"
	Done    Progress = "DONE"
)

// An Outcome is the latest command as it stands. Only Output comes from the
// command: the rest is the session's own knowledge, which no output can change.
type Outcome struct {
	Session  session.ID `json:"session"`
	Command  string     `json:"command" jsonschema:"The start of the command. Empty while the session sets itself up."`
	State    Progress   `json:"state" jsonschema:"RUNNING, WAITING (for a resource) or DONE."`
	ExitCode *int       `json:"exitCode,omitempty" jsonschema:"Once a command is DONE. 130 after an interrupt."`
	Output   string     `json:"output" jsonschema:"Standard output and error since the last answer."`
	Omitted  int64      `json:"omittedBytes" jsonschema:"How much was left out of the middle of output. The log has it."`
	Notes    []string   `json:"notes" jsonschema:"What the session itself has to say."`
	Waiting  string     `json:"waiting,omitempty" jsonschema:"The resource that it waits for, and who holds it."`
	Dir      string     `json:"cwd"`
	Seconds  float64    `json:"seconds"`
	Log      string     `json:"log"`
}

// wholeTask reads text as one task, however many lines it has.
func wholeTask(syntax classify.Syntax, text string) (task, error) {
	text = strings.TrimLeft(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff\n")
	if strings.TrimSpace(text) == "" || strings.ContainsRune(text, 0) {
		return task{}, fault.Invalid("USAGE", "the command is empty, or holds a NUL").Next("Send a command line or a script.")
	}
	text = strings.TrimSuffix(text, "\n") + "\n"
	line, rest, _ := strings.Cut(text, "\n")
	t, begins := readDirective(syntax, line)
	switch t.verb {
	case verbRefuse:
		return task{}, t.err
	case verbNothing, verbRun:
		t = task{verb: verbRun, text: text, ofTool: true}
	case verbBackground:
		t.text = text[begins:]
	case verbJobs, verbStop, verbHold, verbRelease:
		if strings.TrimSpace(rest) != "" {
			return task{}, fault.Invalid("USAGE", "%s must be a command of its own", t.verb).Next("Send the other lines after it has answered.")
		}
		return t, nil
	default:
		return task{}, fault.Invalid("USAGE", "%s has no meaning in a session that is driven by tools", brief(line)).
			Next("Send a command, or one of :bg, :jobs, :stop, :answer, :hold and :release. Waiting, interrupting and closing are not done by a command.")
	}
	for rest := t.text; rest != ""; {
		var complete bool
		if _, rest, complete = classify.Next(syntax, rest); !complete {
			return task{}, fault.Invalid("COMMAND_UNFINISHED", "the command has an open quote, bracket, block or heredoc, and none of it was run").
				Next("Send it whole.")
		}
	}
	return t, nil
}
