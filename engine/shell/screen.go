package shell

import (
	"bytes"
	"context"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A display shows what happens in a session.
type display interface {
	// Write shows a command's output.
	io.Writer
	// say shows a line of the session's own.
	say(line string)
}

// A screen is the far end of a conversation: a pipe or a terminal.
type screen interface {
	display
	// listen passes on what is sent or typed, until ctx ends.
	listen(ctx context.Context, inputs chan<- input)
	// hidePrompt is called when input has been taken.
	hidePrompt()
	// reply ends a reply with a status line and a prompt. Either may be empty.
	reply(status, prompt string)
	// logAt names the file that has whatever a reply leaves out.
	logAt(path string)
	close()
}

// An input is some text, or else one of two keys.
type input struct {
	text      string
	interrupt bool
	end       bool
}

func offer(ctx context.Context, inputs chan<- input, in input) bool {
	select {
	case inputs <- in:
		return true
	case <-ctx.Done():
		return false
	}
}

// A pipeScreen prints nothing but whole replies.
type pipeScreen struct {
	in  io.Reader
	out io.Writer

	mu       sync.Mutex
	held     reply
	log      string
	prompted bool // the last write ended in a prompt
}

func (p *pipeScreen) listen(ctx context.Context, inputs chan<- input) {
	buffer := make([]byte, 64<<10)
	from := p.in
	for isFirst := true; ; isFirst = false {
		n, err := from.Read(buffer)
		text := buffer[:n]
		// Windows PowerShell saves a script as UTF-16. The decoder is kept from
		// other input, since it would wait for a third byte.
		if isFirst && (bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})) {
			from = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(text)), from), unicode.BOMOverride(transform.Nop))
			continue
		}
		if n > 0 && !offer(ctx, inputs, input{text: string(text)}) {
			return
		}
		if err != nil {
			offer(ctx, inputs, input{end: true})
			return
		}
	}
}

func (p *pipeScreen) Write(output []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held.write(output)
	return len(output), nil
}

func (p *pipeScreen) say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held.say(line)
}

func (p *pipeScreen) hidePrompt() {}

func (p *pipeScreen) reply(status, prompt string) {
	p.mu.Lock()
	text := p.held.take(status, p.log)
	p.mu.Unlock()
	if len(text)+len(prompt) == 0 {
		return
	}
	if p.prompted && prompt == "" { // a script's output starts on a line of its own
		text = append([]byte{'\n'}, text...)
	}
	p.prompted = prompt != ""
	_, _ = p.out.Write(append(text, prompt...))
}

func (p *pipeScreen) logAt(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = notePrefix + "output was left out. Full log: " + path
}

func (p *pipeScreen) close() {}
