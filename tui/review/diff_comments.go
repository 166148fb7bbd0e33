package review

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func (p *diffPage) commentActions(possible bool) []kit.Action {
	_, has := p.sheet.comment()
	live, _ := p.Session(p.facts.ID)
	count, label := len(p.comments), "comment"
	if has {
		label = "edit"
	}
	listens := live.Agent != nil && live.Agent.State != agent.Exited
	copyLabel := "copy"
	if !listens {
		copyLabel = fmt.Sprintf("copy %d", count)
	}
	return []kit.Action{
		kit.Bind("c", label, "Comment on the line, or edit its comment", p.askComment).When(possible && (has || p.sheet.current().kind == sheetLine)),
		kit.Bind("x delete", "delete", "Delete the comment, after asking", p.askDelete).When(has),
		kit.Bind("t", fmt.Sprintf("send %d", count), "Send all comments as one prompt", p.askSend).When(count > 0 && listens),
		kit.Bind("t", "", "", func() tea.Cmd {
			return p.Toast.Say(kit.Warn, "It runs no agent now. Press y to copy the comments for a chat.")
		}).When(count > 0),
		kit.Bind("y", copyLabel, "Copy all comments, for a chat", p.copyComments).When(count > 0),
		kit.Bind("X", "", "Delete all comments, after asking", p.askDeleteAll).When(count > 0),
		kit.Bind("}", "", "Go to the previous or next comment", p.sheet.toComment(1)).ShownAs("{ }").When(count > 0),
		kit.Bind("{", "", "", p.sheet.toComment(-1)).When(count > 0),
	}
}

// change runs one in the background. It is no Work, which would have the diff read again under the reader.
func (p *diffPage) change(run func(context.Context) (review.Comments, error), done func(error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		all, err := run(p.Ctx)
		return kit.Result(func() tea.Cmd {
			if err == nil {
				p.setComments(all)
			}
			return done(err)
		})
	}
}

func (p *diffPage) setComments(all review.Comments) {
	p.comments = all
	p.edits++
	p.sheet.set(p.sheet.Sheet, all)
}

func (p *diffPage) askComment() tea.Cmd {
	c, has := p.sheet.comment()
	if !has {
		if p.sheet.current().kind != sheetLine {
			return nil
		}
		c = p.feed.Value.All.Follow(p.sheet.CommentOn(p.sheet.line())) // what is new may not show its twins
	}
	text := kit.Filled(c.Text, kit.Field{Label: "Comment", Rows: 5, Help: "It is kept until you send or delete it"})
	f := &kit.Form{Window: p.Window, Title: "Comment on " + endOf(kit.Text.Of(c.Place()), 56).String(), Verb: "Save", Fields: []*kit.Field{text}}
	f.KeepDraft(fmt.Sprintln("comment", p.facts.ID, c.ID, c.Place(), c.Removed, c.Quote))
	if c.Line > 0 {
		f.Intro = []kit.Line{shown(kit.Muted, "> "+c.Quote)}
	}
	f.Send = func() tea.Cmd {
		request := ops.CommentRequest{InSession: ops.In(p.facts.ID), Comment: c}
		request.Comment.Text = text.String()
		return p.change(func(ctx context.Context) (review.Comments, error) { return ops.SaveComment.Run(ctx, p.Home, request) }, f.Done)
	}
	return p.Ask(f)
}

func (p *diffPage) askDelete() tea.Cmd {
	c, _ := p.sheet.comment()
	return p.Confirm("Delete this comment?", "Delete", p.drop(review.Comments{c}), slices.Concat([]kit.Line{kit.Muted.Of(c.Place())}, kit.Text.Lines(c.Text))...)
}

func (p *diffPage) askDeleteAll() tea.Cmd {
	return p.Confirm("Delete "+plain.Count(len(p.comments), "comment")+"?", "Delete", p.drop(p.comments), kit.Text.Of("They cannot be brought back."))
}

func (p *diffPage) drop(gone review.Comments) func() tea.Cmd {
	request := ops.CommentsRequest{InSession: ops.In(p.facts.ID), Comments: gone}
	return func() tea.Cmd {
		return p.change(func(ctx context.Context) (review.Comments, error) { return ops.DropComments.Run(ctx, p.Home, request) }, func(err error) tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			return nil
		})
	}
}

// askSend shows the very prompt.
func (p *diffPage) askSend() tea.Cmd {
	request, seen := ops.CommentsRequest{InSession: ops.In(p.facts.ID), Comments: p.comments}, p.feed.Value.Now
	what, whom := plain.Count(len(p.comments), "comment"), pane.Mention(p.facts)
	send := func() tea.Cmd {
		return p.WorkThen("Sending to "+whom, func(ctx context.Context) kit.Result {
			sent, err := ops.SendComments.Run(ctx, p.Home, request)
			return func() tea.Cmd {
				if err != nil {
					return p.Fail(err)
				}
				p.before = seen // what is new from here on is the answer
				if p.setComments(sent.Left); sent.Delivery == ops.Queued {
					return p.Toast.Say(kit.Good, "Queued "+what+" for "+whom+".")
				}
				return p.Toast.Say(kit.Good, "Sent "+what+" to "+whom+".")
			}
		})
	}
	g := p.NewDialog("Send "+what+" to "+whom+"?", kit.Button{Label: "Cancel", Keys: "n esc q"}, kit.Button{Label: "Send", Keys: "y", Run: send})
	g.Focus, g.Width = 1, kit.DialogWidth+8
	return p.Ask(g.Saying(kit.Text.Lines(p.comments.Prompt())...))
}

// A terminal does not say whether it took a copy, so the comments stay.
func (p *diffPage) copyComments() tea.Cmd {
	return p.CopyLong(plain.Count(len(p.comments), "comment"), "Paste this into the chat. The comments stay on the diff page until X deletes them. ",
		"multichat comments "+p.facts.ID.Key(), p.comments.Prompt())
}
