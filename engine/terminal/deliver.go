package terminal

import (
	"context"
	"strings"
	"time"

	"multichat/engine/agent"
)

const (
	// typingPause keeps a queued prompt from cutting in on someone who is at the keys.
	typingPause = 3 * time.Second
	// enterPause parts Enter from the paste, or an agent takes it for one more line of that.
	enterPause = 150 * time.Millisecond
	// echoWait is how long an agent may take to show a paste, or to clear it.
	echoWait = 3 * time.Second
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
		var putBack bool
		if !r.until(ctx, func() bool {
			if r.takesPrompt() && r.hasNext() && time.Since(t.line.editedAt) >= typingPause {
				t.queue.typing, text, putBack = true, t.queue.prompts[0].text, t.tracker.Sight.Draft && t.tracker.ReadsDraft()
				if t.tracker.HasProfile() {
					text = agent.AsText(text)
				}
			}
			return t.queue.typing
		}) {
			return
		}
		wake(r.stirred)
		if putBack && r.clearInput(ctx) || !putBack {
			r.deliver(ctx, p, text)
		}
		r.tracking(func() {
			if t.queue.typing { // a line that would not clear is someone's
				t.line.entered, t.line.isBack = "", false
			}
			t.queue.typing, t.queue.unsure = false, false
		})
	}
}

// clearInput takes away the prompt that an agent left on its line, or put back there when it was interrupted from afar.
func (r *runner) clearInput(ctx context.Context) (cleared bool) {
	t := &r.track
	r.track.Lock()
	ours := t.line.isBack
	r.track.Unlock()
	if ours { // on an empty line this key would end the agent
		r.send([]byte{'c' & 0x1f})
	}
	return r.within(ctx, echoWait, func() bool { return r.takesPrompt() && !t.tracker.Sight.Draft })
}

func (r *runner) within(ctx context.Context, limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return r.until(ctx, holds)
}

// deliver presses Enter only at the input line: a question may come up at any moment, and Enter would answer it.
func (r *runner) deliver(ctx context.Context, p *pty, text string) {
	t := &r.track
	r.paste(p, text, true)
	time.Sleep(enterPause)
	r.within(ctx, echoWait, func() bool { return !t.tracker.ReadsDraft() || t.tracker.Sight.Draft })
	var asked, entered bool
	r.until(ctx, func() bool {
		if t.tracker.ReadsDraft() {
			r.look()
			sight := t.tracker.Sight
			if asked = asked || sight.Question != ""; !sight.Ready || sight.Question != "" || t.tracker.State == agent.NeedsYou {
				return false
			} else if asked && !sight.Draft {
				return true // the question took the paste, so it is typed again
			}
		}
		entered = r.enter()
		return true
	})
	if entered {
		r.confirm(ctx, text)
	}
}

// confirm sees the prompt leave the line. A list of completions may take the first Enter, and an agent keeps a command that it does not know.
func (r *runner) confirm(ctx context.Context, text string) {
	t := &r.track
	stands := func() bool {
		sight := t.tracker.Sight
		return t.line.isBack && sight.Ready && !sight.Busy && sight.Question == ""
	}
	for _, isLast := range []bool{false, true} {
		if r.within(ctx, echoWait, func() bool { return !stands() }) {
			return
		}
		r.tracking(func() {
			switch r.look(); {
			case ctx.Err() != nil || !stands():
			case isLast:
				t.queue.untaken = t.queue.latest
				t.tracker.Untaken()
			case r.send([]byte("\r")):
				t.tracker.Submitted(time.Now(), text)
			}
		})
	}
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
// line's end, so for an agent the lines are joined.
func (r *runner) paste(p *pty, text string, isPrompt bool) {
	var brackets bool
	r.locked(func() { brackets = r.screen.Modes().TakesPastes() })
	// An agent offers to complete such a word, and a last backslash asks it for another line.
	if last := text[strings.LastIndexAny(text, " \t\n")+1:]; isPrompt && brackets && (strings.ContainsAny(last[:1], "@/$#") || strings.HasSuffix(last, `\`)) {
		text += " "
	}
	switch {
	case brackets:
		text = pasteStart + strings.ReplaceAll(text, "\n", "\r") + pasteEnd
	case isPrompt:
		text = strings.NewReplacer("\n", " ", "\t", " ").Replace(text)
	}
	if len(text) > linePart && p.readsLines() {
		r.typeText(p, []byte(text))
	} else {
		r.send(asTyped([]byte(text)))
	}
}
