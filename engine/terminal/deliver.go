package terminal

import (
	"context"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/agent"
)

const (
	// typingPause keeps a queued prompt from cutting in on someone who is at the keys.
	typingPause = 3 * time.Second
	// enterPause parts Enter from a paste that the agent has taken in, or it makes one more line of that.
	enterPause = 150 * time.Millisecond
	// echoWait is how long an agent may take to act on a key that it has read.
	echoWait = 3 * time.Second
	// showWait is how long it may take to show a paste that it has read. A busy machine makes that slow.
	showWait = 30 * time.Second
)

// hasNext reports whether a prompt can be typed as soon as the agent is at rest. The caller holds the track's lock.
func (r *runner) hasNext() bool {
	t := &r.track
	return len(t.queue.prompts) > 0 && !t.queue.given && !r.hasDraft()
}

// hasDraft reports whether someone has left text on the input line.
func (r *runner) hasDraft() bool {
	t := &r.track
	switch {
	case t.queue.typing:
		return false
	case t.tracker == nil:
		return t.line.length > 0
	case t.tracker.Sight.Draft:
		return t.line.length > 0 || !t.line.isBack && time.Since(t.line.enteredAt) > lookPause*5
	}
	return t.line.length > 0 && (!t.tracker.ReadsDraft() || time.Since(t.line.editedAt) < time.Second)
}

func (r *runner) takesPrompt() bool {
	t := &r.track
	return t.tracker != nil && t.exitCode == nil && !t.queue.unsure && t.tracker.Sight.Ready && !t.tracker.Sight.Busy && (t.tracker.State == agent.Done || t.tracker.State == agent.Idle)
}

// deliverPrompts types the queue into one run of an agent, a prompt for each turn.
func (r *runner) deliverPrompts(ctx context.Context, p *pty) {
	t := &r.track
	for {
		var text string
		var readsDraft, putBack bool
		var tracker *agent.Tracker
		if !r.until(ctx, func() bool {
			if r.takesPrompt() && r.hasNext() && time.Since(t.line.editedAt) >= typingPause {
				tracker, readsDraft = t.tracker, t.tracker.ReadsDraft()
				t.queue.typing, text, putBack = true, t.queue.prompts[0].text, readsDraft && t.tracker.Sight.Draft
				if t.tracker.HasProfile() {
					text = agent.AsText(text)
				}
			}
			return t.queue.typing
		}) {
			return
		}
		wake(r.stirred)
		if !putBack || r.clearInput(ctx, p) {
			began := time.Now()
			if r.paste(p, text, tracker); !readsDraft {
				r.enterOnceRead(ctx, p)
			} else if r.enterOnceShown(ctx, p, began) {
				r.confirm(ctx, p, text)
			}
		}
		r.tracking(func() {
			if t.queue.typing { // a line that would not clear is someone's
				t.line.entered, t.line.isBack = "", false
			}
			t.queue.typing, t.queue.unsure = false, false
			r.look()
		})
	}
}

// clearInput takes away the prompt that an agent left on its line, or put back there when it was interrupted from afar.
func (r *runner) clearInput(ctx context.Context, p *pty) (cleared bool) {
	t := &r.track
	r.track.Lock()
	ours := t.line.isBack
	r.track.Unlock()
	if ours { // on an empty line this key would end the agent
		r.send([]byte{'c' & 0x1f})
	}
	return r.onceRead(ctx, p, echoWait, func() bool { return r.takesPrompt() && !t.tracker.Sight.Draft })
}

func (r *runner) within(ctx context.Context, limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return r.until(ctx, holds)
}

// onceRead is within, for what was just typed. The limit begins when the agent has read that, however long it stalls.
func (r *runner) onceRead(ctx context.Context, p *pty, limit time.Duration, holds func() bool) bool {
	return r.within(ctx, lookPause, holds) || awaitRead(ctx, p) && r.within(ctx, limit, holds)
}

// enterOnceRead is for an agent whose input line cannot be seen.
func (r *runner) enterOnceRead(ctx context.Context, p *pty) {
	time.Sleep(keyPause) // for the paste to reach the terminal
	awaitRead(ctx, p)
	time.Sleep(enterPause)
	r.until(ctx, func() bool { r.enter(); return true })
}

func (t *tracked) isAsked() bool {
	return t.tracker.Sight.Question != "" || t.tracker.State == agent.NeedsYou
}

