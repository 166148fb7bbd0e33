package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/cleanup"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// cleanupPane lists the finished worktrees, and under them those in the trash.
type cleanupPane struct {
	*desk
	scan  feed[scan]
	sizes sizes
	table table[leftover]
}

// A scan has both lists from one moment, so that a row that moves from one to
// the other stays selected.
type scan struct {
	items  []cleanup.Item
	trash  []cleanup.Entry
	spares []leftover
	err    error // of either list, which must not hide the other
}

func newCleanupPane(d *desk) *cleanupPane {
	p := &cleanupPane{desk: d, sizes: sizes{known: map[measurement]int64{}}}
	p.table = table[leftover]{columns: leftoverColumns(), key: leftover.key, open: p.explain}
	return p
}

func (p *cleanupPane) poll() tea.Cmd {
	return tea.Batch(p.sizes.poll(p.desk, p.scan.value.items), p.scan.poll(p.desk, p.settings().CleanupScan, func(ctx context.Context) (scan, error) {
		items, itemsErr := p.engine.Cleanup.Verdicts(ctx)
		trash, trashErr := p.engine.Cleanup.Trash(ctx)
		return scan{items, trash, spareRows(ctx, p.engine.Spares()), errors.Join(itemsErr, trashErr)}, nil
	}))
}

func (p *cleanupPane) safe() []session.ID {
	var ids []session.ID
	for _, item := range p.scan.value.items {
		if item.Verdict == cleanup.Safe {
			ids = append(ids, item.Session)
		}
	}
	return ids
}

func (p *cleanupPane) actions() []action {
	l, found := p.table.selected()
	known := found && l.id != ""
	inPlace := known && !l.trashed
	return slices.Concat([]action{
		bind("c", "clean safe", "Move every SAFE worktree to the trash", p.cleanSafe).when(len(p.safe()) > 0),
		bind("d", "diff", "Show all that it changed", func() tea.Cmd { return p.showDiff(l.id, l.title()) }).when(known),
		bind("m", "merge", "Merge its branch, after asking", func() tea.Cmd { return p.merge(l.id, l.title()) }).when(inPlace),
		bind("x delete", "discard", "Move it to the trash, SAFE or not", func() tea.Cmd { return p.discard(l) }).when(inPlace),
		bind("r", "restore", "Bring it back from the trash", func() tea.Cmd { return p.restore(l) }).when(l.trashed),
		bind("D", "delete", "Delete it from the trash for good, after asking", func() tea.Cmd { return p.eraseOne(l) }).when(l.trashed),
		bind("E", "empty trash", "Delete the trash for good, after asking", p.emptyTrash).when(len(p.scan.value.trash) > 0),
		bind("enter i", "", "Show the whole reason", p.explain).when(found),
	}, p.table.actions())
}

func (p *cleanupPane) explain() tea.Cmd {
	l, _ := p.table.selected()
	return p.tell(accent, l.verdict.String()+" "+l.code, slices.Concat([]line{l.title(), nil}, text.lines(l.reason), []line{
		nil, muted.of(dotted(string(l.id), l.branch)), muted.of(l.workspace),
	})...)
}

// cleanSafe asks only if the trash cannot undo it. Each verdict is checked again.
func (p *cleanupPane) cleanSafe() tea.Cmd {
	ids := p.safe()
	clean := func() tea.Cmd { return p.clean(ids) }
	if p.engine.Settings.Current().Trash > 0 {
		return clean()
	}
	return p.confirm("Remove "+plain.Count(len(ids), "SAFE worktree")+"?", "Remove", clean,
		text.of("trashDays is 0, so only one that has the only copy of something can be restored."))
}

func (p *cleanupPane) clean(ids []session.ID) tea.Cmd {
	return p.workThen("Cleaning "+plain.Count(len(ids), "worktree"), func(ctx context.Context) result {
		items, err := p.engine.Cleanup.Apply(ctx, nil, ids...)
		var kept []line
		trashed, deleted := 0, 0
		for _, item := range items {
			switch {
			case item.Trash != nil:
				trashed++
			case item.Removed:
				deleted++
			default:
				kept = append(kept, nil, strong.of(dotted(string(item.Session), item.Task)), text.of(dotted(item.Error, item.Reason)))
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
				return p.tell(warn, "Some were kept", append([]line{text.of(summary)}, kept...)...)
			case err != nil:
				return p.fail(err)
			}
			return p.toast.say(good, summary)
		}
	})
}

