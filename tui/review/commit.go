package review

import (
	"cmp"
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// CommitAction is the key that lists the files, and commits them once the user agrees.
func CommitAction(c *pane.Context, f session.Facts, possible bool) kit.Action {
	return kit.Bind("C", "commit", "Commit its work, after listing the files", func() tea.Cmd { return askCommit(c, f) }).When(possible && f.Account == "")
}

func askCommit(c *pane.Context, f session.Facts) tea.Cmd {
	return c.WorkThen("Listing the files of "+pane.Mention(f), func(ctx context.Context) kit.Result {
		pending, err := ops.Pending.Run(ctx, c.Home, ops.In(f.ID))
		return func() tea.Cmd {
			switch {
			case err != nil:
				return c.Fail(err)
			case len(pending.Unresolved) > 0:
				return offerConflicts(c, f, review.SyncConflict{Files: pending.Unresolved, UnderWay: true}, pending.Merging)
			case pending.IsEmpty() && len(pending.LeftOut) > 0:
				return c.Tell(kit.Warn, "Nothing to commit in "+pane.Mention(f), leftOutLines(pending.LeftOut)...)
			case pending.IsEmpty():
				return c.Toast.Say(kit.Good, "Nothing to commit in "+pane.Mention(f)+".")
			}
			return c.Report(newCommitForm(c, f, pending))
		}
	})
}

// commitForm is the files, which scroll, over the message.
type commitForm struct {
	kit.Form
	pane    *pane.Context
	facts   session.Facts
	pending review.Pending
	earlier *review.Pending // what was listed before, if the files have changed since
	lines   []kit.Line      // the list, as drawn for width
	width   int
	viewer  kit.Viewer
}

const messageRows = 3

func newCommitForm(c *pane.Context, f session.Facts, pending review.Pending) *commitForm {
	message := kit.Filled(pending.Message, kit.Field{Label: "Message", Rows: messageRows, Help: "Your Git hooks run. Nothing is merged or pushed"})
	if pending.Merging {
		message.Help = "Your Git hooks run. Nothing is landed or pushed"
	}
	form := &commitForm{pane: c, facts: f, pending: pending}
	form.Form = kit.Form{Window: c.Window, Title: "Commit " + pane.Mention(f), Verb: "Commit", Fields: []*kit.Field{message}, Send: form.commit}
	form.KeepDraft("commit " + string(f.ID))
	return form
}

// commit leaves the form open after a failure, so that the message is not lost.
func (f *commitForm) commit() tea.Cmd {
	request := ops.CommitRequest{InSession: ops.In(f.facts.ID), Message: f.Fields[0].String(), Seen: f.pending.Tree}
	return f.WorkThen("Committing "+pane.Mention(f.facts), func(ctx context.Context) kit.Result {
		committed, err := ops.Commit.Run(ctx, f.pane.Home, request)
		var now review.Pending
		if err != nil {
			now, _ = ops.Pending.Run(ctx, f.pane.Home, request.InSession) // without it the list stays, and is refused if it is stale
		}
		return func() tea.Cmd {
			isOpen := slices.Contains(f.Dialogs, kit.Part(f))
			if f.Sending = false; now.Tree != "" && now.Tree != f.pending.Tree {
				f.pending, f.earlier, f.width, f.viewer.First = now, new(f.pending), 0, 0
			}
			switch {
			case fault.Is(err, "FILES_CHANGED") && isOpen && now.Tree != "":
				return nil
			case fault.Is(err, "COMMIT_FAILED"): // a hook's output needs a dialog that scrolls
				return f.Ask(commitFailure(f.pane, f.facts, ops.FailureOf(err), func() { f.Cancelled(); f.close() }))
			case err != nil:
				return f.Fail(err)
			}
			f.Done(nil) // it drops the draft, but knows only the form inside this one
			if f.close(); len(committed.LeftOut) > 0 {
				return f.Tell(kit.Warn, "Committed "+pane.Mention(f.facts), kit.Text.Lines(committed.String())...)
			}
			return f.Toast.Say(kit.Good, committed.String())
		}
	})
}

func (f *commitForm) close() {
	f.Dialogs = slices.DeleteFunc(f.Dialogs, func(p kit.Part) bool { return p == kit.Part(f) })
}

func (f *commitForm) Actions() []kit.Action {
	page := func(by int) func() tea.Cmd { return kit.Just(func() { f.viewer.First += by * f.viewer.Page }) }
	return append([]kit.Action{
		kit.Bind("pgdown", "more files", "", page(1)).ShownAs("PgDn").When(f.viewer.Total > f.viewer.Page),
		kit.Bind("pgup", "", "", page(-1)),
	}, f.Form.Actions()...)
}

func (f *commitForm) Draw(width, height int) []kit.Line {
	const taken = messageRows + 7 // the message's help, the form's frame, and a blank line
	inner := min(kit.DialogWidth+8, width-2) - 4
	heading := []kit.Line{kit.Join(kit.Strong.Of(plain.Count(len(f.pending.Files), "file")), kit.Muted.Of(" to "+string(f.pending.Branch)))}
	if f.pending.Merging {
		heading = append(heading, kit.Text.Of("This concludes the merge that is under way."))
	}
	if f.earlier != nil {
		heading = append(heading, kit.Warn.Of("The files changed, and nothing was committed. They are now:"))
	}
	if f.width != inner {
		f.lines, f.width = f.list(inner-1), inner
	}
	f.Intro = slices.Concat(heading, f.viewer.Draw(inner, height-taken-len(heading), f.lines))
	return f.Form.Draw(width, height)
}

// list begins with the files that the user has not been shown.
func (f *commitForm) list(width int) []kit.Line {
	const kindWidth = 10
	styles := map[review.ChangeKind]kit.Style{review.FileAdded: kit.Good, review.FileModified: kit.Warn, review.FileDeleted: kit.Bad}
	shown := map[review.ChangedFile]bool{}
	for _, file := range cmp.Or(f.earlier, &f.pending).Files {
		shown[file] = true
	}
	var unseen, seen []kit.Line
	for _, file := range f.pending.Files {
		name, group := kit.Text.Of(file.Path), &seen
		if !shown[file] {
			name, group = kit.Join(name, kit.Warn.Of("  not listed before")), &unseen
		}
		*group = append(*group, kit.Beside(kindWidth, []kit.Line{styles[file.Change].Of(string(file.Change))}, kit.WrapAll(width-kindWidth, []kit.Line{name}))...)
	}
	return slices.Concat(unseen, seen, kit.WrapAll(width, leftOutLines(f.pending.LeftOut)))
}

func leftOutLines(all []review.LeftOut) (lines []kit.Line) {
	for _, left := range all {
		lines = append(lines, kit.Muted.Of("left out  "+left.String()))
	}
	return lines
}
