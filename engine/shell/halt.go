package shell

import (
	"regexp"
	"time"

	"multichat/engine/classify"
	"multichat/engine/proc"
)

// A nextStep is what the way a task ended means for the session.
type nextStep int

const (
	goOn nextStep = iota
	// halt follows whatever would have ended a script. The lines after it were
	// written never to run, and "rm -rf *" may be one of them.
	halt
	// release follows "git commit -m done && exit".
	release
)

// "exit $?" after a command only passes on its code, and the session is still wanted.
var lastExit = regexp.MustCompile(`(?i)(&&|[;&])\s*exit\s*;?\s*$`)

func nextAfter(t task, end outcome) nextStep {
	if !end.shellEnded && (!end.cutShort || end.interrupted) {
		return goOn
	}
	if !t.ofTool && !end.interrupted && (end.shellEnded || end.exitRan) {
		if match := lastExit.FindStringSubmatch(t.text); match != nil && (match[1] != "&&" || end.code == 0) {
			return release
		}
	}
	return halt
}

// syntaxErrorCode is what a shell exits with on a script that it cannot read.
func syntaxErrorCode(syntax classify.Syntax) int {
	if syntax == classify.POSIX {
		return 2
	}
	return 1
}

// A haltState lasts from a failure until whoever writes the input knows of it.
// All that arrives meanwhile was written without that knowledge, and is dropped.
//
// A chat knows once it has the reply. So that no script is taken for a chat, the
// reply waits for the input to pause, and ends the halt only between commands.
// What is known to be a script reads no reply, and only :continue ends its halt.
type haltState struct {
	cause cause
	since time.Time
	told  bool
	// unread is set if input came while the reply that told was still in its pipe.
	unread bool

	dropped []task // the first few since the last reply
	count   int
	bytes   int
}

const (
	// How long the input must pause after a failure. A paste has no gaps.
	pipeQuiet     = time.Second
	terminalQuiet = 300 * time.Millisecond
)

func (s *haltState) drop(t task) {
	if len(s.dropped) < mostListed {
		s.dropped = append(s.dropped, t)
	}
	s.count, s.bytes = s.count+1, s.bytes+weight(t)
}

// flooded reports a writer that may never end, and must be cut off as a shell would.
func (s *haltState) flooded() bool { return s != nil && s.bytes > 4*maxQueued }

func (c *conversation) halt(why cause) {
	queue := c.queue
	c.halted, c.queue, c.queued = &haltState{cause: why, since: time.Now()}, nil, 0
	for _, t := range queue {
		c.enqueue(t)
	}
}

// takeWhileHalted reports whether it has dealt with a task.
func (c *conversation) takeWhileHalted(t task) bool {
	switch t.verb {
	case verbContinue:
		if !c.halted.told {
			c.halted.drop(t)
			break
		}
		c.tellDropped()
		c.halted = nil
	case verbCancel:
		if t.text != "" {
			c.halted.drop(task{verb: verbRun, text: t.text})
		}
		if c.halted.told && !c.script {
			c.tellDropped()
			c.halted = nil
		}
	default:
		return false
	}
	return true
}

// quietAt is when the input will have paused for long enough.
func (c *conversation) quietAt() time.Time {
	if c.live {
		return c.pauseEnds(later(c.halted.since, c.lastInput).Add(terminalQuiet))
	}
	return c.pauseEnds(later(c.halted.since, c.lastInput).Add(pipeQuiet))
}

// tellHalt puts the halt into the reply that is being given.
func (c *conversation) tellHalt() {
	c.out.noteCause(c.halted.cause)
	c.tellDropped()
	if c.halted.unread {
		c.out.note("this input was sent before the reply that told of a failure had been read.")
	}
	c.halted.cause, c.halted.told, c.halted.unread = cause{}, true, false
	switch {
	case c.script:
		c.out.note("this input is taken for a script, so no more of it runs after the failure. To go on, send %s.", verbContinue)
	case c.framer.size() > 0:
		c.out.note("a command was still arriving at the failure, so it and what follows it will not run. To go on, send %s.", verbCancel)
	default:
		c.halted, c.lifted = nil, c.halted
	}
}

// haltAgainIfUnread takes back the end of a halt whose reply has not been read.
// A reader may well leave the status line and the prompt.
func (c *conversation) haltAgainIfUnread() {
	if c.lifted != nil && proc.Unread(c.Out) > c.replyTail {
		c.halted, c.lifted.unread = c.lifted, true
	}
	c.lifted = nil
}

func (c *conversation) tellDropped() {
	c.noteDropped(c.halted.dropped, c.halted.count)
	c.halted.dropped, c.halted.count = nil, 0
}

// tellWhatNeverRan is for a conversation that is over, where no shell is restarted.
func (c *conversation) tellWhatNeverRan() {
	if c.halted != nil {
		c.out.noteCause(cause{what: c.halted.cause.what})
		c.tellDropped()
	}
	c.dropQueue()
}
