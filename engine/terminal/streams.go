package terminal

import (
	"io"
	"sync"
	"time"

	"multichat/engine/proc"
)

// pipeCheck is how often the reader is looked for.
const pipeCheck = 500 * time.Millisecond

// connectStreams types the input, and returns what delivers the output. Unlike
// a viewer, Out gets every byte, and the program waits for it.
func (r *runner) connectStreams(p *pty) (deliver func([]byte), restore func()) {
	go r.typeInput(p)
	go r.watchReader()
	write := func(out io.Writer, data []byte) {
		if _, err := out.Write(data); err != nil {
			r.cancel(errReaderGone)
		}
	}
	if !isTerminal(r.Streams.Out) {
		out := forPipe(r.Streams.Out)
		return func(output []byte) {
			r.show(output, nil)
			write(out, output)
		}, func() {}
	}
	restoreMode := enableSequences(r.Streams.Out)
	var passed []byte
	var turn sync.Mutex // never given back by restore, so that no output follows it
	deliver = func(output []byte) {
		turn.Lock()
		defer turn.Unlock()
		passed = passed[:0]
		r.show(output, &passed)
		write(r.Streams.Out, passed)
	}
	return deliver, func() {
		turn.Lock()
		var undo []byte
		r.locked(func() { undo = r.screen.Undo() })
		write(r.Streams.Out, undo)
		restoreMode()
	}
}

// watchReader ends a silent program's session once nobody could hear from it.
func (r *runner) watchReader() {
	for ; r.ctx.Err() == nil; time.Sleep(pipeCheck) {
		if proc.ReaderGone(r.Streams.Out) {
			r.cancel(errReaderGone)
		}
	}
}