// enterOnceShown presses Enter only on text that stands on the input line. An agent that finds Enter
// right behind the paste drops it, and at a question it would be an answer.
// If a question took the paste, the prompt stays first in the queue, and is typed again.
func (r *runner) enterOnceShown(ctx context.Context, p *pty, began time.Time) (entered bool) {
	t := &r.track
	limit, wasAsked := showWait, false
	asks := func() bool {
		if t.tracker.Sight.Question != "" { // an unknown screen may be the paste itself, which would do that again
			limit, wasAsked = echoWait, true
		}
		return t.isAsked()
	}
	for waits := true; waits; {
		stirred := r.onceRead(ctx, p, limit, func() bool { return asks() || t.tracker.Sight.Draft })
		time.Sleep(enterPause)
		waits = false
		r.until(ctx, func() bool {
			switch r.look(); {
			case asks() || !t.tracker.Sight.Ready:
				return false
			case t.line.editedAt.After(began): // Enter would send someone's half-typed words too
				r.giveUp()
			case t.tracker.Sight.Draft:
				entered = r.enter()
			case stirred:
				waits = true
			case !wasAsked:
				r.giveUp()
			}
			return true
		})
	}
	return entered
}

// confirm sees the prompt leave the line. The first Enter may go to a list of completions or
// become a new line, and an agent keeps a command that it does not know.
func (r *runner) confirm(ctx context.Context, p *pty, text string) {
	t := &r.track
	// A screen without the input line proves nothing, since it may be half drawn.
	hasLeft := func() bool {
		sight := t.tracker.Sight
		return sight.Ready && !sight.Draft || t.line.entered == "" || sight.Busy || t.isAsked()
	}
	for presses, settled := 1, false; !settled; presses++ {
		if !r.onceRead(ctx, p, echoWait, hasLeft) && r.nudge() {
			r.onceRead(ctx, p, echoWait/2, hasLeft)
		}
		r.until(ctx, func() bool { return hasLeft() || t.tracker.Sight.Ready })
		r.tracking(func() {
			switch r.look(); {
			case ctx.Err() != nil:
				settled = true
			case hasLeft():
				t.tracker.Taken(time.Now(), text)
				settled = true
			case !t.tracker.Sight.Ready:
			case presses > 1, agent.IsCommand(text) && !t.line.isBack: // completed to another command
				r.giveUp()
				settled = true
			case r.send([]byte("\r")):
				t.tracker.Submitted(time.Now(), text)
			}
		})
	}
}

// nudge gives the agent something harmless to read, if it can. One that stalls with Enter
// in hand would send the prompt twice on another.
func (r *runner) nudge() bool {
	var takesFocus bool
	r.locked(func() { takesFocus = r.screen.Modes().TakesFocus() })
	return takesFocus && r.send([]byte(ansi.Focus))
}

// giveUp is for a prompt that the agent would not take. The caller holds the track's lock.
func (r *runner) giveUp() {
	t := &r.track
	text := t.line.entered
	if t.queue.typing {
		text = t.queue.prompts[0].text
		if t.queue.take(); t.line.length == 0 {
			t.line.entered = text // should it appear, the next prompt clears it
		}
	}
	t.queue.untaken = t.queue.latest
	t.tracker.Untaken()
	r.logUnsent([]string{text})
}

// enter gives the agent the first prompt, which is on its line. The caller holds the track's lock.
func (r *runner) enter() bool {
	t := &r.track
	if t.exitCode != nil || !r.send([]byte("\r")) {
		return false
	}
	t.sentAt = time.Now()
	t.line = typedLine{enteredAt: t.sentAt, entered: t.queue.prompts[0].text, isBack: t.tracker.ReadsDraft()}
	r.locked(r.noteTyping)
	t.tracker.Submitted(t.sentAt, t.queue.prompts[0].text)
	t.queue.take()
	t.queue.unsure = true
	r.publish()
	return true
}

// paste types text, without Enter. A program that takes no pastes would begin at the first
// line's end, so for an agent the lines are joined. tracker is nil for any other program.
func (r *runner) paste(p *pty, text string, tracker *agent.Tracker) {
	var brackets bool
	r.locked(func() { brackets = r.screen.Modes().TakesPastes() })
	if tracker != nil && brackets {
		text = tracker.Pasted(text)
	}
	switch {
	case brackets:
		text = pasteStart + strings.ReplaceAll(text, "\n", "\r") + pasteEnd
	case tracker != nil:
		text = strings.NewReplacer("\n", " ", "\t", " ").Replace(text)
	}
	if len(text) > linePart && p.readsLines() {
		r.typeText(p, []byte(text))
	} else {
		r.send(asTyped([]byte(text)))
	}
}
