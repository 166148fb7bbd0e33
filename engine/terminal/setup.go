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
func (r *runner) setUp() (exitCode int) {
	defer time.AfterFunc(quickSetUp, r.Started).Stop()
	for {
		code, skipped := r.runSetUp()
		switch {
		case code == 0 || skipped || r.ctx.Err() != nil:
			return 0
		case r.Streams != nil: // its input is the program's, so nobody can answer
			fmt.Fprintf(setUpOutput{r}, "%s was not started. Mend the cause, then: multichat session --resume %s -- PROGRAM\n", r.Program.Args[0], r.owner.Record().ID)
			return code
		}
		switch r.ask() {
		case startAnyway:
			return 0
		case giveUp:
			if r.ctx.Err() != nil {
				return 0
			}
			return code
		}
	}
}

func (r *runner) runSetUp() (exitCode int, skipped bool) {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	r.locked(func() {
		r.takeKeys = func(keys []byte) bool {
			if isControl(keys, 'c') {
				cancel()
			}
			return isControl(keys, 'c')
		}
	})
	defer r.locked(func() { r.takeKeys = nil })
	exitCode = r.SetUp(ctx, setUpOutput{r})
	return exitCode, ctx.Err() != nil
}

func (r *runner) ask() answer {
	answers := make(chan answer, 1)
	r.locked(func() {
		r.takeKeys = answering(answers, map[string]answer{"r": retry, "s": startAnyway, "q": giveUp, "\x03": giveUp})
	})
	defer r.locked(func() { r.takeKeys = nil })
	question := r.Program.Args[0] + " has not started.\nPress r to retry the setup, s to start it anyway, or q to end the session."
	fmt.Fprintln(setUpOutput{r}, question)
	r.tracking(func() {
		r.track.asking, r.track.since = "The project's "+r.owner.Record().SetupFailure()+", so "+question, time.Now()
	})
	defer r.tracking(func() { r.track.asking, r.track.since = "", time.Now() })
	r.owner.SetActivity(session.Activity{Class: classify.Ready, Command: "retry the setup, or start anyway?", NeedsUser: true})
	r.Started()
	select {
	case given := <-answers:
		r.owner.SetActivity(session.Activity{Class: classify.Ready})
		return given
	case <-r.ctx.Done():
		return giveUp
	}
}

type setUpOutput struct{ *runner }

func (r setUpOutput) Write(text []byte) (int, error) {
	if r.Streams != nil {
		_, _ = r.Streams.Err.Write(text) // it is in the log too
	}
	r.show(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), nil)
	return len(text), nil
}
