package shell

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// ForModel is a session's shell for a model in a room, which gives it one command at a time and waits for each.
type ForModel struct{ *toolServer }

// OpenForModel keeps at most limit bytes of a command's output.
func OpenForModel(owner *host.Host, shell Shell, limit int) ForModel {
	return ForModel{openTools(owner, shell, size{bytes: limit, lines: limit}, true)}
}

// Context ends when the session must.
func (s ForModel) Context() context.Context { return s.ctx }

// Finish waits for the session's end, and sees it through.
func (s ForModel) Finish() error { return s.finish() }

// Say adds lines to the session's log, apart from any command's output.
func (s ForModel) Say(text string) { s.runner.out.record(text) }

// Idle is closed once the setup, or the latest command, has ended.
func (s ForModel) Idle() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest.done
}

// SetUpAgain is for an idle shell whose setup has failed.
func (s ForModel) SetUpAgain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dir := s.latest.result.dir; !s.over && s.latest.finished() {
		s.begin(task{}, dir, func(ctx context.Context) result {
			_ = s.runner.owner.SetUpEnded(SetUp(ctx, s.runner.owner, s.runner.out)) // also where the command has been taken out of the settings
			return result{dir: dir}
		})
	}
}

// Run interrupts the command when ctx ends, or once it has run for limit. Waits for a resource do not count.
func (s ForModel) Run(ctx context.Context, command string, limit time.Duration) (Outcome, error) {
	const look = 250 * time.Millisecond
	s.mu.Lock()
	earlier := s.latest
	s.mu.Unlock()
	if earlier.finished() && earlier.verb == "" { // the model has no use for the setup's output
		s.outcome(earlier)
	}
	e, err := s.accept(ToolRequest{Command: &command})
	if err != nil {
		return Outcome{}, err
	}
	defer context.AfterFunc(ctx, e.interrupt)()
	ticker := time.NewTicker(look)
	defer ticker.Stop()
	ran := time.Duration(0)
	for !e.finished() {
		select {
		case <-e.done:
		case <-ticker.C:
			if s.runner.waiting(e.since) == "" {
				if ran += look; ran >= limit {
					e.interrupt()
				}
			}
		}
	}
	if e == earlier || s.ctx.Err() != nil {
		return Outcome{}, session.HasFinished(s.runner.record.ID)
	}
	o := s.outcome(e)
	if o.Output = readable(o.Output); ran >= limit && e.result.code == interruptedCode {
		o.Notes = append(o.Notes, fmt.Sprintf("%sthe command was stopped at its time limit of %s.", notePrefix, plain.Duration(limit)))
		s.Say(o.Notes[len(o.Notes)-1])
	}
	return o, e.result.err
}

// readable is plain.Output, but keeps the tabs that a model must copy into its edits.
func readable(output string) string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		line = strings.TrimRight(ansi.Strip(line), "\r")
		lines[i] = strings.ReplaceAll(line[strings.LastIndexByte(line, '\r')+1:], "\x00", "")
	}
	return strings.Join(lines, "\n")
}
