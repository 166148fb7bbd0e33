package llm

import (
	"strings"

	"multichat/engine/room"
)

const spaces = " \t\r\n"

// An untagger parts the thinking that a model writes in tags, at the start of its
// answer, from the text. It holds back only what may be the start of a tag.
type untagger struct {
	stage   stage
	closing string
	held    string
	tagged  strings.Builder // all before the text, as it came
}

type stage int

const (
	atStart stage = iota
	afterOpening
	inThinking
	afterClosing
	inText
)

func (u *untagger) next(text string) (delta room.Delta) {
	text, u.held = u.held+text, ""
	if u.stage == atStart {
		text = u.open(text)
	}
	if u.stage == afterOpening {
		text = u.skipSpaces(text, inThinking)
	}
	if u.stage == inThinking {
		var closed bool
		if delta.Thinking, text, closed = strings.Cut(text, u.closing); closed {
			u.tagged.WriteString(delta.Thinking + u.closing)
			u.stage = afterClosing
		} else {
			if i := strings.LastIndexByte(delta.Thinking, '<'); i >= 0 && strings.HasPrefix(u.closing, delta.Thinking[i:]) {
				delta.Thinking, u.held = delta.Thinking[:i], delta.Thinking[i:]
			}
			u.tagged.WriteString(delta.Thinking)
		}
	}
	if u.stage == afterClosing {
		text = u.skipSpaces(text, inText)
	}
	delta.Content = text
	return delta
}

// open gives what follows an opening tag, or all of an answer that has none.
func (u *untagger) open(text string) string {
	const mostSpaces = 64
	bare := strings.TrimLeft(text, spaces)
	if len(text)-len(bare) <= mostSpaces {
		for _, tag := range []string{"<think>", "<thought>"} {
			if rest, found := strings.CutPrefix(bare, tag); found {
				u.tagged.WriteString(text[:len(text)-len(rest)])
				u.stage, u.closing = afterOpening, "</"+tag[1:]
				return rest
			}
			if strings.HasPrefix(tag, bare) {
				u.held = text
				return ""
			}
		}
	}
	u.stage = inText
	return text
}

func (u *untagger) skipSpaces(text string, then stage) string {
	bare := strings.TrimLeft(text, spaces)
	if u.tagged.WriteString(text[:len(text)-len(bare)]); bare != "" {
		u.stage = then
	}
	return bare
}

// rest is what was held back when the answer ended.
func (u *untagger) rest() room.Delta {
	held := u.held
	if u.held = ""; u.stage == inThinking {
		return room.Delta{Thinking: held}
	}
	return room.Delta{Content: held}
}

// partAtClosingTag is for a template that writes the opening tag itself. So that an
// answer about such tags stays whole, it wants one tag, on a line of its own and outside
// code, in a conversation that has never spoken of them.
func partAtClosingTag(reply room.Reply, request room.Request) room.Reply {
	const word = "think>"
	thinking, text, found := strings.Cut(reply.Content, "\n</think>\n")
	if !found || reply.Thinking != "" || strings.Count(reply.Content, word) > 1 || strings.Count(thinking, "```")%2 == 1 || strings.Contains(request.System+request.Developer, word) {
		return reply
	}
	for _, message := range request.Messages {
		if strings.Contains(message.Content, word) {
			return reply
		}
	}
	reply.Thinking, reply.Content = strings.Trim(thinking, spaces), strings.TrimLeft(text, "\r\n")
	return reply
}
