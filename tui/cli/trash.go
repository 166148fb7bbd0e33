package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/cleanup"
	"multichat/engine/plain"
)

func (a *app) trashCommand() *cobra.Command {
	return parent("trash", "List or empty the removed worktrees that can still be restored", a.trashListCommand(), a.trashEmptyCommand())
}

func (a *app) trashListCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use:   "list",
		Short: "Show what can be restored, and the space that it takes",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, e *engine.Engine, _ []string) error {
			entries, err := e.Cleanup.Trash(ctx)
			if err != nil {
				return err
			}
			return a.report(entries, func() {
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
					rows = append(rows, []string{string(entry.Session), string(entry.Code), entry.Project, left, cleanup.Bytes(entry.Size), entry.Task})
					if entry.Expires == nil || entry.Problem != "" {
						notes += fmt.Sprintf("%s: %s\n", entry.Session, plain.Line(entry.Fate()))
					}
				}
				a.table(rows)
				if notes != "" {
					notes += "\n"
				}
				a.say("\n%sTo bring one back: multichat restore SESSION\nTo delete one for good: multichat trash empty SESSION", notes)
				a.sayTrash(entries)
			})
		}),
	})
}

func (a *app) sayTrash(entries []cleanup.Entry) {
	if warning := cleanup.TrashWarning(entries); warning != "" {
		a.say("Warning: %s", warning)
	} else {
		a.say("The trash holds %s.", describeTrash(entries))
	}
}

func describeTrash(entries []cleanup.Entry) string {
	return fmt.Sprintf("%s (%s)", plain.Count(len(entries), "worktree"), cleanup.Bytes(cleanup.TrashSize(entries)))
}

func (a *app) trashEmptyCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "empty [SESSION...]",
		Short:             "Delete these worktrees from the trash for good, or all that is in it",
		ValidArgsFunction: a.completeSessions,
		RunE: a.run(func(ctx context.Context, e *engine.Engine, args []string) error {
			ids, err := identifyAll(e, args)
			if err != nil {
				return err
			}
			entries, err := e.Cleanup.Trash(ctx, ids...)
			if err != nil {
				return err
			}
			if len(entries) == 0 {
				return a.report(entries, func() { a.say("The trash is empty.") })
			}
			if !yes {
				if err := a.confirm("Delete "+describeTrash(entries)+"?", plain.Line(cleanup.EmptyWarning(entries))); err != nil {
					return err
				}
			}
			return stoppable(func(ctx context.Context, e *engine.Engine, _ []string) error {
				p := a.progress("Deleting...")
				emptied, err := e.Cleanup.EmptyTrash(ctx, entries...)
				p.end()
				return cmp.Or(a.report(emptied, func() { a.say("Deleted %s.", describeTrash(emptied)) }), err)
			})(ctx, e, args)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}
