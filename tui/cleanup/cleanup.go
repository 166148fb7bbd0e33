// Package cleanup is the pane of finished worktrees and the trash.
package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/cleanup"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// Pane lists the finished worktrees, and under them those in the trash.
type Pane struct {
	*pane.Context
	scan  kit.Feed[scan]
	sizes sizes
	table kit.Table[worktreeRow]
}

// A scan has both lists from one moment, so that a row that moves from one to
// the other stays selected.
type scan struct {
	items  []cleanup.Item
	trash  cleanup.Entries
	spares []worktreeRow
	err    error // of either list, which must not hide the other
}

func New(d *pane.Context) *Pane {
	p := &Pane{Context: d, sizes: sizes{known: map[measurement]int64{}}}
	p.table = kit.Table[worktreeRow]{Columns: worktreeColumns(), Key: worktreeRow.key, Open: p.explain}
	return p
}

func (p *Pane) Poll() tea.Cmd {
	return tea.Batch(p.sizes.poll(p.Context, p.scan.Value.items), p.scan.Poll(p.Window, p.Settings().CleanupScan.Duration(), func(ctx context.Context) (scan, error) {
		items, itemsErr := ops.ListVerdicts.Run(ctx, p.Home, ops.SomeSessions{})
		trash, trashErr := ops.ListTrash.Run(ctx, p.Home, ops.SomeSessions{})
		return scan{items, trash, spareRows(ctx, p.Home), errors.Join(itemsErr, trashErr)}, nil
	}))
}

func (p *Pane) safe() (ids []string) {
	for _, item := range p.scan.Value.items {
		if item.Verdict == cleanup.Safe {
			ids = append(ids, string(item.Session))
		}
	}
	return ids
}

func (p *Pane) Actions() []kit.Action {
	l, found := p.table.Selected()
	known := found && l.ID != ""
	inPlace := known && !l.trashed
	return kit.Foremost("c d I m x", slices.Concat([]kit.Action{
		kit.Bind("c", "clean safe", "Move every SAFE worktree to the trash", p.cleanSafe).When(len(p.safe()) > 0),
		kit.Bind("d", "diff", "Show all that it changed", func() tea.Cmd { return review.ShowDiff(p.Context, l.Facts) }).When(known),
		review.MergeAction(p.Context, l.Facts, inPlace),
		review.CommitAction(p.Context, l.Facts, inPlace),
		review.SyncAction(p.Context, l.Facts, inPlace),
		review.PushAction(p.Context, l.Facts, inPlace),
		kit.Bind("x delete", "discard", "Move it to the trash, SAFE or not", func() tea.Cmd { return p.discard(l) }).When(inPlace),
		kit.Bind("r", "restore", "Bring it back from the trash", func() tea.Cmd { return p.restore(l) }).When(l.trashed),
		kit.Bind("D", "delete", "Delete it from the trash for good, after asking", func() tea.Cmd { return p.eraseOne(l) }).When(l.trashed),
		kit.Bind("E", "empty trash", "Delete the trash for good, after asking", p.emptyTrash).When(len(p.scan.Value.trash) > 0),
		kit.Bind("enter i", "", "Show the whole reason", p.explain).When(found),
	}, review.LandActions(p.Context, l.Facts, inPlace), p.WorkspaceActions(l.ID, inPlace, inPlace), p.table.Actions()))
}

func (p *Pane) explain() tea.Cmd {
	l, _ := p.table.Selected()
	return p.Tell(kit.Accent, l.verdict.String()+" "+l.code, slices.Concat([]kit.Line{l.title(), nil}, kit.Text.Lines(l.reason), []kit.Line{
		nil, kit.Muted.Of(kit.Dotted(string(l.ID), string(l.Branch))), kit.Muted.Of(l.Workspace),
	})...)
}

// cleanSafe asks only if the trash cannot undo it. Each verdict is checked again.
func (p *Pane) cleanSafe() tea.Cmd {
	ids := p.safe()
	clean := func() tea.Cmd { return p.clean(ids) }
	if p.Home.Settings().Trash > 0 {
		return clean()
	}
	return p.Confirm("Remove "+plain.Count(len(ids), "SAFE worktree")+"?", "Remove", clean,
		kit.Text.Of("trashDays is 0, so only one that has the only copy of something can be restored."))
}

func (p *Pane) clean(ids []string) tea.Cmd {
	return p.WorkThen("Cleaning "+plain.Count(len(ids), "worktree"), func(ctx context.Context) kit.Result {
		items, err := ops.CleanUp.Run(ctx, p.Home, ops.CleanUpRequest{SomeSessions: ops.SomeSessions{Sessions: ids}})
		var kept []kit.Line
		trashed, deleted := 0, 0
		for _, item := range items {
			switch {
			case item.Trash != nil:
				trashed++
			case item.Removed:
				deleted++
			default:
				kept = append(kept, nil, kit.Strong.Of(pane.Mention(factsOf(item))), kit.Text.Of(kit.Dotted(item.Error, item.Reason)))
			}
		}
		var done []string
		if deleted > 0 {
			done = append(done, fmt.Sprintf("Deleted %s for good.", plain.Count(deleted, "worktree")))
		}
		if trashed > 0 {
			done = append(done, fmt.Sprintf("Moved %s to the trash. r restores one.", plain.Count(trashed, "worktree")))
		}
		summary := cmp.Or(strings.Join(done, " "), "Nothing was removed.")
		return func() tea.Cmd {
			switch {
			case kept != nil:
				return p.Tell(kit.Warn, "Some were kept", append([]kit.Line{kit.Text.Of(summary)}, kept...)...)
			case err != nil:
				return p.Fail(err)
			}
			return p.Toast.Say(kit.Good, summary)
		}
	})
}

func (p *Pane) discard(l worktreeRow) tea.Cmd {
	days, name := p.Home.Settings().Trash, pane.Mention(l.Facts)
	discardIt := func() tea.Cmd {
		return p.Work("Discarding "+name, func(ctx context.Context) (string, error) {
			_, err := ops.Discard.Run(ctx, p.Home, ops.DiscardRequest{InSession: ops.In(l.ID), Days: &days})
			if days == 0 {
				return fmt.Sprintf("Deleted %s for good.", name), err
			}
			return fmt.Sprintf("Moved %s to the trash. r restores it.", name), err
		})
	}
	return p.Confirm("Discard "+name+"?", "Discard", discardIt, l.title(), kit.Muted.Of(l.cause), nil, kit.Text.Of(ops.DiscardWarning(days)))
}

func (p *Pane) restore(l worktreeRow) tea.Cmd {
	return p.Work("Restoring "+pane.Mention(l.Facts), func(ctx context.Context) (string, error) {
		restored, err := ops.Restore.Run(ctx, p.Home, ops.In(l.ID))
		return kit.Dotted(append([]string{fmt.Sprintf("Restored %s %s", pane.Mention(l.Facts), restored.Place())}, restored.Notes...)...), err
	})
}

func (p *Pane) emptyTrash() tea.Cmd {
	return p.erase("Empty the trash?", kit.Text.Of("It holds "+p.trashSize()+"."), p.scan.Value.trash)
}

func (p *Pane) eraseOne(l worktreeRow) tea.Cmd {
	one := slices.DeleteFunc(slices.Clone(p.scan.Value.trash), func(e cleanup.Entry) bool { return e.Session != l.ID })
	return p.erase("Delete "+pane.Mention(l.Facts)+" for good?", l.title(), one)
}

// erase takes only what is shown: what is added while the user reads is not theirs to lose.
func (p *Pane) erase(question string, what kit.Line, shown cleanup.Entries) tea.Cmd {
	return p.Confirm(question, "Delete", func() tea.Cmd {
		return p.Work("Deleting from the trash", func(ctx context.Context) (string, error) {
			entries, err := ops.EmptyTrash.Run(ctx, p.Home, shown)
			return fmt.Sprintf("Deleted %s for good.", plain.Count(len(entries), "worktree")), err
		})
	}, what, nil, kit.Bad.Of(shown.EmptyWarning()))
}

func (p *Pane) trashSize() string {
	return plain.Count(len(p.scan.Value.trash), "worktree") + ", " + plain.Bytes(p.scan.Value.trash.Size())
}

func (p *Pane) Draw(width, height int) []kit.Line {
	p.table.Set(append(worktreeRows(p.scan.Value.items, p.scan.Value.trash, p.sizes), p.scan.Value.spares...))
	var trouble []kit.Line
	if err := p.scan.Value.err; err != nil {
		trouble = kit.Indent(1, kit.Bad.Of("! Some may be missing: "+err.Error()).Wrap(width-2))
	}
	l, found := p.table.Selected()
	if !found {
		return append(trouble, p.scan.Instead(width, height, "Nothing to clean up",
			"A finished session's worktree is listed here, as SAFE or KEEP.", "Whatever is removed goes to the trash, for trashDays.")...)
	}
	safe := len(p.safe())
	top := []kit.Line{kit.Join(kit.Muted.Of(" "), kit.Good.F("%d SAFE", safe), kit.Muted.Of(" · "), kit.Warn.F("%d KEEP", len(p.scan.Value.items)-safe), kit.Muted.Of(" · Trash: "+p.trashSize()))}
	if warning := p.scan.Value.trash.Warning(); warning != "" {
		top = append(top, kit.Indent(1, kit.Warn.Of("! "+warning).Wrap(width-2))...)
	}
	top = slices.Concat(top, trouble, []kit.Line{nil})
	return append(top, p.table.Above(width, height-len(top), kit.Footnote(width, 3, kit.Join(l.title(), kit.Muted.Of("  "+string(l.ID))), kit.Text.Of(l.reason)))...)
}

// Selected is the session that an operation's form starts with.
func (p *Pane) Selected() session.Facts {
	l, _ := p.table.Selected()
	return l.Facts
}
