package terminal

import (
	"io"
	"os"
	"sync"
	"time"

	"multichat/engine/proc"
)

// pipeCheck is how often the reader is looked for.
const pipeCheck = 500 * time.Millisecond

// Streams are the caller's own, when they are not all a terminal.
type Streams struct{ In, Out, Err *os.File }

// connectStreams types the input, and returns what delivers the output. Unlike
// a viewer, Out gets every byte, and the program waits for it.
func (h *host) connectStreams(p *pty) (deliver func([]byte), restore func()) {
	go h.typeInput(p)
	go h.watchReader()
	write := func(out io.Writer, data []byte) {
		if _, err := out.Write(data); err != nil {
			h.cancel(errReaderGone)
		}
	}
	if !isTerminal(h.Streams.Out) {
		out := forPipe(h.Streams.Out)
		return func(output []byte) {
			h.show(output, nil)
			write(out, output)
		}, func() {}
	}
	undo := obeySequences(h.Streams.Out)
	var passed []byte
	var turn sync.Mutex // never given back by restore, so that no output follows it
	deliver = func(output []byte) {
		turn.Lock()
		defer turn.Unlock()
		passed = passed[:0]
		h.show(output, &passed)
		write(h.Streams.Out, passed)
	}
	return deliver, func() {
		turn.Lock()
		var farewell []byte
		h.locked(func() { farewell = h.screen.Farewell() })
		write(h.Streams.Out, farewell)
		undo()
	}
}

// watchReader ends a silent program's session once nobody could hear from it.
func (h *host) watchReader() {
	for ; h.ctx.Err() == nil; time.Sleep(pipeCheck) {
		if proc.ReaderGone(h.Streams.Out) {
			h.cancel(errReaderGone)
		}
	}
}
