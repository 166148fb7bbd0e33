package races

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

const (
	narrowestCard = 19
	widestCard    = 60
	// figureRows are those that every card begins with.
	figureRows = 4
)

func stateWord(state race.State) kit.Line {
	word := strings.ReplaceAll(string(state), "_", " ")
	switch state {
	case race.NeedsYou:
		return kit.Warn.Filled().Bolder().Of(word)
	case race.Done, race.Landed:
		return kit.Good.Of(word)
	case race.Crashed, race.TimedOut:
		return kit.Bad.Bolder().Of(word)
	case race.Empty, race.Stopped:
		return kit.Warn.Of(word)
	case race.Gone:
		return kit.Muted.Of(word)
	default:
		return kit.Accent.Of(word)
	}
}

func checkWord(e race.Entry) kit.Line {
	switch word := e.CheckWord(); {
	case e.NotLanded != "":
		return kit.Bad.Bolder().Of("✗ " + word)
	case e.TouchedTests:
		return kit.Warn.Bolder().Of("! " + word)
	case e.Check == nil && e.Rank == 0:
		return nil
	case e.Check == nil:
		return kit.Muted.Of("not checked")
	case len(e.Conflicts) > 0 && e.Check.State == session.CheckPassed:
		return kit.Warn.Bolder().Of("! CONFLICT")
	case e.Check.State == session.CheckPassed:
		return kit.Good.Bolder().Of("✓ " + word)
	case e.Check.State == session.CheckRunning:
		return kit.Accent.Of("» " + word)
	default:
		return kit.Bad.Bolder().Of("✗ " + word)
	}
}

func change(e race.Entry) kit.Line {
	if e.Files == 0 {
		return kit.Muted.Of("no change")
	}
	_, files, _ := strings.Cut(e.Change(), ", ")
	return kit.Join(kit.Good.F("+%d", e.Added), kit.Bad.F(" -%d", e.Removed), kit.Muted.Of(" "+files))
}

func effort(e race.Entry, width int) kit.Line {
	if e.Usage == nil {
		return kit.Text.Of(e.Time())
	}
	if whole := kit.Dotted(e.Time(), e.Usage.Tokens()+" tokens", e.Usage.Price()); len([]rune(whole)) <= width {
		return kit.Text.Of(whole)
	}
	return kit.Text.Of(e.Time() + " " + e.Usage.Tokens() + " tok")
}

func (p *Pane) drawBoard(width, height int, hidesList bool) []kit.Line {
	b, v := p.board, p.board.feed.Value.View
	all := b.entries()
	across := max(min(len(all), (width-2)/narrowestCard), 1)
	b.first = max(min(b.first, b.index(), len(all)-across), b.index()-across+1, 0)
	title := kit.Join(kit.Strong.Of(v.Name), kit.Gap(2), stateWord(v.State), kit.Gap(2), kit.Text.Of(v.Title))
	if hidesList {
		title = kit.Join(kit.Muted.F("↑↓ %d races  ", len(p.table.Rows)), title)
	}
	top := []kit.Line{kit.Heading(width, title), kit.Join(kit.Gap(1), kit.Muted.Of(v.Setting()).Clip(width-2))}
	if across < len(all) {
		top = append(top, kit.Spread(width-1, kit.Join(kit.Gap(1), beyond("‹ ", all[:b.first], width/2-2)), beyond("› ", all[b.first+across:], width/2-2)))
	}
	foot := kit.Indent(1, kit.WrapAll(width-2, p.outcome(v)))
	foot = foot[:min(len(foot), max(height-len(top)-figureRows-6, 1))]
	cardWidth := min((width-2)/across, widestCard)
	bodies, tallest := make([][]kit.Line, across), 0
	for i, e := range all[b.first : b.first+across] {
		bodies[i] = cardBody(e, cardWidth-4)
		tallest = max(tallest, len(bodies[i]))
	}
	rows := max(min(height-len(top)-len(foot)-2, max(tallest, 10)), 1)
	var cards []kit.Line
	for i, e := range all[b.first : b.first+across] {
		cards = kit.Beside(i*cardWidth, cards, p.card(e, cardWidth, rows, bodies[i]))
	}
	return slices.Concat(top, kit.Indent(1, cards), foot, kit.Indent(1, kit.WrapAll(width-2, p.tally(v)))) // the tally, where room is left
}

// beyond names the contestants that are out of view on one side, those that ask first.
func beyond(arrow string, all []race.Entry, width int) (l kit.Line) {
	for _, e := range all {
		if e.State == race.NeedsYou {
			l = kit.Join(kit.Warn.Bolder().Of(string(e.Name)+" needs you  "), l)
		} else {
			l = kit.Join(l, kit.Muted.Of(string(e.Name)+"  "))
		}
	}
	if l == nil {
		return nil
	}
	return kit.Join(kit.Accent.Of(arrow), l).Clip(width)
}

// ends clips the middle of a name, since both its start and its number tell it from another.
func ends(l kit.Line, width int) kit.Line {
	if l.Width() <= width {
		return l
	}
	start := max(width/2-1, 0)
	return kit.Join(l.Cut(0, start), kit.Muted.Of("…"), l.Cut(l.Width()-(width-start-1), l.Width()))
}

