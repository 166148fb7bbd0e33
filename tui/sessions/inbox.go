package sessions

import (
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// No agent takes the inbox's keys for an answer, since they are pressed again there. The second is the attached viewer's.
const inboxKey = `ctrl+n ctrl+\`

// lingering is how long a session stays after it has gone back to work, so that the user sees what the answer did.
const lingering = 1500 * time.Millisecond

// inboxPage shows one session that wants the user, and takes the answer or the follow-up.
type inboxPage struct {
	*controls
	shown    row
	calledAt time.Time // its place in the order, which it keeps once it has been seen to
	leaveAt  time.Time // zero while it is to stay
	alarm    time.Time // when the page is next drawn by itself
	covered  bool
	gone     bool

	answer   *answer
	outgoing ops.TellRequest // keys for the next poll to send
	followUp kit.Field
	note     kit.Line
	output   output
	back     int // rows scrolled up
}

// InboxAction is the key that goes to the next session that wants the user, from anywhere.
func (c *controls) InboxAction() kit.Action {
	label := ""
	if count := len(c.Inbox()); count > 0 {
		label = "inbox " + strconv.Itoa(count)
	}
	return kit.Bind(inboxKey, label, "Go to the next that needs you, or is done", c.NextInInbox)
}

// NextInInbox is what that key does.
func (c *controls) NextInInbox() tea.Cmd {
	var inView []session.ID
	if n := len(c.Pages); n > 0 {
		if page, asks := c.Pages[n-1].(pane.Asker); asks {
			inView = page.Asking()
		}
	}
	for _, id := range inView {
		if v, live := c.Session(id); live && (row{View: v}).is(agent.NeedsYou) {
			return c.OpenInbox(v)
		}
	}
	if p := c.raiseInbox(); p != nil {
		return p.skip()
	}
	if inbox := c.Inbox(); len(inbox) > 0 {
		return c.OpenInbox(inbox[0])
	}
	return c.Toast.Say(kit.Good, "No session needs you, and none is done.")
}

// raiseInbox closes the pages over the inbox, if that is open.
func (c *controls) raiseInbox() *inboxPage {
	for i, page := range c.Pages {
		if p, ok := page.(*inboxPage); ok {
			c.Pages = c.Pages[:i+1]
			return p
		}
	}
	return nil
}

// OpenInbox opens it at that session.
func (c *controls) OpenInbox(v session.View) tea.Cmd {
	p := &inboxPage{controls: c}
	p.show(v)
	return c.Open(p)
}

// TakesDigits hides the tabs, whose numbers would be answers here.
func (p *inboxPage) TakesDigits() {}

func (p *inboxPage) show(v session.View) {
	p.keepDraft()
	*p = inboxPage{controls: p.controls, output: p.output, shown: row{View: v}, calledAt: v.CalledAt(), answer: &answer{}}
	p.answer.pause(time.Now())
	p.followUp.Set(p.drafts[v.ID])
	p.point(v.ID)
	p.Toast.Message = "" // it was of another session, and lies over the advice
}

func (p *inboxPage) keepDraft() {
	if delete(p.drafts, p.shown.ID); p.followUp.String() != "" {
		p.drafts[p.shown.ID] = p.followUp.String()
	}
}

func (p *inboxPage) leave() tea.Cmd {
	p.keepDraft()
	return p.Back()
}

// next is the one that called after the shown one, or else the oldest.
func (p *inboxPage) next() (session.View, bool) {
	inbox := p.Inbox()
	at := slices.IndexFunc(inbox, func(v session.View) bool { return v.ID == p.shown.ID })
	if at >= 0 && inbox[at].CalledAt().Equal(p.calledAt) {
		return inbox[(at+1)%len(inbox)], len(inbox) > 1
	}
	if inbox = slices.DeleteFunc(inbox, func(v session.View) bool { return v.ID == p.shown.ID }); len(inbox) == 0 {
		return session.View{}, false
	}
	return inbox[max(slices.IndexFunc(inbox, func(v session.View) bool { return !v.CalledAt().Before(p.calledAt) }), 0)], true
}

func (p *inboxPage) skip() tea.Cmd {
	if v, found := p.next(); found {
		p.show(v)
	} else {
		p.note = kit.Good.Of("No other session needs you.")
	}
	return nil
}

// catchUp brings the page up to the status. Draw calls it, so the keys go by what was drawn.
func (p *inboxPage) catchUp(now time.Time) {
	v, live := p.Session(p.shown.ID)
	if p.gone = !live; p.gone {
		v = session.View{Facts: p.shown.Facts, Lease: session.LeaseNone}
	}
	p.shown = row{View: v}
	switch seenTo := v.Call() == "" && (v.Agent == nil || v.Agent.State.Busy()); {
	case !seenTo:
		p.leaveAt = time.Time{}
	case p.leaveAt.IsZero():
		p.leaveAt = now.Add(lingering)
	case !now.Before(p.leaveAt):
		p.answer.startOver()
		if next, found := p.next(); found {
			dropped := p.answer.dropped
			p.show(next)
			p.answer.dropped = dropped
		}
	}
	if p.covered && len(p.Dialogs) == 0 {
		p.answer.pause(now)
	}
	var asked question
	if p.covered = len(p.Dialogs) > 0; p.shown.is(agent.NeedsYou) {
		asked = question{id: p.shown.Agent.QuestionID, text: p.shown.Agent.Question}
		for _, l := range p.output.all(p.shown.ID) {
			asked.screen += l.String()
		}
	}
	if asked.id != p.answer.id {
		p.back = 0
	}
	p.answer.see(asked, now)
	for _, key := range p.answer.take(now) {
		p.outgoing.InSession, p.outgoing.Question, p.outgoing.Keys = ops.In(p.shown.ID), asked.id, append(p.outgoing.Keys, string(key))
	}
}

func (p *inboxPage) Poll() tea.Cmd {
	return tea.Batch(p.MarkSeen(p.shown.View), p.sendKeys(), p.wake(), p.output.poll(p.Context, p.shown.Facts, previewBytes))
}

// wake draws the page again when time alone will have changed it.
func (p *inboxPage) wake() tea.Cmd {
	now := time.Now()
	due := slices.DeleteFunc([]time.Time{p.answer.readyAt, p.leaveAt}, func(t time.Time) bool { return !t.After(now) })
	if len(due) == 0 {
		return nil
	}
	first := slices.MinFunc(due, time.Time.Compare)
	if p.alarm.After(now) && !p.alarm.After(first) {
		return nil
	}
	p.alarm = first
	return kit.Later(first.Sub(now), kit.Just(func() {}))
}
