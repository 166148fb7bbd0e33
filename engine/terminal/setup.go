package terminal

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"multichat/engine/classify"
	"multichat/engine/session"
)

// quickSetUp is how long the starter is kept waiting, to hear of a setup that fails at once.
const quickSetUp = 2 * time.Second

// An answer is what the user wants after a failed setup.
type answer int

const (
	giveUp answer = iota
	retry
	startAnyway
)

// setUp runs the project's setup, and returns its exit code if the program is not to start.
func (h *host) setUp() (exitCode int) {
	defer time.AfterFunc(quickSetUp, h.Started).Stop()
	for {
		code, skipped := h.runSetUp()
		switch {
		case code == 0 || skipped || h.ctx.Err() != nil:
			return 0
		case h.Streams != nil: // its input is the program's, so nobody can answer
			fmt.Fprintf(setUpOutput{h}, "%s was not started. Mend the cause, then: multichat session --resume %s -- PROGRAM\n", h.Program.Args[0], h.owner.Record().ID)
			return code
		}
		switch h.ask() {
		case startAnyway:
			return 0
		case giveUp:
			if h.ctx.Err() != nil {
				return 0
			}
			return code
		}
	}
}

func (h *host) runSetUp() (exitCode int, skipped bool) {
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	h.locked(func() {
		h.takeKeys = func(keys []byte) bool {
			if isControl(keys, 'c') {
				cancel()
			}
			return isControl(keys, 'c')
		}
	})
	defer h.locked(func() { h.takeKeys = nil })
	exitCode = h.SetUp(ctx, setUpOutput{h})
	return exitCode, ctx.Err() != nil
}

// ask takes a key that comes by itself, so that a paste which was meant for the
// program answers nothing.
func (h *host) ask() answer {
	answers := make(chan answer, 1)
	h.locked(func() {
		h.takeKeys = func(keys []byte) bool {
			known := map[string]answer{"r": retry, "s": startAnyway, "q": giveUp, "\x03": giveUp}
			if given, ok := known[string(bytes.ToLower(keys))]; ok {
				select {
				case answers <- given:
				default:
				}
			}
			return true
		}
	})
	defer h.locked(func() { h.takeKeys = nil })
	fmt.Fprintf(setUpOutput{h}, "%s has not started.\nPress r to retry the setup, s to start it anyway, or q to end the session.\n", h.Program.Args[0])
	h.owner.SetActivity(session.Activity{Class: classify.Ready, Command: "retry the setup, or start anyway?", NeedsUser: true})
	h.Started()
	select {
	case given := <-answers:
		h.owner.SetActivity(session.Activity{Class: classify.Ready})
		return given
	case <-h.ctx.Done():
		return giveUp
	}
}

type setUpOutput struct{ *host }

func (h setUpOutput) Write(text []byte) (int, error) {
	if h.Streams != nil {
		_, _ = h.Streams.Err.Write(text) // it is in the log too
	}
	h.show(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), nil)
	return len(text), nil
}