func (p *cleanupPane) discard(l leftover) tea.Cmd {
	days := p.engine.Settings.Current().Trash
	discardIt := func() tea.Cmd {
		return p.work("Discarding "+string(l.id), func(ctx context.Context) (string, error) {
			_, err := p.engine.Cleanup.Discard(ctx, l.id, days)
			if days == 0 {
				return fmt.Sprintf("Deleted %s for good.", l.id), err
			}
			return fmt.Sprintf("Moved %s to the trash. r restores it.", l.id), err
		})
	}
	return p.confirm("Discard "+string(l.id)+"?", "Discard", discardIt, l.title(), muted.of(l.cause), nil, text.of(cleanup.DiscardWarning(days)))
}

func (p *cleanupPane) restore(l leftover) tea.Cmd {
	return p.work("Restoring "+string(l.id), func(ctx context.Context) (string, error) {
		restored, err := p.engine.Restore(ctx, l.id)
		return dotted(append([]string{fmt.Sprintf("Restored %s in %s", l.id, restored.Workspace)}, restored.Notes...)...), err
	})
}

func (p *cleanupPane) emptyTrash() tea.Cmd {
	return p.erase("Empty the trash?", text.of("It holds "+p.trashSize()+"."), p.scan.value.trash)
}

func (p *cleanupPane) eraseOne(l leftover) tea.Cmd {
	one := slices.DeleteFunc(slices.Clone(p.scan.value.trash), func(e cleanup.Entry) bool { return e.Session != l.id })
	return p.erase("Delete "+string(l.id)+" for good?", l.title(), one)
}

// erase takes only what is shown: what is added while the user reads is not theirs to lose.
func (p *cleanupPane) erase(question string, what line, shown []cleanup.Entry) tea.Cmd {
	return p.confirm(question, "Delete", func() tea.Cmd {
		return p.work("Deleting from the trash", func(ctx context.Context) (string, error) {
			entries, err := p.engine.Cleanup.EmptyTrash(ctx, shown...)
			return fmt.Sprintf("Deleted %s for good.", plain.Count(len(entries), "worktree")), err
		})
	}, what, nil, bad.of(cleanup.EmptyWarning(shown)))
}

func (p *cleanupPane) trashSize() string {
	return plain.Count(len(p.scan.value.trash), "worktree") + ", " + cleanup.Bytes(cleanup.TrashSize(p.scan.value.trash))
}

func (p *cleanupPane) draw(width, height int) []line {
	p.table.set(append(leftovers(p.scan.value.items, p.scan.value.trash, p.sizes), p.scan.value.spares...))
	var trouble []line
	if err := p.scan.value.err; err != nil {
		trouble = indent(1, bad.of("! Some may be missing: "+err.Error()).wrap(width-2))
	}
	l, found := p.table.selected()
	if !found {
		return append(trouble, p.scan.instead(width, height, "Nothing to clean up",
			"A finished session's worktree is listed here, as SAFE or KEEP.", "Whatever is removed goes to the trash, for trashDays.")...)
	}
	safe := len(p.safe())
	top := []line{join(muted.of(" "), good.f("%d SAFE", safe), muted.of(" · "), warn.f("%d KEEP", len(p.scan.value.items)-safe), muted.of(" · Trash: "+p.trashSize()))}
	if warning := cleanup.TrashWarning(p.scan.value.trash); warning != "" {
		top = append(top, indent(1, warn.of("! "+warning).wrap(width-2))...)
	}
	top = slices.Concat(top, trouble, []line{nil})
	return append(top, p.table.above(width, height-len(top), footnote(width, 3, join(l.title(), muted.of("  "+string(l.id))), text.of(l.reason)))...)
}
