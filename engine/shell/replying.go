package shell

import (
	"time"

	"multichat/engine/plain"
)

const (
	// grace is how long the rest of a command may lag behind its start.
	grace = 50 * time.Millisecond
	// discardLull is how long a pause ends an input that was too long.
	discardLull = 500 * time.Millisecond
	// An interactive program has answered once it has been quiet for answerLull,
	// or has said nothing at all for silenceLull.
	answerLull  = 300 * time.Millisecond
	silenceLull = time.Second
	// slowStart is when a terminal is told that the session is on its way.
	slowStart = 500 * time.Millisecond
)

// owe notes that a reply is owed. Inputs that overlap share one, and its deadline.
func (c *conversation) owe() {
	if !c.owed {
		c.owed, c.deadline = true, time.Now().Add(c.Settings().ReplyAfter.Duration())
	}
}

// replyIfDue replies if it is time to. It returns when to look again, or zero
// if only an event can change anything.
func (c *conversation) replyIfDue() (wake time.Time) {
	now := time.Now()
	switch {
	case c.ended:
		return time.Time{}
	case c.discarding && c.framer.partial != "":
		return time.Time{}
	case c.discarding:
		return c.pauseEnds(c.lastInput.Add(discardLull))
	case c.framer.tried < len(c.framer.lines):
		return c.lastInput.Add(grace)
	case c.live && c.runner == nil && !c.greeted:
		if slow := c.current.since.Add(slowStart); now.Before(slow) {
			return slow
		}
		c.screen.say(notePrefix + "preparing the workspace...")
		c.greeted = true
		return time.Time{}
	case !c.owed || c.live && c.current != nil:
		return time.Time{}
	}
	due := c.due()
	if now.Before(due) {
		if c.feed != nil { // output may bring it forward
			return earlier(due, now.Add(answerLull))
		}
		return due
	}
	c.reply()
	return time.Time{}
}

// due is when the reply that is owed must be given, if nothing happens before.
func (c *conversation) due() time.Time {
	switch {
	case c.current == nil && c.halted != nil:
		return c.quietAt()
	case c.current == nil && c.framer.size() > 0:
		return c.lastInput.Add(grace)
	case c.current == nil, c.urgent && c.asking():
		return time.Time{}
	case c.feed == nil || c.feed != c.current.feed || c.patient || c.feed.attachedSince().IsZero():
		return c.deadline
	}
	asked := later(c.lastInput, c.feed.attachedSince())
	if answered := c.out.silentSince(); answered.After(asked) {
		return earlier(c.deadline, answered.Add(answerLull))
	}
	return earlier(c.deadline, asked.Add(silenceLull))
}

func (c *conversation) reply() {
	var status string
	prompt := c.paint(promptFor(c.name()))
	if c.halted != nil && c.current == nil {
		c.tellHalt()
	}
	switch {
	case c.current != nil:
		if len(c.queue) > 0 {
			c.screen.say(notePrefix + plain.Count(len(c.queue), "command") + " queued behind this one: " + list(c.queue))
		}
		if c.framer.unfinished() {
			c.screen.say(notePrefix + "MORE is needed of an unfinished command. Send the rest, or :cancel, before anything else.")
		}
		if c.started {
			c.runner.tellOfPorts()
		}
		status = c.busyLine()
	case !c.greeted:
		status = c.status
	case c.framer.unfinished() && c.live:
		c.sayStatus()
		prompt = c.paint("MORE> ")
	case c.framer.unfinished():
		c.sayStatus()
		status = c.moreLine()
	case c.status == "" && !c.live:
		status = c.readyLine(result{})
	default:
		status = c.status
	}
	if c.feedIsSpent() && (!c.script || c.halted != nil) { // now that its end is told, lines are commands again
		c.feed = nil
	}
	c.screen.reply(status, prompt)
	c.replyTail = len(status + "\n" + prompt)
	c.status, c.owed, c.patient, c.urgent, c.greeted = "", false, false, false, true
}

// sayStatus says the last task's status line. It is kept back until something
// must follow it, so that a reply can end with it.
func (c *conversation) sayStatus() {
	if c.status != "" {
		c.screen.say(c.status)
		c.status = ""
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