func (p *Pane) card(e race.Entry, width, rows int, body []kit.Line) []kit.Line {
	b, border, name := p.board, kit.Rule, kit.Strong
	if e.Name == b.feed.Value.Winner || e.State == race.Landed {
		name = kit.Good.Bolder()
	}
	var title kit.Line
	if e.Rank > 0 {
		title = kit.Muted.F("#%d ", e.Rank)
	}
	if slices.Contains(b.marked, e.Name) {
		title = kit.Join(kit.Accent.Of("● "), title)
	}
	if e.Name == b.selected().Name {
		border, title = kit.Accent, kit.Join(kit.Accent.Bolder().Of("› "), title)
	}
	title = kit.Join(title, ends(name.Of(string(e.Name)), max(width-6-title.Width(), 3)))
	if len(body) > rows {
		body = append(body[:figureRows:figureRows], slices.DeleteFunc(slices.Clone(body[figureRows:]), func(l kit.Line) bool { return l == nil })...)
	}
	if len(body) > rows && rows > figureRows+1 {
		body = append(body[:rows-1:rows-1], kit.Muted.Of("… v has more"))
	}
	lines := kit.Box(width, border, title, kit.Exactly(rows, body))
	for i, l := range lines {
		lines[i] = l.Clickable(func() tea.Cmd { b.chosen = e.Name; return nil })
	}
	return lines
}

func cardBody(e race.Entry, width int) []kit.Line {
	state := stateWord(e.State)
	if slot := pane.SlotName(e.Slot); e.Slot != 0 && state.Width()+slot.Width() < width {
		state = kit.Spread(width, state, slot)
	}
	lines := []kit.Line{state, checkWord(e), change(e), effort(e, width)}
	paragraph := func(parts ...kit.Line) {
		if len(parts) > 0 && kit.Join(parts...).Width() > 0 {
			lines = append(append(lines, nil), kit.WrapAll(width, parts)...)
		}
	}
	if e.State == race.NeedsYou {
		paragraph(kit.Warn.Of(e.Gist()))
	}
	paragraph(kit.Text.Of(e.Reason))
	if e.Verdict != "" {
		paragraph(kit.Join(kit.Accent.Of("Judge: "), kit.Text.Of(e.Verdict)))
	}
	if e.Kept != "" {
		paragraph(kit.Warn.Of("Kept: " + e.Kept + "."))
	}
	var paths []kit.Line
	for _, path := range e.Paths {
		l := kit.Muted.Of(path)
		if l.Width() > width { // the name says more than the folders
			l = kit.Join(kit.Muted.Of("…"), l.Cut(l.Width()-width+1, l.Width()))
		}
		paths = append(paths, l)
	}
	paragraph(kit.AtMost(6, paths)...)
	return lines
}

// outcome is what stands under the cards, the most pressing first.
func (p *Pane) outcome(v race.View) (lines []kit.Line) {
	key := func(name, does string) kit.Line {
		return kit.Join(kit.Accent.Bolder().Of("  "+name), kit.Muted.Of(" "+does))
	}
	switch l := v.Landing; {
	case v.State == race.Landed:
		lines = append(lines, kit.Join(kit.Good.Bolder().F("✓ %s has landed on %s.", v.Picked, v.Into), kit.Muted.Of(othersFate(v))))
	case v.State == race.Landing:
		lines = append(lines, kit.Accent.F("» %s is landing on %s.", v.Picked, v.Into))
	case v.Picked != "":
		lines = append(lines, kit.Join(kit.Good.Bolder().F("✓ %s has been landed.", v.Picked), key("I", "on it puts the others away")))
	case l != nil && l.State == session.LandingFailed && !slices.ContainsFunc(v.Contestants, func(e race.Entry) bool { return e.NotLanded != "" }):
		lines = append(lines, kit.Join(kit.Bad.Bolder().Of("! The pick did not land: "), kit.Text.Of(strings.Join(strings.Fields(l.Error), " "))))
	case len(v.Entry(v.Winner).Conflicts) > 0:
		lines = append(lines, kit.Join(kit.Warn.Bolder().F("! %s ranks first, but conflicts with %s.", v.Winner, v.Into), key("S", "on it syncs it")))
	case v.Entry(v.Winner).NotLanded != "":
		lines = append(lines, kit.Join(kit.Bad.Bolder().F("! %s ranks first, but did not land.", v.Winner), key("F", "sends it why")))
	case v.State == race.Judging:
		lines = append(lines, kit.Accent.F("» %s is ranking those that pass.", v.Judge))
	case v.Winner != "":
		lines = append(lines, kit.Join(kit.Good.Bolder().F("★ %s wins.", v.Winner), kit.Text.Of(" Nothing lands until you pick.")))
	case !v.State.Busy():
		lines = append(lines, kit.Join(kit.Warn.Bolder().Of("There is no winner."), key("F", "sends each its own failure")))
	}
	for _, note := range v.Notes {
		lines = append(lines, kit.Warn.Of(note))
	}
	return lines
}

func othersFate(v race.View) string {
	if len(v.Contestants) == 1 || slices.ContainsFunc(v.Contestants, func(e race.Entry) bool { return e.Kept != "" && e.Name != v.Picked }) {
		return ""
	}
	return " The others were discarded: Cleanup restores them."
}

func (p *Pane) tally(v race.View) []kit.Line {
	var scores []string
	for _, s := range p.list.Value.Tally {
		if s.Project == v.Project && s.Attempts > 1 {
			scores = append(scores, fmt.Sprintf("%s picked %d, passed %d of %d", s.Who, s.Picked, s.Passed, s.Attempts))
		}
	}
	if scores == nil {
		return nil
	}
	return []kit.Line{kit.Muted.Of("In " + v.ProjectName + ": " + kit.Dotted(scores...))}
}
