package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/room"
)

// An askPrinter prints answers as they grow, one after the other.
type askPrinter struct {
	*app
	leave   context.CancelFunc
	waiting *progress // until there is something to print

	began             bool
	current           int // the answers before it are printed whole
	headed            bool
	thinking, content stream
	said              string // the last reason for a wait

	unread bool  // standard output has lost its reader
	failed error // or cannot be written
}

// A stream is a text that is printed bit by bit.
type stream struct {
	printed string
	open    bool // its last line has no end yet
}

// Sending implements ops.Asker. Until now, Ctrl-C has ended the process, even in a read of a terminal.
func (p *askPrinter) Sending(ctx context.Context) context.Context {
	ctx, p.leave = proc.Stopping(ctx)
	return ctx
}

// Show implements ops.Asker.
func (p *askPrinter) Show(inquiry room.Inquiry) {
	if !p.began {
		p.noteAttached(inquiry.Attachments)
		for _, note := range inquiry.Notes {
			p.note("%s", note)
		}
		p.began, p.waiting = true, p.progress("Waiting for the answer. Ctrl-C stops it.")
	}
	if !p.json {
		p.print(inquiry.Answers, false)
	}
	if p.unread = proc.ReaderGone(p.out); p.unread || p.failed != nil {
		p.leave()
	}
}

func (p *askPrinter) finish(inquiry room.Inquiry) { p.print(inquiry.Answers, true) }

func (p *askPrinter) end() {
	if p.quiet(); p.leave != nil {
		p.leave()
	}
}

func (p *askPrinter) quiet() {
	if p.waiting != nil {
		p.waiting.end()
		p.waiting = nil
	}
}

// print goes as far as the first answer that is not whole, or if it is the last time, to the end.
func (p *askPrinter) print(answers []room.Response, last bool) {
	for ; p.current < len(answers) && !p.unread; p.current++ {
		answer := answers[p.current]
		if len(answers) > 1 && !p.headed {
			p.write(p.out, fmt.Sprintf("%s== %s ==\n", strings.Repeat("\n", min(p.current, 1)), answer.Model))
			p.headed = true
		}
		if answer.Waiting != "" && answer.Waiting != p.said {
			p.said = answer.Waiting
			p.remark(answer.Waiting)
		}
		if p.content.printed == "" { // later thinking would break into the answer's line
			p.grow(&p.thinking, p.errOut, answer.Thinking)
		}
		if strings.TrimSpace(answer.Content) != "" && (last || !answer.State.Busy() || !isFile(p.out)) {
			p.close(&p.thinking, p.errOut)
			p.grow(&p.content, p.out, answer.Content)
		}
		if answer.State.Busy() && !last {
			return
		}
		p.close(&p.thinking, p.errOut)
		p.close(&p.content, p.out)
		p.sumUp(answer, len(answers))
		p.headed, p.thinking, p.content, p.said = false, stream{}, stream{}, ""
	}
}

// isFile is for output that nobody watches grow, and that so can wait for the text that stands.
func isFile(out *os.File) bool {
	info, err := out.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (p *askPrinter) sumUp(answer room.Response, of int) {
	switch {
	case answer.Error != "" && of > 1:
		p.write(p.out, fmt.Sprintf("(%s)\n", answer.ErrorCode))
	case answer.State.Busy() && of > 1:
		p.write(p.out, "(still answering)\n")
	case answer.Error == "" && answer.Note != "":
		p.remark(answer.Note)
	}
	if figures := answer.Figures(); figures != "" && isTerminal(p.errOut) {
		p.remark(figures)
	}
}

// grow prints what is new of a text. White space at its end waits for more, since the whole answer may lack it.
func (p *askPrinter) grow(s *stream, to *os.File, text string) {
	text = strings.TrimRightFunc(strings.TrimLeft(text, "\r\n"), unicode.IsSpace)
	if s.printed != "" {
		text = strings.TrimSpace(text)
	}
	if strings.HasPrefix(s.printed, text) { // as when a turn that was cut off begins again
		return
	}
	if over := overlap(s.printed, text); over != "" {
		s.printed = over
		p.remark("The text up to </think> was thinking, and no part of the answer.")
	}
	news, same := strings.CutPrefix(text, s.printed)
	if !same {
		p.close(s, to)
		p.remark("The model began again, or had only been thinking. What follows replaces the text above.")
	}
	p.write(to, news)
	s.printed, s.open = strings.TrimSpace(text), true
}

// overlap is what was printed of an answer that turns out to follow its thinking. Some models
// close their thinking without having opened it, so that it first passes for the answer.
func overlap(printed, answer string) string {
	_, after, _ := strings.Cut(printed, "</think>")
	if after = strings.TrimSpace(after); strings.HasPrefix(answer, printed) || !strings.HasPrefix(answer, after) {
		return ""
	}
	return after
}

func (p *askPrinter) close(s *stream, to *os.File) {
	if s.open {
		p.write(to, "\n")
		s.open = false
	}
}

func (p *askPrinter) remark(text string) {
	p.close(&p.thinking, p.errOut)
	if p.content.open && isTerminal(p.out) {
		p.write(p.errOut, "\n")
	}
	p.write(p.errOut, text+"\n")
}

// write dims all that is no answer, where both share a screen.
func (p *askPrinter) write(to *os.File, text string) {
	p.quiet()
	if to == p.out {
		text = p.prose(text)
	} else if text = plain.Tabbed(text); isTerminal(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb" {
		text = "\x1b[2m" + text + "\x1b[m"
	}
	if _, err := to.WriteString(text); err != nil && to == p.out {
		p.unread, p.failed = proc.ReaderGone(to), fmt.Errorf("printing the answer: %w", err)
	}
}
