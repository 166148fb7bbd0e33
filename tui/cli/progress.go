package cli

import (
	"fmt"
	"sync"
	"time"
)

// A progress is one line on a terminal that says what is taking so long. Quick
// work never shows it.
type progress struct {
	mu    sync.Mutex
	text  string
	ended chan struct{}
	drawn sync.WaitGroup
}

func (a *app) progress(text string) *progress {
	p := &progress{text: text, ended: make(chan struct{})}
	if !isTerminal(a.errOut) {
		return p
	}
	p.drawn.Go(func() {
		for width := 0; ; {
			select {
			case <-time.After(300 * time.Millisecond):
				p.mu.Lock()
				width = max(width, len(p.text))
				fmt.Fprintf(a.errOut, "\r%-*s", width, p.text)
				p.mu.Unlock()
			case <-p.ended:
				if width > 0 {
					fmt.Fprintf(a.errOut, "\r%*s\r", width, "")
				}
				return
			}
		}
	})
	return p
}

func (p *progress) set(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = fmt.Sprintf(format, args...)
}

func (p *progress) end() {
	close(p.ended)
	p.drawn.Wait()
}

// steps shows each text as a progress, until it is given an empty one.
func (a *app) steps() func(string) {
	var shown *progress
	return func(text string) {
		switch {
		case shown == nil && text != "":
			shown = a.progress(text)
		case text != "":
			shown.set("%s", text)
		case shown != nil:
			shown.end()
			shown = nil
		}
	}
}
