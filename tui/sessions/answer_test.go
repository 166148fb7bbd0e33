package sessions

import (
	"strings"
	"testing"
	"time"

	"multichat/engine/agent"
)

const choices = "Run make?\n❯ 1. Yes\n2. No"

// An answerRun plays an answer against a clock, and keeps what was sent, as ID:KEY.
type answerRun struct {
	answer
	now  time.Time
	sent []string
}

func asked(text string) *answerRun {
	r := &answerRun{now: time.Unix(1e9, 0)}
	r.show("a", text, text)
	r.wait(readingTime)
	return r
}

func (r *answerRun) show(id agent.QuestionID, text, screen string) {
	r.see(question{id, text, screen}, r.now)
	for _, key := range r.take(r.now) {
		r.sent = append(r.sent, string(id)+":"+string(key))
	}
}

func (r *answerRun) wait(d time.Duration) {
	r.now = r.now.Add(d)
	r.show(r.id, r.text, r.screen)
}

func (r *answerRun) keys(names ...keyName) {
	for _, key := range names {
		r.press(key, r.now)
		r.wait(30 * time.Millisecond)
	}
}

// becomes is the status after the keys, and then their receipt.
func (r *answerRun) becomes(id agent.QuestionID, text, screen string) {
	r.show(id, text, screen)
	r.answer.sent(id, false, r.now)
	r.wait(0)
}

func TestWhichKeysReachAQuestion(t *testing.T) {
	for _, c := range []struct {
		name, question string
		play           func(*answerRun)
		want           string
		dropped        int
	}{
		{"a double press leaves the next question alone, though it reads the same", choices, func(r *answerRun) {
			r.keys("1", "1")
			r.becomes("b", choices, choices)
			r.wait(readingTime)
		}, "a:1", 1},
		{"the next question can be answered once it has been read", choices, func(r *answerRun) {
			r.keys("1")
			r.becomes("b", choices, choices)
			r.wait(readingTime)
			r.keys("2")
		}, "a:1 b:2", 0},
		{"typing that never pauses never gets through", choices, func(r *answerRun) {
			r.show("b", "Delete all? [y/N]", "")
			for range 40 {
				r.keys("y")
			}
		}, "", 40},
		{"one Enter, or a bounce, is no answer", choices, func(r *answerRun) { r.keys("enter", "enter", "enter") }, "", 0},
		{"a second Enter is", choices, func(r *answerRun) {
			r.keys("enter")
			r.wait(readingTime)
			r.keys("enter")
		}, "a:enter", 0},
		{"the first Enter does not count for the next question", choices, func(r *answerRun) {
			r.keys("enter")
			r.show("b", choices, choices)
			r.wait(readingTime)
			r.keys("enter")
		}, "", 0},
		{"Enter follows an arrow at once, and nothing follows Enter", choices, func(r *answerRun) {
			r.keys("down", "enter", "enter")
			r.becomes("a", choices, choices)
		}, "a:down a:enter", 1},
		{"a line is typed on while the question keeps its ID", "Name?", func(r *answerRun) {
			r.keys("b", "o", "b", "enter")
			r.becomes("a", "Name?", "Name? b")
			r.becomes("a", "Name?", "Name? bob")
		}, "a:b a:o a:b a:enter", 0},
		{"and under a new ID, if the screen shows it typed", "Port?", func(r *answerRun) {
			r.keys("8", "0")
			r.becomes("b", "Port?", "Port? 8")
		}, "a:8 b:0", 0},
		{"a choice takes text in place of its hint", "Which?\n❯ 3. Type something", func(r *answerRun) {
			r.keys("h", "i")
			r.becomes("b", "Which?\n❯ 3. h", "")
		}, "a:h b:i", 0},
		{"a question that one letter answers does not pass Enter on", "Delete a? [y/N]", func(r *answerRun) {
			r.keys("y", "enter")
			r.becomes("b", "Delete b? [y/N]", "Delete a? [y/N] y Delete b? [y/N]")
			r.wait(readingTime)
		}, "a:y", 1},
		{"a sentence typed at a list of choices picks none", choices, func(r *answerRun) {
			r.keys("u", "s", "e", "2", "enter")
			r.becomes("a", choices, choices)
			r.wait(readingTime)
		}, "a:u", 4},
		{"a refusal drops what waited", choices, func(r *answerRun) {
			r.keys("down", "enter")
			r.answer.sent("", true, r.now)
			r.wait(readingTime)
		}, "a:down", 1},
	} {
		r := asked(c.question)
		if c.play(r); strings.Join(r.sent, " ") != c.want || r.dropped != c.dropped {
			t.Errorf("%s: sent %q and dropped %d, want %q and %d", c.name, r.sent, r.dropped, c.want, c.dropped)
		}
	}
}
