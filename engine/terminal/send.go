package terminal

import (
	"context"
	"slices"
	"time"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
)

const (
	// keyPause parts two keys, and escapePause Esc from the next, or a program reads both as one.
	keyPause    = 60 * time.Millisecond
	escapePause = 250 * time.Millisecond
	// readingTime is how long an agent may ignore keys at a new question, which it takes for typing that was meant for its input.
	readingTime = 600 * time.Millisecond
	// keyUptake is how long after a key an agent may still look as it did before.
	keyUptake = time.Second
)

func (r *runner) receive(ctx context.Context, m Message) (receipt Receipt, err error) {
	if err := m.Check(); err != nil {
		return receipt, err
	}
	r.receiving.Lock()
	defer r.receiving.Unlock()
	if m.Clear {
		r.tracking(func() { receipt.Dropped = r.track.queue.clear() })
	}
	switch text, _ := agent.Prompt(m.Text); { // Check has seen to it
	case len(m.Keys) > 0:
		err = r.press(ctx, m)
	case text != "" && r.isAgent():
		r.tracking(func() { receipt.Ticket, receipt.Queued, err = r.enqueue(text) })
		if err == nil && !receipt.Queued {
			r.within(ctx, 4*echoWait, func() bool {
				q := &r.track.queue
				receipt.Queued, err = q.has(receipt.Ticket), r.checkTaken(receipt.Ticket)
				return !receipt.Queued && !q.unsure || r.status().State == agent.NeedsYou || r.track.exitCode != nil
			})
		}
	case text != "":
		err = r.typeLine(text)
	}
	r.tracking(func() { receipt.Agent = r.status() })
	return receipt, err
}

func (r *runner) enqueue(text string) (_ Ticket, waits bool, err error) {
	r.look()
	if err := r.refuseText(); err != nil {
		return 0, false, err
	}
	ticket, err := r.track.queue.add(text)
	if err == nil {
		r.track.markSeen()
	}
	return ticket, len(r.track.queue.prompts) > 1 || !r.takesPrompt(), err
}

func (r *runner) checkTaken(ticket Ticket) error {
	slot := r.owner.Record().Slot
	if slices.Contains(r.track.queue.dropped, ticket) && r.ctx.Err() == nil {
		return fault.Failed("PROMPT_DROPPED", "the prompt was dropped from the queue of %s before its turn", slot).Next("Send it again, if it is still wanted.")
	}
	if ticket != 0 && ticket == r.track.queue.untaken {
		return fault.Failed("PROMPT_NOT_TAKEN", "%s in %s did not take the text, as happens with a command that it does not know", r.Launch.Name, slot).
			Next("See why with multichat attach %s. The text is in the session's log.", slot)
	}
	return nil
}

func (r *runner) refuseText() error {
	t, slot := &r.track, r.owner.Record().Slot
	question := t.asking
	if t.tracker != nil && t.tracker.State == agent.NeedsYou {
		question = t.tracker.Question
	} else if s, _ := r.agentScreen(); question == "" && !r.isAgent() { // such as an agent that was started in a hosted shell
		question = s.Asks()
	}
	switch {
	case t.exitCode != nil:
		return fault.Failed("AGENT_EXITED", "%s in %s has exited with code %d", r.Launch.Name, slot, *t.exitCode).Next("Start it again with: multichat resume %s", slot)
	case question != "":
		return fault.Busy("AGENT_ASKS", "%s is at a question, which the text would answer: %s", slot, plain.Clip(plain.Mask(agent.Status{Question: question}.Gist()), 200)).
			Next("Answer it first: multichat send %s --key NAME, or attach.", slot)
	case r.hasDraft():
		clears := map[bool]string{false: "ctrl-u", true: "ctrl-c"}[t.tracker != nil && t.tracker.ReadsDraft()]
		return fault.Busy("LINE_IN_USE", "%s has a half-typed line, which the text would join", slot).
			Next("Attach and finish it, or clear it with: multichat send %s --key %s", slot, clears)
	}
	return nil
}

