package sessions

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"multichat/engine/agent"
)

// readingTime is how long a question shows before a key may answer it. A key that
// comes sooner was meant for something else, and starts that time again.
const readingTime = 500 * time.Millisecond

// A keyName is a key as ops.Tell takes it.
type keyName string

func (k keyName) isArrow() bool { return k == "up" || k == "down" || k == "left" || k == "right" }
func (k keyName) isText() bool  { return k == "backspace" || utf8.RuneCountInString(string(k)) == 1 }

// An answer decides which of the user's keys may go to a question. It does no I/O.
//
// Each key but an arrow gives the question a new ID, and may have been the whole answer. So the
// keys behind it wait, and go on only if the question shows it as typed text. Otherwise they are dropped.
type answer struct {
	id       agent.QuestionID // empty while there is no question
	question string
	readyAt  time.Time
	held     []keyName
	sending  bool
	spent    agent.QuestionID // the ID that the last keys have used up

	blank   string // the question before anything was typed in it
	typed   []rune
	pending bool // the question has yet to show typed
	typing  bool // it has shown it, so it takes text

	moved   bool      // an arrow has chosen, so Enter is meant
	enterAt time.Time // of an Enter that asks for a second
	dropped int
}

// see takes the question as it is about to be drawn.
func (a *answer) see(id agent.QuestionID, question string, now time.Time) {
	switch {
	case id != "" && id != a.spent && a.pending && a.echoedIn(question):
		a.pending, a.typing, a.readyAt = false, true, now
	case id != a.id:
		a.moved, a.enterAt = false, time.Time{}
		if a.readyAt = now.Add(readingTime); !a.pending {
			a.startOver()
		}
	case a.pending && !a.sending && !now.Before(a.readyAt) && id != "" && id != a.spent:
		a.startOver()
	}
	a.id, a.question = id, question
}

func (a *answer) startOver() {
	a.dropped += len(a.held)
	a.held, a.typed, a.pending, a.typing = nil, nil, false, false
}

// pause is for a question that has been out of sight.
func (a *answer) pause(now time.Time) {
	a.startOver()
	a.readyAt = now.Add(readingTime)
}

func (a *answer) ready(now time.Time) bool {
	return a.id != "" && (a.typing || a.id != a.spent && !a.pending && !now.Before(a.readyAt))
}

func (a *answer) press(key keyName, now time.Time) {
	switch {
	case a.pending:
		if a.held = append(a.held, key); now.Before(a.readyAt) {
			a.readyAt = now.Add(readingTime)
		}
	case !a.ready(now):
		a.dropped++
		a.readyAt = now.Add(readingTime)
	case key == "enter" && !a.moved && len(a.held) == 0 && !a.typing && (a.enterAt.IsZero() || now.Sub(a.enterAt) < readingTime/2):
		a.dropped, a.enterAt = 0, now
	default:
		a.dropped, a.enterAt, a.moved, a.held = 0, time.Time{}, a.moved || key.isArrow(), append(a.held, key)
	}
}

// take gives the keys to send now, with a.id. The caller reports back with sent.
func (a *answer) take() []keyName {
	if len(a.held) == 0 || a.sending || a.pending || a.id == a.spent {
		return nil
	}
	count := 1
	if a.typing {
		count = slices.IndexFunc(a.held, func(k keyName) bool { return !k.isText() })
		if count < 0 {
			count = len(a.held)
		}
		count = max(count, 1)
	}
	keys := slices.Clone(a.held[:count])
	a.held, a.sending = a.held[count:], true
	switch {
	case keys[0].isArrow():
		return keys
	case keys[0].isText():
		a.expectEcho(keys)
	default:
		a.startOver()
	}
	a.spent = a.id
	return keys
}

func (a *answer) expectEcho(keys []keyName) {
	if a.pending = true; !a.typing {
		a.blank, a.typed = a.question, nil
	}
	for _, key := range keys {
		if key == "backspace" {
			a.typed = a.typed[:max(len(a.typed)-1, 0)]
		} else {
			a.typed = append(a.typed, []rune(string(key))...)
		}
	}
}

func (a *answer) sent(refused bool, now time.Time) {
	if a.sending = false; refused {
		a.spent, a.moved = "", false
		a.pause(now)
	}
}

// echoedIn reports whether a question is the blank one with the typed text: at its end, or in the chosen line.
func (a *answer) echoedIn(question string) bool {
	typed := squeeze(string(a.typed))
	if typed == "" && !a.typing {
		return false
	}
	if squeeze(question) == squeeze(a.blank)+typed {
		return true
	}
	before, now := strings.Split(a.blank, "\n"), strings.Split(question, "\n")
	chosen := slices.IndexFunc(before, func(line string) bool { return strings.IndexAny(squeeze(line), "❯›>●➜▶") == 0 })
	if chosen < 0 || len(now) <= chosen || !slices.Equal(before[:chosen], now[:chosen]) || now[chosen] == before[chosen] && typed != "" {
		return false
	}
	// The text may have taken the place of a hint, so the choice's number is all that must be the same.
	number, _, _ := strings.Cut(squeeze(before[chosen]), ".")
	return strings.HasPrefix(squeeze(now[chosen]), number) && strings.HasSuffix(squeeze(now[chosen]), typed) && len(now) == len(before)
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }
