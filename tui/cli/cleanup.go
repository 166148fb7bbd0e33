package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/remote"
)

func (a *app) cleanupCommand() *cobra.Command {
	var apply bool
	cmd := bind(a, "cleanup [--apply] [SESSION...]", "Show which finished worktrees are safe to remove, and remove them", func(ctx context.Context, in ops.SomeSessions) (err error) {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		var items []cleanup.Item
		p := a.progress("Checking worktrees...")
		if apply {
			items, err = ops.CleanUp.Run(ctx, a.home.Home, ops.CleanUpRequest{SomeSessions: in, Progress: func(done, total int) { p.set("Removing %d of %d...", done+1, total) }})
		} else {
			items, err = ops.ListVerdicts.Run(ctx, a.home.Home, in)
		}
		if p.end(); err != nil {
			return err
		}
		return cmp.Or(a.report(items, func() { a.showVerdicts(ctx, a.home, items) }), failedRemovals(items))
	})
	cmd.Long = `Show a verdict for each finished session's worktree: SAFE if it is proved to
hold no work that is not elsewhere, and otherwise KEEP, with the reason.

--apply moves the SAFE ones to the trash, from which multichat restore brings
them back for trashDays. One that has the only copy of something, such as an
ignored database, stays there until you delete it.`
	cmd.Flags().BoolVar(&apply, "apply", false, "move the SAFE ones to the trash")
	return a.reports(cmd)
}

func (a *app) showVerdicts(ctx context.Context, h *remote.Home, items []cleanup.Item) {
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
				reasons += "\n" + plain.Line(item.Facts().Name()+" is in the trash. "+item.Trash.Fate())
			}
		case item.Verdict == cleanup.Keep:
			reasons += "\n" + plain.Line(cmp.Or(item.Facts().Name(), item.Workspace)+": "+item.Reason)
		case item.Error == "":
			safe++
		}
		if !item.Ended.IsZero() {
			age = plain.Duration(time.Since(item.Ended))
		}
		rows = append(rows, []string{cmp.Or(string(item.Session), "-"), verdict, string(item.Code), item.Project, age, taskCell(item.Facts())})
	}
	if len(items) == 0 {
		a.say("No finished session has a worktree.")
	} else {
		a.table(rows)
	}
	if reasons != "" {
		a.say("%s", reasons)
	}
	if safe > 0 && h.Settings().Trash == 0 {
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
	if entries, _ := ops.ListTrash.Run(ctx, h.Home, ops.SomeSessions{}); len(entries) > 0 {
		a.sayTrash(entries)
	}
	spares, _ := ops.ListSpares.Run(ctx, h.Home, ops.Nothing{})
	for _, spare := range spares {
		a.say("Spare for %s: %s", plain.Line(spare.Project), spare.Describe())
	}
}

func failedRemovals(items []cleanup.Item) error {
	count, causes := 0, ""
	for _, item := range items {
		if item.Error != "" {
			count++
			causes += fmt.Sprintf("\n  %s: %s", item.Facts().Name(), plain.Line(item.Error))
		}
	}
	if count == 0 {
		return nil
	}
	return fault.Failed("CLEANUP_FAILED", "could not remove %s:%s", plain.Count(count, "worktree"), causes).
		Next("Nothing of theirs is lost. Mend the cause, then run it again.")
}
