//go:build unix

package terminal

import (
	"bytes"
	"os"
	"os/signal"
	"syscall"

	"github.com/muesli/cancelreader"
)

func enableSequences(*os.File) (undo func()) { return func() {} }

// reader returns what reads the keys and resizes, and what makes that return.
func (c *console) reader() (read, interrupt func(), err error) {
	keys, err := cancelreader.NewReader(c.in)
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
		keys.Cancel()
		for range c.input { // until read has returned
		}
		_ = keys.Close()
		signal.Stop(changes)
		close(changes)
	}
	return read, interrupt, nil
}
