package sessions

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// detailPage is all about one session, live or finished, with nothing clipped.
type detailPage struct {
	*controls
	last   row // as it was last known
	output output
	viewer kit.Viewer
}

// now is false once a session has ended under the page, which then knows only its facts.
func (p *detailPage) now() (_ row, known bool) {
	if v, live := p.Session(p.last.ID); live {
		p.last = p.liveRow(v)
	} else if p.last.end == nil {
		return finishedRow(session.Entry{Facts: p.last.Facts}), false
	}
	return p.last, true
}

func (p *detailPage) Poll() tea.Cmd {
	r, _ := p.now()
	return tea.Batch(p.MarkSeen(r.View), p.output.poll(p.Context, r.Facts, detailBytes))
}

func (p *detailPage) Actions() []kit.Action {
	r, known := p.now()
	if !known && r.Worktree {
		r.end.Resume = string(r.ID) // it has only just ended, so its worktree is kept
	}
	return kit.Foremost("r a enter o "+r.needs()+" w", slices.Concat(p.actionsOn(r, []row{r}, func() {}), []kit.Action{
		kit.Bind("o", "output", "Scroll through its output", func() tea.Cmd { return p.Open(&outputPage{Context: p.Context, facts: r.named()}) }),
		kit.Bind("w", "copy path", "Copy the workspace's path", func() tea.Cmd { return p.CopyShort("the workspace's path", r.Workspace) }),
		p.linkAction(r),
	}, p.viewer.Actions()))
}

func (p *detailPage) Draw(width, height int) []kit.Line {
	r, known := p.now()
	facts := []kit.Fact{{Label: "Task", Value: kit.Text.Of(r.Task)}}
	if known {
		facts = append(facts, r.facts()...)
	} else {
		facts = append(facts, kit.Fact{Label: "Activity", Value: kit.Warn.Of("It has ended.")})
	}
	lines := kit.Indent(1, kit.ListFacts(width-3, true, append(facts, r.placeFacts()...)))
	// The output always gets its lines; the facts scroll if they must.
	shown := max(height/4, 4)
	if p.output.feed.Value.screen {
		shown = height / 2
	}
	room := min(len(lines), max(height-2-shown, 1))
	return slices.Concat(
		[]kit.Line{kit.Heading(width, r.title())},
		p.viewer.Draw(width, room, lines),
		[]kit.Line{kit.Heading(width, kit.Muted.Of(p.output.title(r.ID)))},
		p.output.window(r.ID, width, height-room-2))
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
