package sessions

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// detailPage is all about one session, live or finished, with nothing clipped.
type detailPage struct {
	*pane.Context
	facts  session.Facts
	ending []kit.Fact // how it ended, if it was opened from the history
	output output
	viewer kit.Viewer
}

func (p *detailPage) Poll() tea.Cmd { return p.output.poll(p.Context, p.facts, detailBytes) }

func (p *detailPage) Actions() []kit.Action {
	v, live := p.Session(p.facts.ID)
	ours := p.facts.Account == ""
	return slices.Concat([]kit.Action{attachAction(p.Context, v, live), review.DiffAction(p.Context, p.facts, true)}, sessionActions(p.Context, v, live), []kit.Action{
		kit.Bind("o", "output", "Scroll through its output", func() tea.Cmd { return p.Open(&outputPage{Context: p.Context, facts: p.facts}) }),
		kit.Bind("w", "copy path", "Copy the workspace's path", func() tea.Cmd { return p.CopyShort("the workspace's path", p.facts.Workspace) }),
	}, p.WorkspaceActions(p.facts.ID, ours && (live || p.facts.Worktree), ours), p.viewer.Actions())
}

func (p *detailPage) Draw(width, height int) []kit.Line {
	facts := append([]kit.Fact{{Label: "Task", Value: kit.Text.Of(p.facts.Task)}}, p.ending...)
	if v, live := p.Session(p.facts.ID); live {
		p.facts = v.Facts
		facts = append(facts, liveFacts(v)...)
	} else if p.ending == nil {
		facts = append(facts, kit.Fact{Label: "Activity", Value: kit.Warn.Of("It has ended.")})
	}
	lines := kit.Indent(1, kit.ListFacts(width-3, true, append(facts, placeFacts(p.facts)...)))
	// The output always gets its lines; the facts scroll if they must.
	shown := max(height/4, 4)
	if p.output.feed.Value.screen {
		shown = height / 2
	}
	room := min(len(lines), max(height-2-shown, 1))
	return slices.Concat(
		[]kit.Line{kit.Heading(width, pane.SessionTitle(p.facts))},
		p.viewer.Draw(width, room, lines),
		[]kit.Line{kit.Heading(width, kit.Muted.Of(p.output.title(p.facts.ID)))},
		kit.Indent(1, p.output.window(p.facts.ID, height-room-2)))
}

// outputPage gives a session's output the whole room, and follows its end
// unless the user has scrolled up.
type outputPage struct {
	*pane.Context
	facts  session.Facts
	output output
	viewer kit.Viewer
}

func (p *outputPage) Poll() tea.Cmd { return p.output.poll(p.Context, p.facts, detailBytes) }

func (p *outputPage) Actions() []kit.Action {
	return append(p.viewer.Actions(), p.viewer.Sideways()...)
}

func (p *outputPage) Draw(width, height int) []kit.Line {
	lines := p.output.all(p.facts.ID)
	if p.viewer.First+p.viewer.Page >= p.viewer.Total {
		p.viewer.First = len(lines)
	}
	title := kit.Join(pane.SessionTitle(p.facts), kit.Muted.Of("  "+p.output.title(p.facts.ID)))
	return append([]kit.Line{kit.Heading(width, title)}, kit.Indent(1, p.viewer.Draw(width-1, height-1, lines))...)
}
