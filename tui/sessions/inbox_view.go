package sessions

import (
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/plain"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

func (p *inboxPage) Draw(width, height int) []kit.Line {
	now := time.Now()
	p.catchUp(now)
	r := p.shown
	state := kit.Join(kit.Gap(1), stateCell(r), kit.Gap(1), kit.Age(r.CalledAt()), kit.Gap(1))
	if p.gone {
		state = kit.Warn.Of(" ended ")
	}
	top := []kit.Line{p.drawWaiting(width), kit.Join(kit.Heading(width-state.Width()+1, r.title()), state), kit.Join(kit.Gap(1), r.summary())}
	var foot []kit.Line
	if p.takesFollowUp() {
		p.followUp.Rows, p.followUp.Empty = min(max(height/4, 1), 10), "What should it do next?"
		foot = kit.Box(width, kit.Accent, kit.Accent.Bolder().Of("Follow-up"), p.followUp.DrawLines(width-4, true))
	}
	room, advice := max(height-len(top)-len(foot)-1, 0), p.advice(now)
	lines := p.fit(width, room+p.back, p.screen(width))
	p.back = max(min(p.back, len(lines)-room), 0)
	if above := len(p.fit(width, math.MaxInt, kit.Text.Lines(r.Asks))) - room - p.back; r.ofRoom() && above > 0 {
		advice = kit.Join(kit.Warn.Bolder().F("PgUp shows %s of it. ", plain.Count(above, "more line")), advice)
	}
	return slices.Concat(top, kit.Exactly(room, lines), foot, []kit.Line{kit.Join(kit.Gap(1), advice).Fit(width).On(theme.Panel)})
}

// fit leaves no line of a command out, as a screen's repeated ones are.
func (p *inboxPage) fit(width, height int, screen []kit.Line) (lines []kit.Line) {
	if !p.shown.ofRoom() {
		return kit.FitScreen(width, height, screen)
	}
	for _, l := range screen {
		lines = append(lines, l.Wrap(width)...)
	}
	return kit.Last(height, lines)
}

// drawWaiting lists the inbox, in its order.
func (p *inboxPage) drawWaiting(width int) kit.Line {
	l := kit.Accent.Bolder().Of(" Inbox ")
	others := 0
	for _, v := range p.Inbox() {
		if v.ID != p.shown.ID {
			others++
			l = kit.Join(l, kit.Gap(2), kit.Join(pane.SessionName(v.Facts), kit.Muted.Of(" "+v.Call())).Clickable(func() tea.Cmd { p.show(v); return nil }))
		}
	}
	if others == 0 {
		return kit.Join(l, kit.Muted.Of("  no other session waits"))
	}
	return kit.Spread(width, l, kit.Muted.F(" %d more ", others))
}

// screen is the live screen, with a rule over the question. The screen's own lines
// are shown where they can be found, since a choice may be marked by its colour alone.
func (p *inboxPage) screen(width int) []kit.Line {
	lines := p.output.all(p.shown.ID)
	if !p.shown.is(agent.NeedsYou) {
		return lines
	}
	question := strings.TrimSpace(p.shown.Agent.Question)
	if p.shown.ofRoom() {
		question = p.shown.Asks
	}
	rule := []kit.Line{kit.Join(kit.Warn.Repeat("━", 2), kit.Warn.Bolder().Of(" It asks "), kit.Warn.Repeat("━", width-11))}
	first, _, _ := strings.Cut(question, "\n")
	for i, l := range slices.Backward(lines) {
		if first == "" || strings.Trim(l.String(), " │┃\u00a0") != strings.TrimSpace(first) {
			continue
		}
		if !p.shown.ofRoom() {
			return slices.Concat(lines[:i], rule, lines[i:])
		}
		lines = lines[:i] // a log may lag, and any program can print into it
		break
	}
	return slices.Concat(lines, rule, kit.Strong.Lines(question))
}

// advice says what the keys do now, and what has become of those that were pressed.
func (p *inboxPage) advice(now time.Time) kit.Line {
	r, a := p.shown, p.answer
	var l kit.Line
	if a.dropped > 0 {
		l = kit.Warn.Bolder().F("Not sent, to be safe: %s. ", plain.Count(a.dropped, "key"))
	}
	switch {
	case p.note != nil:
		return p.note
	case p.takesFollowUp() && now.Before(a.readyAt):
		return kit.Join(l, kit.Good.Of("Its turn has ended."))
	case p.takesFollowUp():
		return kit.Join(l, kit.Good.Of("Its turn has ended. "), kit.Muted.Of("Enter sends what you type."))
	case r.is(agent.Exited):
		return kit.Join(l, kit.Warn.Of("It has "+exitOf(*r.Agent)+"."))
	case r.Agent == nil && r.NeedsUser:
		return kit.Join(l, kit.Warn.Of("It has called for you. Attach to see to it."))
	case !r.is(agent.NeedsYou):
		return kit.Join(l, kit.Muted.Of("The next that needs you comes up here."))
	case !a.ready(now):
		return kit.Join(l, kit.Muted.Of("One moment…"))
	case !a.enterAt.IsZero() && !r.ofRoom():
		return kit.Warn.Bolder().Of("Enter again takes the choice as it stands.")
	case r.ofRoom():
		return kit.Join(l, kit.Text.Of("Press y or n, or a choice's number."))
	case l != nil:
		return kit.Join(l, kit.Text.Of("Your keys answer it now."))
	}
	return kit.Join(kit.Text.Of("Your keys answer it now: "), kit.Muted.Of("digits, letters, arrows, Tab and Enter."))
}
