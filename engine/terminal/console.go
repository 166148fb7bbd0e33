package terminal

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"sync"
	"time"

	"golang.org/x/term"
)

// probeWait is spent only on a terminal that answers no questions.
const probeWait = time.Second

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }

// SizeOf is the size of the terminal that file is, or else the zero size.
func SizeOf(file *os.File) Size {
	columns, rows, _ := term.GetSize(int(file.Fd()))
	return Size{Columns: columns, Rows: rows}
}

// A console is the user's terminal while a viewer has it.
type console struct {
	in, out *os.File
	screen  io.Writer   // the quickest way to out
	input   chan []byte // closed if the terminal goes away
	resized chan struct{}
	closing chan struct{}
	// close gives the terminal back, and leaves nothing reading it.
	close func()
}

func openConsole(in, out *os.File) (*console, error) {
	c := &console{in: in, out: out, screen: out, input: make(chan []byte), resized: make(chan struct{}, 1), closing: make(chan struct{})}
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	read, interrupt, err := c.reader()
	if err != nil {
		return nil, errors.Join(err, term.Restore(int(in.Fd()), cooked))
	}
	undo := enableSequences(out)
	var reading sync.WaitGroup
	reading.Go(func() {
		defer close(c.input)
		read()
	})
	c.close = func() {
		close(c.closing)
		interrupt()
		reading.Wait()
		undo()
		_ = term.Restore(int(in.Fd()), cooked) // it fails when the terminal is gone
	}
	return c, nil
}

// deliver reports whether more input is wanted.
func (c *console) deliver(input []byte) bool {
	select {
	case c.input <- input:
		return true
	case <-c.closing:
		return false
	}
}

// probe asks the terminal for its colours and its cursor, and returns what the
// user typed meanwhile. Every terminal answers the last question, in its turn.
func (c *console) probe(greeting *hello) (typed []byte) {
	_, _ = c.out.WriteString("\x1b]10;?\x1b\\\x1b]11;?\x1b\\\r\x1b[J\x1b[6n")
	position := regexp.MustCompile(`\x1b\[(\d+);\d+R`)
	for timeout, waiting := time.After(probeWait), true; waiting; {
		select {
		case input, open := <-c.input:
			typed = append(typed, input...)
			waiting = open && !position.Match(typed)
		case <-timeout:
			waiting = false
		}
	}
	if answer := position.FindSubmatch(typed); answer != nil {
		greeting.Row, _ = strconv.Atoi(string(answer[1]))
	}
	colour := regexp.MustCompile(`\x1b\](1[01]);([\w:/#]*)(\a|\x1b\\)`)
	for _, answer := range colour.FindAllSubmatch(typed, -1) {
		if string(answer[1]) == "10" {
			greeting.Foreground = string(answer[2])
		} else {
			greeting.Background = string(answer[2])
		}
	}
	return colour.ReplaceAll(position.ReplaceAll(typed, nil), nil)
}
