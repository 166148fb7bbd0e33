package room

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// compile gives what the model was sent after the compile prompt, on one line, and the notes.
func (b *bench) compile(prompts int) (input string, notes []string) {
	b.t.Helper()
	b.script(func(_ context.Context, r Request) (Reply, error) { return says("re: " + last(r).Content) })
	result, err := b.Compile(b.ctx, "r", CompilePlan{Prompts: &prompts}, 0)
	ok(b.t, err)
	return strings.Join(strings.Fields(strings.TrimPrefix(last(b.lastRequest()).Content, DefaultCompilePrompt)), " "), result.Notes
}

func TestACompileTakesTheLatestPromptAndNamesWhoIsMissing(t *testing.T) {
	b := newBench(t, 4)
	for _, chat := range []string{"2", "3", "4"} {
		b.editChat(chat, ChatChange{Developer: &chat})
	}
	b.broadcast("go on")
	b.script(func(ctx context.Context, r Request) (Reply, error) {
		switch r.Developer {
		case "":
			return says("new")
		case "2":
			return says(" ")
		}
		return failing(ctx, r)
	})
	b.broadcast("go on")
	b.stop("3")
	_, err := b.Compile(b.ctx, "r", CompilePlan{}, 0)
	refused(t, err, CodeNotSettled)
	b.editChat("4", ChatChange{Active: new(false)})
	input, notes := b.compile(1)
	equal(t, input, "Prompt: go on ## Chat 1 Answer: new")
	equal(t, notes, []string{"Left out: Chat 2 (empty answer), Chat 3 (stopped), Chat 4 (inactive)."})
	input, _ = b.compile(2)
	equal(t, input, "Prompt: go on ## Chat 1 Answer: re: go on ## Chat 2 Answer: re: go on ## Chat 3 Answer: re: go on Prompt: go on ## Chat 1 Answer: new")
	_, err = b.Compile(b.ctx, "r", CompilePlan{Prompts: new(0)}, 0)
	refused(t, err, codeRange)
}

func TestACompileJoinsOneQuestionPutToChatsInTurn(t *testing.T) {
	b := newBench(t, 2)
	b.counting()
	b.ask("2", "q")
	b.ask("1", "q")
	b.regenerate("2")
	b.script(failing)
	b.ask("1", "lost")
	b.stop("")
	input, notes := b.compile(1)
	equal(t, input, "Prompt: q ## Chat 1 Answer: a2 ## Chat 2 Answer: a3")
	equal(t, notes, []string{`The latest prompt, "lost", has no answer, so an earlier one was compiled.`})
}

func TestACompileHasAttachmentsAndWhatChatsAskedEachOther(t *testing.T) {
	b := newBench(t, 2)
	b.script(func(_ context.Context, r Request) (Reply, error) {
		if strings.HasPrefix(last(r).Content, "review") {
			return calls(ToolSend, `{"targets":["Chat 2"],"prompt":"help"}`)
		}
		return says("fine")
	})
	file, err := ReadFile("a.diff", strings.NewReader("+line"))
	ok(t, err)
	_, err = b.Send(b.ctx, "r", "1", "review", file)
	ok(t, err)
	b.settle()
	input, _ := b.compile(1)
	equal(t, input, "Prompt: review Attached: a.diff (text, 5 B) +line ## Chat 1 Answer: fine Prompt from Chat 1: help ## Chat 2 Answer: fine")
}

func TestACompileKeepsToItsBudgetWithEveryHeadAndTail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		budget := rapid.IntRange(minCompileBudget, 9000).Draw(t, "budget")
		chats := make([]Chat, rapid.IntRange(1, MaxChats).Draw(t, "chats"))
		exchanges, whole := make([]Exchange, rapid.IntRange(1, 3).Draw(t, "prompts")), 0
		text := func(latest bool) string {
			size := rapid.IntRange(0, 3000).Draw(t, "size")
			if whole += size + 2; !latest {
				return strings.Repeat("é", size+2)
			}
			return "<" + strings.Repeat("é", size) + ">"
		}
		for n := range exchanges {
			e, latest := &exchanges[n], n == len(exchanges)-1
			e.Prompt.Content = text(latest)
			for i := range chats {
				chats[i].ID = ChatID(rune('a' + i))
				e.Answers = append(e.Answers, Answer{Chat: chats[i].ID, Messages: []Message{{Role: RoleAssistant, Content: text(latest)}}})
			}
		}
		input, notes := compose(exchanges, chats, budget)
		heads, tails := strings.Count(input, "<"), strings.Count(input, ">")
		if size := heads + tails + strings.Count(input, "é") + 5*strings.Count(input, "[…]"); size > budget || !utf8.ValidString(input) {
			t.Fatalf("%d characters for a budget of %d", size, budget)
		}
		if heads != len(chats)+1 || tails != heads || (len(notes) > 0) != (whole > budget) {
			t.Fatalf("%d heads, %d tails, and for %d characters the notes %q", heads, tails, whole, notes)
		}
	})
}

func TestTurnsOfAnEarlierReleaseAreTiedToTheirPrompts(t *testing.T) {
	b := newBench(t, 2)
	view := b.settle()
	for i, chat := range view.Chats {
		for n, from := range []string{"", "Chat 1"}[:i+1] {
			turn := []Message{{Role: RoleUser, Content: "q" + from, From: from, Time: time.UnixMicro(5000)}, {Role: RoleAssistant, Content: chat.Name}}
			ok(t, transcriptIn(b.dir(view.ID), chat.ID).add(entry{mark: mark{Done: serial(10 + n), Count: 2 + 2*n}, Origin: 10, Messages: turn}))
		}
	}
	prompts := b.settle().ByPrompt().Prompts
	equal(t, []int{len(prompts), len(prompts[0].Answers), len(prompts[1].Answers)}, []int{2, 2, 1})
	equal(t, marked(b.regenerate("").Chats[0].Messages), "[q] [Chat 1] q re: q")
}

func TestFigures(t *testing.T) {
	for want, m := range map[string]Message{
		"":                                   {},
		"2.0s · 5.0 tokens/s · 3 in, 10 out": {Seconds: 2, Usage: Usage{3, 10, 0}},
		"2.0s · first word 2.0s · 50 tokens/s · 0 in, 100 out · <$0.0001":   {Seconds: 2, FirstWord: 1.99, Usage: Usage{0, 100, 1e-6}},
		"3.0s · first word 1.0s · 50 tokens/s · 1.2k in, 100 out · $0.0123": {Seconds: 3, FirstWord: 1, Usage: Usage{1234, 100, 0.0123}},
	} {
		equal(t, m.Figures(), want)
	}
}
