package shell

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// notePrefix tells the session's own remarks from a command's output.
const notePrefix = "multichat: "

// A transcript sends what happens in a session to its screen and to its log.
type transcript struct {
	screen display
	tail   Recent // of the task's output

	mu         sync.Mutex
	log        io.Writer
	midLine    bool
	lastOutput time.Time
}

func (t *transcript) logTo(log io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = log
}

func (t *transcript) Write(output []byte) (int, error) {
	if len(output) == 0 {
		return 0, nil
	}
	t.mu.Lock()
	_, _ = t.log.Write(output)
	t.midLine, t.lastOutput = !bytes.HasSuffix(output, newline), time.Now()
	t.mu.Unlock()
	_, _ = t.tail.Write(output)
	return t.screen.Write(output)
}

func (t *transcript) silentSince() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastOutput
}

// record writes a line to the log alone.
func (t *transcript) record(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.midLine {
		line, t.midLine = "\n"+line, false
	}
	_, _ = io.WriteString(t.log, line+"\n")
}

func (t *transcript) say(line string) {
	t.record(line)
	t.screen.say(line)
}

func (t *transcript) note(format string, args ...any) {
	t.say(notePrefix + plain.Line(fmt.Sprintf(format, args...)))
}

func (t *transcript) noteDropped(lines int) {
	if lines > 0 {
		t.note("dropped %s of input: the interactive program has ended, or is not reading.", plain.Count(lines, "line"))
	}
}

// fail shows an error as the command line does, and returns its exit code.
func (t *transcript) fail(err error) int {
	f := fault.From(err)
	t.note("%s: %s", f.Code, f)
	if f.Hint != "" {
		t.say(plain.Line(f.Hint))
	}
	return int(f.Kind)
}
