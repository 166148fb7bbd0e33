package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/lease"
	"multichat/engine/ops"
	"multichat/engine/plain"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := bind(a, "validate", "Check a session's workspace, branch, base and lease", func(ctx context.Context, in ops.ValidateRequest) error {
		report, err := ops.Validate.Run(ctx, a.home.Home, in)
		if err == nil {
			err = a.report(report, func() { a.printValidation(report) })
		}
		if err != nil || report.OK {
			return err
		}
		return exitCode(fault.KindInvalid)
	})
	cmd.Long = cmd.Short + ", changing nothing.\nIt exits 0, or 2 with a code for each failure."
	return a.reports(cmd)
}

func (a *app) printValidation(report lease.Report) {
	for _, warning := range report.Warnings {
		a.say("Warning, %s: %s", warning.Code, plain.Line(warning.Message))
	}
	if report.OK {
		a.say("OK: %s in %s, lease %s", report.Session, plain.Line(report.Workspace), report.Lease)
		return
	}
	for _, failure := range report.Failures {
		fmt.Fprintf(a.errOut, "multichat: %s: %s\n", failure.Code, plain.Line(failure.Message))
	}
	fmt.Fprintf(a.errOut, "Do not go on working in %s until that is mended.\n", report.Session)
}
