package terminal

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/agent"
)

// A typedLine is what the keys alone say of the program's input line.
type typedLine struct {
	length              int
	inPaste             bool
	editedAt, enteredAt time.Time
	// entered is the latest prompt, until someone types. isBack is set while it is on the line, where the agent put it back or left it.
	entered string
	isBack  bool
}

// key gives the program a viewer's keys, or with no viewer a sent one.
func (r *runner) key(keys []byte, from *client) { _ = r.keyIf(keys, from, nil) }

func (r *runner) keyIf(keys []byte, from *client, allowed func() error) error {
	typing := isTyping(keys)
	r.track.Lock()
	if allowed != nil {
		if err := allowed(); err != nil {
			r.track.Unlock()
			return err
		}
	}
	r.mu.Lock()
	p, takeKeys := r.pty, r.takeKeys
	if from != nil {
		from.noteFocus(keys, typing)
	}
	if typing {
		if r.noteTyping(); from != nil {
			r.follow(from)
		}
	}
	r.mu.Unlock()
	if typing && takeKeys == nil {
		r.track.note(pressed(keys), from == nil)
	}
	r.track.Unlock()
	if r.isAgent() {
		wake(r.stirred)
	}
	if takeKeys != nil && takeKeys(keys) {
		return nil
	}
	if r.send(keys); p != nil && isControl(keys, 'z') {
		time.AfterFunc(wakeDelay, p.wake)
	}
	return nil
}

// What pressed gives for keys that are no character.
const (
	arrowKey rune = -1 - iota
	otherKey
	pasteBegins
	pasteEnds
)

func (t *tracked) note(keys []rune, sent bool) {
	now, l := time.Now(), &t.line
	if sent {
		t.sentAt = now
	}
	t.markSeen()
	for _, key := range keys {
		if t.tracker != nil && t.tracker.State == agent.NeedsYou {
			if key != arrowKey {
				t.tracker.Answered(now, !l.inPaste && (key == '\r' || key == ansi.ESC || len(keys) == 1 && unicode.IsDigit(key)))
			}
			continue
		}
		if !sent || key != ansi.ESC && key != 'c'&0x1f {
			l.entered, l.isBack = "", false
		}
		if !sent || key >= ' ' {
			l.editedAt = now
		}
		switch {
		case key == pasteBegins || key == pasteEnds:
			l.inPaste = key == pasteBegins
		case l.inPaste || key >= ' ' && key != ansi.DEL:
			l.length++
		case key == ansi.DEL || key == '\b':
			l.length = max(l.length-1, 0)
		case key == '\r' || key == '\n':
			if t.tracker != nil && l.length > 0 {
				t.tracker.Entered(now)
			}
			*l = typedLine{editedAt: l.editedAt, enteredAt: now}
		case key == 'c'&0x1f || key == 'u'&0x1f:
			l.length = 0
		}
	}
}

// pressed is the characters in a terminal's input, in any of the ways that a program can ask for them to be spelled.
func pressed(input []byte) (keys []rune) {
	for len(input) > 0 {
		key, size := utf8.DecodeRune(input)
		if end := bytes.IndexFunc(input[min(2, len(input)):], func(r rune) bool { return r >= '@' }); key == ansi.ESC && end >= 0 && (input[1] == '[' || input[1] == 'O') {
			if size = end + 3; !isTyping(input[:size]) {
				input = input[size:]
				continue
			}
			key = sequenceKey(string(input[:size]))
		}
		keys, input = append(keys, key), input[size:]
	}
	return keys
}

func sequenceKey(sequence string) rune {
	fields := append(strings.Split(sequence[2:len(sequence)-1], ";"), "", "")
	at := func(i int) rune {
		text, _, _ := strings.Cut(fields[i], ":")
		n, _ := strconv.ParseInt(text, 10, 32) // a missing one is 0
		return rune(n)
	}
	modified := func(key rune) rune {
		const shift, control = 1, 4
		switch modifiers := max(at(1)-1, 0); {
		case unicode.Is(unicode.Co, key): // kitty's numbers for keys such as Shift
			return arrowKey
		case key == '\r' && modifiers&shift != 0: // a new line within the prompt
			return ' '
		case modifiers&control != 0:
			return key & 0x1f
		}
		return key
	}
	switch final := sequence[len(sequence)-1]; {
	case sequence == pasteStart:
		return pasteBegins
	case sequence == pasteEnd:
		return pasteEnds
	case final == 'u':
		return modified(at(0))
	case final == '~' && at(0) == 27:
		return modified(at(2))
	case final == '_' && at(2) != 0:
		return at(2)
	case final == '_' || final >= 'A' && final <= 'D':
		return arrowKey
	}
	return otherKey
}
