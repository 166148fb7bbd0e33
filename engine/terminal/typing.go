package terminal

import (
	"bytes"
	"context"
	"time"

	"multichat/engine/proc"
)

// keyRepeat is how often a program that reads keys is told of the end of input.
// It is longer than the time in which an agent takes a second Ctrl-D for "quit".
const keyRepeat = 1500 * time.Millisecond

// typeInput types the caller's input, and then its end. A program switches the
// terminal between collecting lines and passing keys whenever it likes, so nothing
// here counts on the mode being the same when a key arrives, or when it is read.
func (r *runner) typeInput(p *pty) {
	proc.ReadInBackground()
	buffer := make([]byte, 64<<10)
	midLine := false
	for held, err := 0, error(nil); err == nil; {
		var n int
		n, err = r.Streams.In.Read(buffer[held:])
		text := buffer[:held+n]
		if lines := bytes.LastIndexByte(text, '\n') + 1; len(text) == len(buffer) && lines > 0 && err == nil {
			text = text[:lines] // the rest of the last line is on its way
		}
		if len(text) > 0 {
			midLine = text[len(text)-1] != '\n'
			if r.locked(r.noteTyping); !r.typeText(p, text) {
				return
			}
		}
		held = copy(buffer, buffer[len(text):held+n])
	}
	r.typeEnd(p, midLine)
}

// typeText reports whether the program still runs. A terminal drops what does not
// fit in one line, so a longer one goes in parts, each when the last has been read.
func (r *runner) typeText(p *pty, text []byte) bool {
	for len(text) > 0 {
		part := text[:min(len(text), linePart)]
		lines := bytes.LastIndexByte(part, '\n') + 1
		if lines > 0 {
			part = part[:lines]
		} else if !awaitRead(r.ctx, p) {
			return false
		}
		text = text[len(part):]
		keys := asTyped(part)
		if lines == 0 && p.readsLines() { // the key that ends input also hands over part of a line
			keys = append(bytes.Clone(keys), endOfFile...)
		}
		if _, err := p.Write(keys); err != nil {
			return false
		}
	}
	return true
}

// typeEnd types the end of input whenever all before it has been read. A pipe
// stays at its end, but each reader of a terminal needs the key again, and one
// that is waiting when the mode changes is lost.
func (r *runner) typeEnd(p *pty, midLine bool) {
	var toldKeys time.Time
	for ; awaitRead(r.ctx, p); time.Sleep(pipeCheck / 5) {
		keys := endOfFile
		switch {
		case p.readsLines():
		case midLine: // a line editor would take the key for "delete"
			keys, midLine = string(asTyped([]byte("\n"))), false
		case time.Since(toldKeys) < keyRepeat:
			continue
		default:
			toldKeys = time.Now()
		}
		if _, err := p.Write([]byte(keys)); err != nil {
			return
		}
	}
}

// awaitRead waits until nothing is left to read, and reports whether the program still runs.
func awaitRead(ctx context.Context, p *pty) bool {
	for began := time.Now(); ctx.Err() == nil && p.hasUnread(); {
		time.Sleep(min(50*time.Microsecond+time.Since(began)/4, pipeCheck/5))
	}
	return ctx.Err() == nil
}
