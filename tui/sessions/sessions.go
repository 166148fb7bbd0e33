// Package sessions is the panes of live and finished sessions, and a session's own pages.
package sessions

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// The selected session's preview needs this many lines. With fewer, a footnote
// gives what its row had to clip.
const (
	previewHeight  = 9
	footnoteHeight = 3
)

type Pane struct {
	*pane.Context
	table      kit.Table[session.View]
	output     output
	previewing bool
}

func New(c *pane.Context) *Pane {
	p := &Pane{Context: c}
	p.table = kit.Table[session.View]{Columns: slotColumns(), Key: func(v session.View) string { return string(v.ID) }, Open: p.inspect}
	return p
}

func (p *Pane) Poll() tea.Cmd {
	if v, ok := p.table.Selected(); ok && p.previewing {
		return p.output.poll(p.Context, v.Facts, previewBytes)
	}
	return nil
}

func (p *Pane) Actions() []kit.Action {
	v, found := p.table.Selected()
	ours := found && v.Account == ""
	return slices.Concat([]kit.Action{
		attachAction(p.Context, v, found),
		kit.Bind("n", "new", "Start an agent or a shell in a session", p.launch),
		kit.Bind("i", "details", "Show its facts, Git state and output", p.inspect).When(found),
		review.DiffAction(p.Context, v.Facts, found),
	}, sessionActions(p.Context, v, found), []kit.Action{
		kit.Bind("c", "prompt", "Copy the prompt to paste into a chat", p.copyPrompt),
	}, p.WorkspaceActions(v.ID, ours && v.PID != 0, ours), p.table.Actions())
}

func attachAction(c *pane.Context, v session.View, live bool) kit.Action {
	label := "attach"
	if v.Kind != session.KindTerminal {
		label = "follow"
	}
	return kit.Bind("enter", label, "Attach, or follow a chat; Ctrl-] returns", func() tea.Cmd { return attach(c, v) }).When(live && v.PID != 0)
}

// sessionActions are those on one live session, wherever it is shown.
func sessionActions(c *pane.Context, v session.View, live bool) []kit.Action {
	live = live && v.Account == ""
	return []kit.Action{
		kit.Bind("m", "", "Merge its branch, after asking", func() tea.Cmd { return review.AskMerge(c, v.ID, pane.SessionTitle(v.Facts)) }).When(live && v.Worktree),
		kit.Bind("x delete", "close", "Close the session, after asking", func() tea.Cmd { return closeSession(c, v) }).When(live),
	}
}

func (p *Pane) inspect() tea.Cmd {
	v, _ := p.table.Selected()
	return p.Open(&detailPage{Context: p.Context, facts: v.Facts})
}

func (p *Pane) Draw(width, height int) []kit.Line {
	p.table.Set(p.Sessions())
	v, found := p.table.Selected()
	if !found {
		if !p.Status.Loaded || p.Status.Err != nil {
			return nil
		}
		return p.welcome(width, height)
	}
	rows := max(len(p.Sessions())+2, height/3)
	if height >= 24 {
		rows = min(rows, height-previewHeight)
	}
	if p.previewing = height-rows >= previewHeight; !p.previewing {
		return p.table.Above(width, height, sessionFootnote(width, v))
	}
	return append(kit.Exactly(rows, p.table.Draw(width, rows)), p.preview(width, height-rows, v)...)
}

func sessionFootnote(width int, v session.View) []kit.Line {
	second := kit.Join(kit.Muted.Of("Git: "), gitCell(v))
	if len(v.Warnings) > 0 {
		second = warningCell(v)
	}
	return kit.Footnote(width, footnoteHeight-1, pane.SessionTitle(v.Facts), detailCell(v).Clip(width-2), second.Clip(width-2))
}

func (p *Pane) preview(width, height int, v session.View) []kit.Line {
	left := min(max((width-3)/2, min(48, width*3/5)), 84)
	facts := kit.ListFacts(left-4, false, slices.Concat(liveFacts(v), placeFacts(v.Facts)))
	right := width - 3 - left
	return kit.Indent(1, kit.Beside(left+1,
		kit.Box(left, kit.Rule, pane.SessionTitle(v.Facts), kit.Exactly(height-2, facts)),
		kit.Box(right, kit.Rule, kit.Muted.Of(p.output.title(v.ID)), kit.Exactly(height-2, p.output.window(v.ID, height-2)))))
}

func closeSession(c *pane.Context, v session.View) tea.Cmd {
	closeIt := func() tea.Cmd {
		return c.Work("Closing "+v.Slot.String(), func(ctx context.Context) (string, error) {
			end, err := ops.CloseSession.Run(ctx, c.Home, ops.In(v.ID))
			closed := "Closed " + v.Slot.String()
			if len(end.Killed) > 0 {
				closed += " and " + end.Killed.String()
			}
			if !end.Released {
				return fmt.Sprintf("%s. Its %s lease keeps the slot until that is closed too.", closed, end.Lease), err
			}
			return closed + ".", err
		})
	}
	return c.Confirm(fmt.Sprintf("Close %s?", v.Slot), "Close", closeIt,
		pane.SessionTitle(v.Facts).Clip(2*kit.DialogWidth),
		kit.Muted.F("%s, %s for %s. Git: %s.", v.ID, v.State, plain.Duration(kit.Since(v.Since)), v.Git.Text),
		nil, kit.Text.Of(session.CloseWarning))
}

// Selected is the session that an operation's form starts with.
func (p *Pane) Selected() session.ID {
	v, _ := p.table.Selected()
	return v.ID
}
