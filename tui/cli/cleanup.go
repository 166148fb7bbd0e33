package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) cleanupCommand() *cobra.Command {
	var apply bool
	cmd := &cobra.Command{
		Use:   "cleanup [--apply] [SESSION...]",
		Short: "Show which finished worktrees are safe to remove, and remove them",
		Long: `Show a verdict for each finished session's worktree: SAFE if it is proved to
hold no work that is not elsewhere, and otherwise KEEP, with the reason.

--apply moves the SAFE ones to the trash, from which multichat restore brings
them back for trashDays. One that has the only copy of something, such as an
ignored database, stays there until you delete it.`,
		ValidArgsFunction: a.completeSessions,
		RunE: a.run(stoppable(func(ctx context.Context, e *engine.Engine, args []string) error {
			ids, err := identifyAll(e, args)
			if err != nil {
				return err
			}
			var items []cleanup.Item
			p := a.progress("Checking worktrees...")
			if apply {
				defer e.StartChores()
				items, err = e.Cleanup.Apply(ctx, func(done, total int) { p.set("Removing %d of %d...", done+1, total) }, ids...)
			} else {
				items, err = e.Cleanup.Verdicts(ctx, ids...)
			}
			p.end()
			if err != nil {
				return err
			}
			return cmp.Or(a.report(items, func() { a.showVerdicts(ctx, e, items) }), failedRemovals(items))
		})),
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "move the SAFE ones to the trash")
	return a.reports(cmd)
}

func identifyAll(e *engine.Engine, names []string) ([]session.ID, error) {
	var ids []session.ID
	for _, name := range names {
		id, err := e.Sessions.Identify(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (a *app) showVerdicts(ctx context.Context, e *engine.Engine, items []cleanup.Item) {
	rows := [][]string{{"SESSION", "VERDICT", "CODE", "PROJECT", "AGE", "TASK"}}
	safe, trashed, deleted, reasons := 0, 0, 0, ""
	for _, item := range items {
		verdict, age := string(item.Verdict), ""
		switch {
		case item.Removed && item.Trash == nil:
			verdict = "deleted"
			deleted++
		case item.Removed:
			verdict = "removed"
			trashed++
			if item.Trash.Expires == nil {
				reasons += "\n" + plain.Line(string(item.Session)+" is in the trash. "+item.Trash.Fate())
			}
		case item.Verdict == cleanup.Keep:
			reasons += "\n" + plain.Line(cmp.Or(string(item.Session), item.Workspace)+": "+item.Reason)
		case item.Error == "":
			safe++
		}
		if !item.Ended.IsZero() {
			age = plain.Duration(time.Since(item.Ended))
		}
		rows = append(rows, []string{cmp.Or(string(item.Session), "-"), verdict, string(item.Code), item.Project, age, item.Task})
	}
	if len(items) == 0 {
		a.say("No finished session has a worktree.")
	} else {
		a.table(rows)
	}
	if reasons != "" {
		a.say("%s", reasons)
	}
	if safe > 0 && e.Settings.Current().Trash == 0 {
		a.say("\nmultichat cleanup --apply removes %s. trashDays is 0, so only one that has the only copy of something can be restored.", plain.Count(safe, "SAFE worktree"))
	} else if safe > 0 {
		a.say("\nmultichat cleanup --apply moves %s to the trash.", plain.Count(safe, "SAFE worktree"))
	}
	if deleted > 0 {
		a.say("\nDeleted %s for good, as trashDays is 0.", plain.Count(deleted, "worktree"))
	}
	if trashed > 0 {
		a.say("\nMoved %s to the trash. To bring one back: multichat restore SESSION", plain.Count(trashed, "worktree"))
	}
	if entries, _ := e.Cleanup.Trash(ctx); len(entries) > 0 {
		a.sayTrash(entries)
	}
	for _, spare := range e.Spares().List() {
		a.say("Spare for %s: %s", plain.Line(spare.Project), spare.Describe())
	}
}

func failedRemovals(items []cleanup.Item) error {
	count, causes := 0, ""
	for _, item := range items {
		if item.Error != "" {
			count++
			causes += fmt.Sprintf("\n  %s: %s", item.Session, plain.Line(item.Error))
		}
	}
	if count == 0 {
		return nil
	}
	return fault.Failed("CLEANUP_FAILED", "could not remove %s:%s", plain.Count(count, "worktree"), causes).
		Next("Nothing of theirs is lost. Mend the cause, then run it again.")
}
