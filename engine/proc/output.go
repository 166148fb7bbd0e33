package proc

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"sync/atomic"
)

// An Output is the pipe that a program and all that it starts write their output to.
type Output struct {
	File    *os.File
	reader  *os.File
	marker  []byte
	awaited atomic.Bool
	written atomic.Int64 // bytes so far
	reached chan struct{}
	stopped chan struct{}
}

// NewOutput passes all that is written to File on to a writer.
func NewOutput(to io.Writer) (*Output, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &Output{
		File: writer, reader: reader, marker: []byte(rand.Text()),
		reached: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	go o.copy(to)
	return o, nil
}

// Flush returns once all that has been written so far has been passed on. The
// pipe may never close or fall silent, so it sends a marker through it.
func (o *Output) Flush() {
	o.awaited.Store(true)
	if _, err := o.File.Write(o.marker); err == nil {
		select {
		case <-o.reached:
		case <-o.stopped:
		}
	}
}

func (o *Output) copy(to io.Writer) {
	defer close(o.stopped)
	defer o.reader.Close()
	buffer := make([]byte, 64<<10)
	for held := 0; ; {
		n, err := o.reader.Read(buffer[held:])
		if err != nil {
			return
		}
		o.written.Add(int64(n))
		data := buffer[:held+n]
		if held = 0; o.awaited.Load() {
			before, after, found := bytes.Cut(data, o.marker)
			if found {
				_, _ = to.Write(before)
				o.awaited.Store(false)
				o.reached <- struct{}{}
				data = after
			} else { // it may have been cut in two
				held = min(len(data), len(o.marker)-1)
			}
		}
		_, _ = to.Write(data[:len(data)-held])
		copy(buffer, data[len(data)-held:])
	}
}

// Close lets the pipe run dry: it stops when the last process that writes to it has.
func (o *Output) Close() { _ = o.File.Close() }

// Written is how many bytes have come so far.
func (o *Output) Written() int64 { return o.written.Load() }
