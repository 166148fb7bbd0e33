package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/term"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/install/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var d doctor.Doctor
	timeout := ops.Seconds(doctor.DefaultPatience.Seconds())
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine, and run a self-test",
		Long: `Check what MultiChat depends on, and say how to mend each thing. Then try it for
real in a scratch home: sessions, a lock, a lease, cleanup and restore, each
installed shell, a hosted program, a long path, a link and a folder in use.

A missing optional part is a note. Any failure exits with 1. The output of --json
holds no names, paths or keys, so it can be pasted into a bug report.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if d.Patience = timeout.Duration(); d.Patience == 0 {
				return fault.Invalid("USAGE", "--timeout must be more than 0").Next("Give a length of time such as 5m.")
			}
			err := a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
				return a.examine(ctx, &d)
			}))(cmd, args)
			if a.home == nil && a.json { // the error names the home
				f := fault.From(err)
				bare := fault.Failed(f.Code, "the home cannot be opened").Next("Run multichat doctor without --json to see why.")
				bare.Kind = f.Kind
				return cmp.Or(a.report(doctor.Unopened(err), nil), error(bare))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&d.Turn, "turn", false, "also have each backend answer one short prompt")
	cmd.Flags().Var(&timeout, "timeout", "how long one step may take")
	cmd.AddCommand(&cobra.Command{
		Use: doctor.ProbeProgram, Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return doctor.Probe(args) },
	})
	return a.reports(cmd)
}

func (a *app) examine(ctx context.Context, d *doctor.Doctor) error {
	const checking = "Checking..."
	p := a.progress(checking)
	d.Busy = func(text string) { p.set("%s...", plain.Clip(plain.Line(text), 50)) }
	d.Found = func(finding doctor.Finding) {
		if !a.json && ctx.Err() == nil { // after Ctrl-C, it fails for that reason
			p.end()
			a.sayFinding(finding)
			p = a.progress(checking)
		}
	}
	report := a.home.Examine(ctx, d)
	if p.end(); ctx.Err() != nil {
		return ctx.Err()
	}
	if err := a.report(report, func() {
		if report.OK {
			a.say("\nSELF-TEST: OK")
		}
	}); err != nil || report.OK {
		return err
	}
	return fault.Failed("DOCTOR_FAILED", "not every check passed").Next("Mend each one marked fail, then run multichat doctor again.")
}

// sayFinding keeps its text to one column on a terminal that has room for that.
func (a *app) sayFinding(finding doctor.Finding) {
	const indent, narrowest = 25, 30
	label := fmt.Sprintf("%-4s  %-17s  ", finding.Level, plain.Line(finding.Check.String()))
	for _, words := range []doctor.Words{finding.Detail, finding.Mend} {
		text := plain.Line(words.String())
		columns, _, _ := term.GetSize(int(a.out.Fd()))
		if room := columns - 1 - max(indent, ansi.StringWidth(label)); room >= narrowest {
			text = wrapWords(text, room)
		}
		for line := range strings.Lines(text) {
			a.say("%s%s", label, strings.TrimSuffix(line, "\n"))
			label = strings.Repeat(" ", indent)
		}
	}
}

// probeLockCommand is the second process of doctor's check that locks exclude.
func (a *app) probeLockCommand() *cobra.Command {
	return &cobra.Command{
		Use:    doctor.ProbeCommand,
		Hidden: true,
		RunE: a.runUnchecked(func(_ context.Context, h *remote.Home, _ []string) error {
			if free, err := h.ProbeLock(); free || err != nil {
				return err
			}
			return exitCode(fault.KindBusy)
		}),
	}
}
