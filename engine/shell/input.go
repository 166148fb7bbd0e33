package shell

import (
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// take takes in one input.
func (c *conversation) take(in input) {
	if c.ended && !in.interrupt {
		return
	}
	if c.lastInput.IsZero() && !c.live { // a chat waits for the first prompt
		c.script = !c.greeted || writerIsBlind(c.In, c.Out)
	}
	c.lastInput = time.Now()
	c.haltAgainIfUnread()
	switch {
	case in.interrupt:
		c.pressInterrupt()
	case in.end && c.live && c.feed != nil: // Ctrl-D
		c.accept(task{verb: verbEOF})
	case in.end:
		c.endInput()
	case c.discarding:
		c.framer.partial = in.text[strings.LastIndexByte(in.text, '\n')+1:]
	case c.framer.add(in.text):
		c.screen.hidePrompt()
		if c.patient { // whoever sent :wait has given up on it
			c.owed, c.patient = false, false
		}
		c.frame(false)
		c.owe()
	}
	if c.framer.size() > maxInput {
		c.frame(true)
	}
	if c.framer.size() > maxInput {
		// What follows belongs to it, and must not be run as commands.
		c.framer, c.discarding = framer{syntax: c.framer.syntax, partial: c.framer.partial[:min(len(c.framer.partial), 1)]}, true
	}
}

// pauseEnds is when a pause of the input until at can be believed. This process may
// itself have been busy or asleep with input waiting, so it first listens once more.
func (c *conversation) pauseEnds(at time.Time) time.Time {
	if c.listening.Before(at) {
		if time.Now().Before(at) {
			return at
		}
		c.listening = time.Now()
	}
	return c.listening.Add(grace)
}

// afterLull does what had to wait until nothing more was arriving.
func (c *conversation) afterLull() {
	switch {
	case c.discarding && c.framer.partial == "" && time.Until(c.pauseEnds(c.lastInput.Add(discardLull))) <= 0:
		c.refuseLongInput()
	case !c.discarding && time.Since(c.lastInput) >= grace && c.framer.tried < len(c.framer.lines):
		c.frame(true)
	}
}

const inputTooLong fault.Code = "INPUT_TOO_LONG"

func (c *conversation) refuseLongInput() {
	c.discarding = false
	c.framer.clear()
	c.enqueue(refusal("(too long)", fault.Invalid(inputTooLong, "a command may have at most %d MiB, so it and what came with it were dropped", maxInput>>20).
		Next("Send it in smaller parts, appending each to a file.")))
	c.owe()
}

func (c *conversation) endInput() {
	if c.discarding {
		c.refuseLongInput()
	}
	if c.framer.partial != "" {
		c.framer.add("\n")
	}
	c.frame(true)
	if c.framer.unfinished() {
		c.enqueue(task{verb: verbCancel, text: c.framer.lines, number: syntaxErrorCode(c.framer.syntax)})
		c.framer.clear()
	}
	c.endFeed()
	c.ended = true
	c.unattended.Store(true)
}

func (c *conversation) pressInterrupt() {
	c.screen.hidePrompt()
	c.screen.say("^C")
	c.framer.clear()
	if c.current != nil {
		c.interrupt()
	}
	c.owe()
}

// frame acts on every whole command or line that has arrived.
func (c *conversation) frame(insist bool) {
	dropped := 0
	for {
		var t task
		var ok bool
		if c.feed == nil {
			t, ok = c.framer.next(insist)
		} else {
			var line string
			line, ok = c.framer.line()
			t, _ = readDirective(c.framer.syntax, line)
			if ok && t.verb != verbEOF && t.verb != verbWait && t.verb != verbInterrupt && (t.verb != verbAnswer || !c.asking()) {
				if c.feedIsSpent() || !c.feed.add(line) {
					dropped++
				}
				continue
			}
		}
		if !ok {
			break
		}
		c.accept(t)
	}
	c.out.noteDropped(dropped)
}

// accept acts on a task at once, or queues it.
func (c *conversation) accept(t task) {
	// Lines that arrive together keep their order. A later one need not wait
	// behind a command that is known to be slow, unless it needs the shell.
	outOfTurn := c.started && c.current != nil && (c.live || !c.owed)
	c.owe()
	if c.halted != nil && c.takeWhileHalted(t) {
		return
	}
	switch t.verb {
	case verbNothing:
	case verbContinue:
		c.out.note("no failure holds commands back.")
	case verbWait:
		if c.patient = true; t.wait >= 0 {
			c.deadline = time.Now().Add(t.wait)
		}
	case verbInterrupt:
		c.interrupt()
	case verbEOF:
		if c.feed == nil {
			c.out.note("no interactive program is reading.")
		}
		c.endFeed()
	case verbInteractive:
		t.feed = newFeed()
		c.feed = t.feed
		c.enqueue(t)
	case verbAnswer: // never queued, or it might meet another question
		if !c.started {
			c.out.note("no program waits for keys, so nothing was typed.")
		} else if err := c.runner.answer(t.text); err != nil {
			c.out.fail(err)
		}
	case verbJobs, verbStop, verbHelp, verbCancel, verbRefuse:
		if !outOfTurn {
			c.enqueue(t)
			return
		}
		if _, err := c.runner.tell(t); err != nil {
			c.out.fail(err)
		}
		c.deadline = time.Now()
	default:
		c.enqueue(t)
		if c.live && c.current != nil && t.verb == verbExit {
			c.out.note("exit is queued behind the running command. Ctrl-C interrupts that.")
		}
	}
}

func (c *conversation) enqueue(t task) {
	// After a failure a script's exit still ends the session, as the failure would have ended its shell.
	if c.halted != nil && (t.verb != verbExit || !c.script && !c.halted.unread) {
		c.halted.drop(t)
		return
	}
	c.queue, c.queued = append(c.queue, t), c.queued+weight(t)
}

func weight(t task) int {
	const overhead = 128
	return len(t.text) + overhead
}

func (c *conversation) interrupt() {
	switch {
	case c.current != nil && (c.greeted || c.live): // a start that nobody has seen is not what is meant
		c.current.interrupt()
	case len(c.queue) == 0:
		c.out.note("nothing is running.")
	case c.started:
		c.sayStatus()
		c.code, c.status = interruptedCode, c.readyLine(exited(interruptedCode))
	}
	c.dropQueue()
	c.feed = nil // not closed: the program must not see the end of its input and go on
}

func (c *conversation) dropQueue() {
	c.noteDropped(c.queue, len(c.queue))
	c.queue, c.queued = nil, 0
}

func (c *conversation) noteDropped(first []task, count int) {
	if count > 0 {
		c.out.note("dropped %s: %s", plain.Count(count, "queued command"), listSome(first, count))
	}
}

func (c *conversation) endFeed() {
	if c.feed != nil {
		c.feed.close()
		c.feed = nil
	}
}

// feedIsSpent reports whether the program that lines go to has ended. No line
// is queued while they do, so it is the last task.
func (c *conversation) feedIsSpent() bool {
	return c.feed != nil && len(c.queue) == 0 && (c.current == nil || c.current.feed != c.feed)
}

func (c *conversation) asking() bool { return c.started && c.runner.asking() }
