package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// A terminalScreen streams output, and keeps the line being edited below it.
type terminalScreen struct {
	in, out *os.File
	keys    *keyboard
	outbox  io.Writer
	cooked  *term.State

	mu      sync.Mutex
	editor  *term.Terminal
	midLine bool
}

func newTerminalScreen(in, out *os.File, outbox io.Writer) (*terminalScreen, error) {
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	understandEscapes(out)
	t := &terminalScreen{in: in, out: out, outbox: outbox, cooked: cooked}
	t.keys = &keyboard{typed: make(chan []byte), repaint: make(chan struct{}, 1)}
	t.renewEditor()
	t.editor.SetBracketedPasteMode(true) // or the tabs in a pasted heredoc are lost
	return t, nil
}

// renewEditor replaces the editor, which is of no more use after Ctrl-D.
func (t *terminalScreen) renewEditor() *term.Terminal {
	t.mu.Lock()
	defer t.mu.Unlock()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{t.keys, t.outbox}, "")
	if t.editor != nil {
		editor.History = t.editor.History
	}
	t.editor = editor
	return editor
}

func (t *terminalScreen) listen(ctx context.Context, inputs chan<- input) {
	go t.keys.read(ctx, t.in)
	for editor := t.editor; ; {
		if width, height, err := term.GetSize(int(t.out.Fd())); err == nil && width > 0 {
			_ = editor.SetSize(width, height)
		}
		line, err := editor.ReadLine()
		var in input
		switch {
		case errors.Is(err, errRepaint):
			continue
		case errors.Is(err, errCtrlC):
			in.interrupt = true
		case errors.Is(err, io.EOF):
			t.hidePrompt()
			editor, in.end = t.renewEditor(), true
		case err == nil || errors.Is(err, term.ErrPasteIndicator):
			editor.SetPrompt("")
			in.text = line + "\n"
			t.mu.Lock()
			t.midLine = false
			t.mu.Unlock()
		default:
			offer(ctx, inputs, input{end: true})
			return
		}
		if !offer(ctx, inputs, in) {
			return
		}
	}
}

func (t *terminalScreen) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(output) == 0 {
		return 0, nil
	}
	t.midLine = !bytes.HasSuffix(output, newline)
	return t.editor.Write(output)
}

func (t *terminalScreen) say(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.midLine {
		line, t.midLine = "\n"+line, false
	}
	_, _ = t.editor.Write([]byte(line + "\n"))
}

func (t *terminalScreen) hidePrompt() { t.setPrompt("") }

func (t *terminalScreen) reply(status, prompt string) {
	if status != "" {
		t.say(status)
	}
	t.setPrompt(prompt)
}

// setPrompt has to show it too. The editor redraws after a write if it has
// anything on the screen, and otherwise only when it begins to read.
func (t *terminalScreen) setPrompt(prompt string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.editor.SetPrompt(prompt)
	_, _ = t.editor.Write(nil)
	select {
	case t.keys.repaint <- struct{}{}:
	default:
	}
}

func (t *terminalScreen) logAt(string) {}

func (t *terminalScreen) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.editor.SetBracketedPasteMode(false)
	_ = term.Restore(int(t.in.Fd()), t.cooked)
}
