package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

func (a *app) trashCommand() *cobra.Command {
	return parent("trash", "List or empty the removed worktrees that can still be restored",
		offer(a, ops.ListTrash, "list [SESSION...]", "Show what can be restored, and the space that it takes", a.printTrash), a.trashEmptyCommand())
}

func (a *app) printTrash(entries cleanup.Entries) {
	if len(entries) == 0 {
		a.say("The trash is empty.")
		return
	}
	rows := [][]string{{"SESSION", "WAS", "PROJECT", "LEFT", "SIZE", "TASK"}}
	notes := ""
	for _, entry := range entries {
		left := "stays"
		if entry.Expires != nil {
			left = plain.Duration(time.Until(*entry.Expires))
		}
		rows = append(rows, []string{string(entry.Session), string(entry.Code), entry.Project, left, plain.Bytes(entry.Size), taskCell(entry.Facts())})
		if entry.Expires == nil || entry.Problem != "" {
			notes += fmt.Sprintf("%s: %s\n", entry.Facts().Name(), plain.Line(entry.Fate()))
		}
	}
	a.table(rows)
	if notes != "" {
		notes += "\n"
	}
	a.say("\n%sTo bring one back: multichat restore SESSION\nTo delete one for good: multichat trash empty SESSION", notes)
	a.sayTrash(entries)
}

func (a *app) sayTrash(entries cleanup.Entries) {
	if warning := entries.Warning(); warning != "" {
		a.say("Warning: %s", warning)
	} else {
		a.say("The trash holds %s.", describeTrash(entries))
	}
}

func describeTrash(entries cleanup.Entries) string {
	return fmt.Sprintf("%s (%s)", plain.Count(len(entries), "worktree"), plain.Bytes(entries.Size()))
}

func listTrash(entries cleanup.Entries) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Facts().Name()
	}
	return plain.Listed(names)
}

func (a *app) trashEmptyCommand() *cobra.Command {
	var yes bool
	cmd := bind(a, "empty [SESSION...]", "Delete these worktrees from the trash for good, or all that is in it", func(ctx context.Context, in ops.SomeSessions) error {
		entries, err := ops.ListTrash.Run(ctx, a.home.Home, in)
		switch {
		case err == nil && len(entries) == 0:
			return a.report(entries, func() { a.say("The trash is empty.") })
		case err == nil && !yes:
			err = a.confirm("Delete "+describeTrash(entries)+"?", plain.Line(entries.EmptyWarning())+listTrash(entries))
		}
		if err != nil {
			return err
		}
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		p := a.progress("Deleting...")
		emptied, err := ops.EmptyTrash.Run(ctx, a.home.Home, entries)
		p.end()
		return cmp.Or(a.report(emptied, func() { a.say("Deleted %s.%s", describeTrash(emptied), listTrash(emptied)) }), err)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}
