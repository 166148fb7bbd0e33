package races

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// detailsPage is all that a card has no room for, as it stood when the page was opened.
type detailsPage struct {
	*pane.Context
	view    race.View
	entry   race.Entry
	failure kit.Feed[string]
	viewer  kit.Viewer
	lines   []kit.Line
	width   int // that those were made for
}

func (p *detailsPage) Poll() tea.Cmd {
	p.failure.Still = true
	p.failure.Changed = func(_, _ string) tea.Cmd { p.width = 0; return nil }
	return p.failure.Poll(p.Window, kit.UntilExpired, func(ctx context.Context) (string, error) {
		return ops.ContestantFailure.Run(ctx, p.Home, ops.InContestant{InRace: in(p.view), Contestant: string(p.entry.Name)})
	})
}

func (p *detailsPage) Actions() []kit.Action { return p.viewer.Actions() }

func (p *detailsPage) Draw(width, height int) []kit.Line {
	if p.width != width {
		p.lines, p.width = p.layOut(width-3), width
	}
	title := kit.Join(kit.Strong.Of(string(p.entry.Name)), kit.Muted.Of(" in "+p.view.Name))
	return append([]kit.Line{kit.Heading(width, title)}, kit.Indent(1, p.viewer.Draw(width-1, height-1, p.lines))...)
}

func (p *detailsPage) layOut(width int) []kit.Line {
	v, e := p.view, p.entry
	facts := []kit.Fact{
		{Label: "State", Value: stateWord(e.State)}, {Label: "Check", Value: checkWord(e)}, {Label: "Why", Value: kit.Text.Of(e.Reason)},
		{Label: "Judge", Value: kit.Text.Of(e.Verdict)}, {Label: "Agrees", Value: kit.Text.Of(plain.Join(e.Agrees))},
		{Label: "Change", Value: change(e)}, {Label: "Files", Value: kit.Text.Of(plain.Join(e.Paths))}, {Label: "Time", Value: kit.Text.Of(e.Time())},
	}
	if e.Usage != nil {
		facts = append(facts, kit.Fact{Label: "Tokens", Value: kit.Text.Of(e.Usage.Figures())})
	}
	facts = append(facts, kit.Fact{Label: "Session", Value: kit.Text.Of(string(e.Session))}, kit.Fact{Label: "Kept", Value: kit.Warn.Of(e.Kept)}, kit.Fact{Label: "Base", Value: kit.Text.Of(v.Setting())})
	if e.Aside != nil {
		facts = append(facts, kit.Fact{Label: "Set aside", Value: kit.Text.Of(plain.Join(e.Aside.Paths) + " in " + e.Aside.Folder)})
	}
	if v.Base != nil {
		facts = append(facts, kit.Fact{Label: "Base log", Value: kit.Muted.Of(v.Base.Log)})
	}
	for _, note := range v.Notes {
		facts = append(facts, kit.Fact{Label: "Note", Value: kit.Warn.Of(note)})
	}
	lines := kit.ListFacts(width, true, facts)
	section := func(title, text string) {
		if text != "" {
			lines = append(append(lines, nil, kit.Strong.Of(title)), kit.WrapAll(width, kit.Text.Lines(text))...)
		}
	}
	section("Its question", e.Question)
	section("Its failure, as F sends it", p.failure.Value)
	section("Its last words", e.Reply)
	section("The task", v.Task)
	return lines
}
