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
func (k keyName) isFinal() bool { return k == "enter" || k == "esc" }

// A question is what the user has before them. Its ID is empty while nothing is asked.
type question struct {
	id           agent.QuestionID
	text, screen string
}

// An answer decides which of the user's keys may go to a question. It does no I/O.
//
// Any key but an arrow may be the whole answer, so the keys behind it wait. They go on if the
// question shows that key as typed text, or after a Tab keeps its ID. Otherwise they are dropped.
type answer struct {
	question
	readyAt time.Time
	held    []keyName
	dropped int

	sending bool
	spent   agent.QuestionID // that the last keys may have used up
	pending bool             // held waits for what became of them

	blank  string // the question's text before anything was typed in it
	typed  []rune
	typing bool // it has shown typed text, so it takes more

	moved   bool      // the user has chosen, so Enter is meant
	enterAt time.Time // of an Enter that asks for a second
}

// see takes the question as it is about to be drawn.
func (a *answer) see(q question, now time.Time) {
	isNew := q.id != a.id
	a.question = q
	switch renewed := q.id != "" && q.id != a.spent; {
	case renewed && a.pending && a.isEchoed():
		a.pending, a.typing, a.readyAt = false, true, now
	case isNew:
		a.moved, a.enterAt, a.readyAt = false, time.Time{}, now.Add(readingTime)
		if !a.pending {
			a.startOver()
		}
	case renewed && a.pending && !a.sending && !now.Before(a.readyAt):
		a.startOver()
	}
}

func (a *answer) startOver() {
	a.dropped += len(a.held)
	a.held, a.typed, a.pending, a.typing = nil, nil, false, false
}

// pause is for a question that the user must look at afresh.
func (a *answer) pause(now time.Time) {
	a.startOver()
	a.moved, a.enterAt, a.readyAt = false, time.Time{}, now.Add(readingTime)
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
		a.dropped, a.readyAt = a.dropped+1, now.Add(readingTime)
	default:
		a.dropped, a.held = 0, append(a.held, key)
	}
}

// take gives the keys to send now, with a.id. The caller reports back with sent.
func (a *answer) take(now time.Time) []keyName {
	if len(a.held) == 0 || a.sending || a.pending {
		return nil
	}
	// An Enter that follows no choice may be a habit, and a quick second one a bounce.
	if a.held[0] == "enter" && !a.moved && !a.typing && (a.enterAt.IsZero() || now.Sub(a.enterAt) < readingTime/2) {
		a.held, a.enterAt = nil, now
		return nil
	}
	count := 1
	for a.typing && count < len(a.held) && a.held[0].isText() && a.held[count].isText() {
		count++
	}
	keys := slices.Clone(a.held[:count])
	a.held, a.sending, a.enterAt = a.held[count:], true, time.Time{}
	switch first := keys[0]; {
	case first.isArrow():
		a.moved = true
		return keys
	case first.isFinal():
		a.startOver()
	case first.isText():
		a.expectEcho(keys)
	default:
		a.pending, a.typing, a.typed = true, false, nil
	}
	a.spent = a.id
	return keys
}

// sent takes the question's ID once the keys have had their effect.
func (a *answer) sent(after agent.QuestionID, refused bool, now time.Time) {
	switch a.sending = false; {
	case refused:
		a.spent = ""
		a.pause(now)
	case after != "" && after == a.spent:
		a.spent, a.pending, a.typing = "", false, a.typing || a.isEchoed()
		if !a.typing && len(a.typed) > 0 { // it takes no text, so a digit further on in the sentence would answer it
			a.pause(now)
		}
	}
}

func (a *answer) expectEcho(keys []keyName) {
	if a.pending = true; !a.typing {
		a.blank, a.typed = a.text, nil
	}
	for _, key := range keys {
		if key == "backspace" {
			a.typed = a.typed[:max(len(a.typed)-1, 0)]
		} else {
			a.typed = append(a.typed, []rune(string(key))...)
		}
	}
}

// isEchoed reports whether the question is the blank one with the typed text: after it, or in the chosen line.
func (a *answer) isEchoed() bool {
	typed := squeeze(string(a.typed))
	switch filled := squeeze(a.blank) + typed; {
	case typed == "" && !a.typing:
		return false
	case squeeze(a.text) == filled, a.text == a.blank && strings.HasSuffix(squeeze(a.screen), filled):
		return true
	}
	before, now := strings.Split(a.blank, "\n"), strings.Split(a.text, "\n")
	chosen := slices.IndexFunc(before, func(line string) bool { return strings.IndexAny(squeeze(line), "❯›>●➜▶") == 0 })
	if chosen < 0 || len(now) <= chosen || !slices.Equal(before[:chosen], now[:chosen]) || now[chosen] == before[chosen] {
		return false
	}
	// The text may have taken the place of a hint, so only the choice's number must be the same.
	number, _, _ := strings.Cut(squeeze(before[chosen]), ".")
	if !strings.HasPrefix(squeeze(now[chosen]), number) {
		return false
	}
	return strings.HasSuffix(squeeze(now[chosen]), typed) || a.typing && strings.Contains(squeeze(strings.Join(now[chosen:], "")), typed)
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }
