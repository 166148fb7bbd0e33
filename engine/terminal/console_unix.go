//go:build unix

package terminal

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"syscall"

	"multichat/engine/proc"

	"github.com/muesli/cancelreader"
)

func enableSequences(*os.File) (undo func()) { return func() {} }

// reader returns what reads the keys and resizes, and what makes that return.
func (c *console) reader() (read, interrupt func(), err error) {
	keys, cancel, err := c.keys()
	if err != nil {
		return nil, nil, err
	}
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGWINCH)
	go func() {
		for range changes {
			wake(c.resized)
		}
	}()
	read = func() {
		buffer := make([]byte, 4096)
		for {
			n, err := keys.Read(buffer)
			if err != nil || !c.deliver(bytes.Clone(buffer[:n])) {
				break
			}
		}
	}
	interrupt = func() {
		cancel()
		signal.Stop(changes)
		close(changes)
	}
	return read, interrupt, nil
}

// keys reads the terminal until cancel is called.
func (c *console) keys() (keys io.Reader, cancel func(), err error) {
	if own, err := reopen(c.in); err == nil {
		stream := proc.Quiet(own)
		in, _ := c.in.Stat()
		if out, _ := c.out.Stat(); os.SameFile(in, out) {
			c.screen = stream
		}
		return stream, func() { _ = own.Close() }, nil
	}
	shared, err := cancelreader.NewReader(c.in)
	return shared, func() {
		shared.Cancel()
		for range c.input { // until the last read has returned
		}
		_ = shared.Close()
	}, err
}