// typeLine is for a program that is no agent, of which it cannot be known when it is ready.
func (r *runner) typeLine(text string) (err error) {
	var p *pty
	r.tracking(func() { err = r.refuseText() })
	if r.locked(func() { p = r.pty }); err != nil {
		return err
	} else if p == nil {
		return fault.Busy("NOT_STARTED", "the program of %s has not started", r.owner.Record().Slot).Next("Wait for the project's setup, and try again.")
	}
	r.paste(p, text, nil)
	time.Sleep(enterPause)
	r.key([]byte("\r"), nil)
	return nil
}

// press returns once it is known what the keys did to a question, so that what follows does not find the old one.
func (r *runner) press(ctx context.Context, m Message) (err error) {
	t := &r.track
	r.within(ctx, 2*echoWait, func() bool {
		if t.tracker != nil && t.tracker.State == agent.NeedsYou {
			return time.Since(t.tracker.AskedAt) >= readingTime
		}
		return !t.queue.typing
	})
	var keys []byte
	for i, name := range m.Keys {
		if string(keys) == "\x1b" {
			time.Sleep(escapePause)
		} else if i > 0 {
			time.Sleep(keyPause)
		}
		r.locked(func() { keys, _ = keyBytes(name, r.screen.Modes().CursorKeys()) }) // Check has seen to it
		// The look and the key are one step, so that of two answers to a question only one is given.
		if err := r.keyIf(keys, nil, func() error { return r.checkQuestion(m.Question, i == 0) }); err != nil {
			return err
		}
	}
	r.within(ctx, 2*echoWait, func() bool { return t.tracker == nil || t.exitCode != nil || !t.tracker.Answering() })
	return nil
}

// checkQuestion refuses a key that was meant for a question which no longer stands. A later key of the same answer finds it being answered.
func (r *runner) checkQuestion(meant agent.QuestionID, isFirst bool) error {
	if meant == "" {
		return nil
	}
	r.look()
	t, now := r.track.tracker, r.status()
	if now != nil && now.QuestionID == meant && (r.track.asking != "" || t.Stands() && (!isFirst || !t.Answering())) || !isFirst && t != nil && t.Typing() {
		return nil
	}
	return fault.Busy("QUESTION_CHANGED", "%s is no longer at that question, so the key was not pressed", r.owner.Record().Slot).Next("Read what it shows now, and answer that.")
}

// await returns at the end of a prompt's turn, or with no ticket once the program no longer works. A question ends either.
func (r *runner) await(ctx context.Context, ticket Ticket) (rest Rest, err error) {
	t := &r.track
	for !r.isAgent() && ctx.Err() == nil && r.ctx.Err() == nil {
		var rests bool
		r.track.Lock()
		r.locked(func() {
			rests = t.asking != "" || r.pty != nil && min(time.Since(r.printed), time.Since(t.sentAt)) >= agent.Silence
		})
		rest = r.rest()
		if r.track.Unlock(); rests {
			return rest, nil
		}
		time.Sleep(lookPause)
	}
	if !r.isAgent() || !r.until(ctx, func() (rests bool) {
		if t.queue.unsure && ticket == t.queue.latest && t.exitCode == nil {
			return false
		}
		if err = r.checkTaken(ticket); err != nil {
			return true
		}
		if rest, rests = t.queue.rests[ticket]; rests {
			return true
		}
		switch state := r.status().State; {
		case state.Busy() || state == agent.NeedsYou && t.asking == "" && t.tracker.Answering():
		case state == agent.NeedsYou || state == agent.Exited || !t.queue.has(ticket) && !t.queue.typing && time.Since(t.sentAt) > keyUptake:
			rest, rests = r.rest(), true
		}
		return rests
	}) {
		return rest, session.HasFinished(r.owner.Record().ID)
	}
	return rest, err
}
