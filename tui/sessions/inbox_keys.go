package sessions

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/tui/kit"
	"multichat/tui/review"
)

func (p *inboxPage) sendKeys() tea.Cmd {
	a, request := p.answer, p.outgoing
	if p.outgoing.Keys = nil; request.Keys == nil {
		return nil
	}
	return func() tea.Msg {
		told, err := ops.Tell.Run(p.Ctx, p.Home, request)
		var after agent.QuestionID
		if told.Agent != nil {
			after = told.Agent.QuestionID
		}
		return kit.Result(kit.Just(func() {
			p.Status.Expire()
			if a.sent(after, err != nil, time.Now()); err != nil {
				p.note = kit.Warn.Of("Not sent: " + err.Error() + ".")
			}
		}))
	}
}

func (p *inboxPage) takesFollowUp() bool { return p.shown.is(agent.Done) || p.shown.is(agent.Idle) }

// takesAnswer holds between questions too, so that a late key is dropped and not taken for the dashboard's.
func (p *inboxPage) takesAnswer() bool { return p.shown.takesPrompts() && !p.takesFollowUp() }

func (p *inboxPage) Edit(key tea.KeyPressMsg) bool {
	p.note = nil
	if p.takesFollowUp() {
		p.answer.dropped = 0
		return p.followUp.Edit(key)
	}
	if !p.takesAnswer() && !time.Now().Before(p.answer.readyAt) { // sooner, a letter is dropped as at a question
		return false
	}
	switch name := key.String(); {
	case slices.Contains([]string{"up", "down", "left", "right", "enter", "tab", "shift+tab", "backspace"}, name):
		p.answer.press(keyName(name), time.Now())
	case key.Text != "":
		p.typeIn(key.Text)
	default:
		return false
	}
	return true
}

func (p *inboxPage) typeIn(text string) {
	for _, r := range plain.Line(text) {
		p.answer.press(keyName(r), time.Now())
	}
}

func (p *inboxPage) Insert(pasted string) {
	switch {
	case p.takesFollowUp():
		p.followUp.Insert(pasted)
	case p.answer.typing:
		p.typeIn(strings.Join(strings.Fields(pasted), " "))
	default:
		p.note = kit.Warn.Of("The paste was not sent: its first character might answer. Ctrl-O attaches.")
	}
}

func (p *inboxPage) sendFollowUp() tea.Cmd {
	r, text := p.shown, p.followUp.String()
	if text == "" || time.Now().Before(p.answer.readyAt) {
		return nil
	}
	cmd := p.tell([]row{r}, text, func(_ []row, err error) tea.Cmd {
		if err == nil {
			return nil
		}
		if p.drafts[r.ID] = text; p.shown.ID == r.ID {
			p.followUp.Set(text + string(p.followUp.Value))
		}
		return p.Fail(err)
	})
	if cmd != nil {
		p.followUp.Set("")
		p.keepDraft()
	}
	return cmd
}

func (p *inboxPage) Actions() []kit.Action {
	r, asking := p.shown, p.shown.is(agent.NeedsYou)
	away := func(run func() tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd { p.covered = true; return run() }
	}
	scroll := func(by int) func() tea.Cmd { return kit.Just(func() { p.back = max(p.back+by, 0) }) }
	return []kit.Action{
		kit.Bind(inboxKey, "next", "Go to the next, and leave this as it is", p.skip),
		kit.Bind("enter", "send", "Send the follow-up", p.sendFollowUp).When(p.takesFollowUp()),
		kit.Bind("ctrl+x", "its Esc", "Press Esc in the agent", kit.Just(func() { p.answer.press("esc", time.Now()) })).When(asking),
		kit.Bind("r", "restart", "Start its agent again", func() tea.Cmd { return p.resume([]row{r}) }).When(r.resumable()),
		kit.Bind("ctrl+o", "attach", "Attach; Ctrl-] returns", away(func() tea.Cmd { return p.Attach(r.ID) })).When(r.running()),
		kit.Bind("ctrl+d", "diff", "Show all that it changed", away(func() tea.Cmd { return review.ShowDiff(p.Context, r.Facts) })).When(r.BaseSHA != ""),
		kit.Bind(kit.NewlineKeys, "new line", "Start a new line", kit.Just(func() { p.followUp.Insert("\n") })).When(p.takesFollowUp()),
		kit.Bind("pgup", "", "Scroll its screen", scroll(p.Height/2)).ShownAs("pgup pgdn"),
		kit.Bind("pgdown", "", "", scroll(-p.Height/2)),
		kit.Bind("wheelup", "", "", scroll(3)),
		kit.Bind("wheeldown", "", "", scroll(-3)),
		kit.Bind("esc ctrl+]", "leave", "Leave the inbox; the agent is not told", p.leave).Pin(),
		// A key that was on its way to another session must not switch panes. These also keep help out of the key bar.
		kit.Bind("? 1 2 3 4 5 6 7 8 9 tab shift+tab left right + = - _ !", "", "", kit.Just(func() {})),
	}
}
