package review

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

const logBytes = 256 << 10

// logPage follows the end of a check's or a landing's log, unless the user has scrolled up.
type logPage struct {
	*pane.Context
	facts  session.Facts
	feed   kit.Feed[checkLog]
	viewer kit.Viewer
}

type checkLog struct {
	ops.CheckLog
	lines []kit.Line
}

// ShowLog opens the log of a session's latest check or landing.
func ShowLog(c *pane.Context, f session.Facts) tea.Cmd {
	if page, isOpen := topPage(c).(*logPage); isOpen && page.facts.ID == f.ID {
		return nil
	}
	return c.Open(&logPage{Context: c, facts: f})
}

// topPage is the page that is over the pane, if there is one.
func topPage(c *pane.Context) kit.Part {
	if len(c.Pages) == 0 {
		return nil
	}
	return c.Pages[len(c.Pages)-1]
}

func (p *logPage) Poll() tea.Cmd {
	pane.OnChange(p.Context, &p.feed)
	last := p.feed.Value
	return p.feed.Poll(p.Window, p.Pace(), func(ctx context.Context) (checkLog, error) {
		log, err := ops.GetCheckLog.Run(ctx, p.Home, ops.OutputRequest{InSession: ops.In(p.facts.ID), Size: logBytes})
		if log.Text == last.Text && last.lines != nil {
			return checkLog{log, last.lines}, err
		}
		return checkLog{log, kit.Text.Lines(plain.Output(log.Text))}, err
	})
}

func (p *logPage) Actions() []kit.Action {
	actions := slices.DeleteFunc(LandActions(p.Context, p.facts, true), func(a kit.Action) bool { return a.Keys()[0] == "O" || a.Keys()[0] == "F" })
	return kit.Foremost("K F", slices.Concat(actions, []kit.Action{failureAction(p.Context, p.facts).When(p.feed.Value.Failed)}, p.viewer.Actions(), p.viewer.Sideways()))
}

func (p *logPage) Draw(width, height int) []kit.Line {
	log, top := p.feed.Value, []kit.Line{kit.Heading(width, pane.SessionTitle(p.facts))}
	if log.Path == "" || p.feed.Err != nil {
		return append(top, p.feed.Instead(width, height-1, "It has not been checked", "T runs the project's check in it.")...)
	}
	top = append(top, kit.Indent(1, kit.AtMost(3, Sentence(log.Standing).Wrap(width-2)))...)
	top = append(top, kit.Heading(width, kit.Muted.Of(log.Path)))
	if p.viewer.First+p.viewer.Page >= p.viewer.Total {
		p.viewer.First = len(log.lines)
	}
	return append(top, kit.Indent(1, p.viewer.Draw(width-1, height-len(top), log.lines))...)
}
