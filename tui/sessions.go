package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/engine/session"
)

// The selected session's preview needs this many lines. With fewer, a footnote
// gives what its row had to clip.
const (
	previewHeight  = 9
	footnoteHeight = 3
)

type sessionsPane struct {
	*desk
	table      table[session.View]
	output     output
	previewing bool
}

func newSessionsPane(d *desk) *sessionsPane {
	p := &sessionsPane{desk: d}
	p.table = table[session.View]{columns: slotColumns(), key: func(v session.View) string { return string(v.ID) }, open: p.inspect}
	return p
}

func (p *sessionsPane) poll() tea.Cmd {
	if v, ok := p.table.selected(); ok && p.previewing {
		return p.output.poll(p.desk, v.Facts, previewBytes)
	}
	return nil
}

func (p *sessionsPane) actions() []action {
	v, found := p.table.selected()
	return slices.Concat([]action{
		p.attachAction(v, found),
		bind("n", "new", "Start an agent or a shell in a session", p.launch),
		bind("i", "details", "Show its facts, Git state and output", p.inspect).when(found),
		p.diffAction(v.Facts, found),
	}, p.sessionActions(v, found), []action{
		bind("c", "prompt", "Copy the prompt to paste into a chat", p.copyPrompt),
	}, p.table.actions())
}

func (d *desk) attachAction(v session.View, live bool) action {
	label := "attach"
	if v.Kind != session.KindTerminal {
		label = "follow"
	}
	return bind("enter", label, "Attach, or follow a chat; Ctrl-] returns", func() tea.Cmd { return d.attach(v) }).when(live && v.PID != 0)
}

// sessionActions are those on one live session, wherever it is shown.
func (d *desk) sessionActions(v session.View, live bool) []action {
	live = live && v.Account == ""
	return []action{
		bind("m", "", "Merge its branch, after asking", func() tea.Cmd { return d.merge(v.ID, sessionTitle(v.Facts)) }).when(live && v.Worktree),
		bind("x delete", "close", "Close the session, after asking", func() tea.Cmd { return d.closeSession(v) }).when(live),
	}
}

func (p *sessionsPane) inspect() tea.Cmd {
	v, _ := p.table.selected()
	return p.open(&detailPage{desk: p.desk, facts: v.Facts})
}

func (p *sessionsPane) draw(width, height int) []line {
	p.table.set(p.sessions())
	v, found := p.table.selected()
	if !found {
		if !p.status.loaded || p.status.err != nil {
			return nil
		}
		return p.welcome(width, height)
	}
	rows := max(len(p.sessions())+2, height/3)
	if height >= 24 {
		rows = min(rows, height-previewHeight)
	}
	if p.previewing = height-rows >= previewHeight; !p.previewing {
		return p.table.above(width, height, sessionFootnote(width, v))
	}
	return append(exactly(rows, p.table.draw(width, rows)), p.preview(width, height-rows, v)...)
}

func sessionFootnote(width int, v session.View) []line {
	second := join(muted.of("Git: "), gitCell(v))
	if len(v.Warnings) > 0 {
		second = warningCell(v)
	}
	return footnote(width, footnoteHeight-1, sessionTitle(v.Facts), detailCell(v).clip(width-2), second.clip(width-2))
}

func (p *sessionsPane) preview(width, height int, v session.View) []line {
	left := min(max((width-3)/2, min(48, width*3/5)), 84)
	facts := listFacts(left-4, false, slices.Concat(liveFacts(v), placeFacts(v.Facts)))
	right := width - 3 - left
	return indent(1, beside(left+1,
		box(left, rule, sessionTitle(v.Facts), exactly(height-2, facts)),
		box(right, rule, muted.of(p.output.title(v.ID)), exactly(height-2, p.output.window(v.ID, height-2)))))
}

func (d *desk) closeSession(v session.View) tea.Cmd {
	closeIt := func() tea.Cmd {
		return d.work("Closing "+v.Slot.String(), func(ctx context.Context) (string, error) {
			lease, err := d.engine.Sessions.Close(ctx, v.ID)
			closed := "Closed " + v.Slot.String()
			if killed := d.engine.Sessions.Killed(v.ID); len(killed) > 0 {
				closed += " and " + killed.String()
			}
			if lease != session.LeaseNone {
				return fmt.Sprintf("%s. Its %s lease keeps the slot until that is closed too.", closed, lease), err
			}
			return closed + ".", err
		})
	}
	return d.confirm(fmt.Sprintf("Close %s?", v.Slot), "Close", closeIt,
		sessionTitle(v.Facts).clip(2*dialogWidth),
		muted.f("%s, %s for %s. Git: %s.", v.ID, v.State, plain.Duration(since(v.Since)), v.Git.Text),
		nil, text.of(session.CloseWarning))
}
