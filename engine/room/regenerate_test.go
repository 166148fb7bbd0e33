package room

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// counting answers "a1", "a2" and so on, each with a continuation of that name.
func (b *bench) counting() (script func(context.Context, Request) (Reply, error)) {
	var n atomic.Int32
	script = func(context.Context, Request) (Reply, error) {
		text := fmt.Sprint("a", n.Add(1))
		return Reply{Content: text, Finish: FinishStop, Continuation: text}, nil
	}
	b.script(script)
	return script
}

func failing(context.Context, Request) (Reply, error) { return Reply{}, errors.New("down") }

func (b *bench) regenerate(chat string) View {
	b.t.Helper()
	_, err := b.Regenerate(b.ctx, "r", chat)
	ok(b.t, err)
	return b.settle()
}

func (b *bench) editPrompt(chat, text string) View {
	b.t.Helper()
	_, err := b.EditPrompt(b.ctx, "r", chat, text, 0)
	ok(b.t, err)
	return b.settle()
}

func (b *bench) broadcast(text string, files ...File) View {
	b.t.Helper()
	_, err := b.Broadcast(b.ctx, "r", text, files...)
	ok(b.t, err)
	return b.settle()
}

func (b *bench) stop(chat string) {
	b.t.Helper()
	_, err := b.Stop(b.ctx, "r", chat)
	ok(b.t, err)
}

// marked is the texts, with those that were replaced in brackets.
func marked(messages []Message) string {
	texts := contents(messages)
	for i, m := range messages {
		if m.Replaced {
			texts[i] = "[" + texts[i] + "]"
		}
	}
	return strings.Join(texts, " ")
}

func TestAReplacedTurnIsKeptForTheReaderAndFromTheModel(t *testing.T) {
	b := newBench(t, 1)
	b.counting()
	_, err := b.Regenerate(b.ctx, "r", "")
	refused(t, err, "NO_PROMPT")
	b.ask("1", "one")
	b.ask("1", "two")
	b.regenerate("1")
	b.regenerate("")
	equal(t, []string{marked(b.lastRequest().Messages), b.lastRequest().Continuation}, []string{"one a1 two", ""})
	b.editPrompt("", "too")
	equal(t, marked(b.lastRequest().Messages), "one a1 too")
	whole := b.ask("1", "three").Chats[0].Messages
	equal(t, []string{marked(b.lastRequest().Messages), b.lastRequest().Continuation}, []string{"one a1 too a5 three", "a5"})
	equal(t, marked(whole), "one a1 [two] [a2] [two] [a3] [two] [a4] too a5 three a6")
	equal(t, []bool{whole[2].PromptID == whole[7].PromptID, whole[7].PromptID < whole[8].PromptID}, []bool{true, true})

	var paged []Message
	for before := ""; len(paged) == 0 || before != ""; {
		page, err := b.Messages(b.ctx, "r", "1", before, 3)
		ok(t, err)
		paged, before = append(page.Messages, paged...), page.Before
	}
	equal(t, marked(paged), marked(whole))
	seen, err := Caller{store: b.Store, room: b.settle().ID, chat: b.settle().Chats[0].ID}.InspectChat(b.ctx, "Chat 1", "two", 20)
	ok(t, err)
	equal(t, seen.Messages, []Excerpt{})
}

func TestARegenerateThatGivesNoAnswerCostsNothing(t *testing.T) {
	b := newBench(t, 1)
	counting := b.counting()
	b.ask("1", "one")
	b.script(failing)
	equal(t, b.regenerate("1").State, Blocked)
	b.stop("")
	b.script(func(context.Context, Request) (Reply, error) {
		return Reply{Finish: FinishStop, Continuation: "empty"}, nil
	})
	b.editPrompt("1", "uno")
	b.script(counting)
	view := b.ask("1", "two")
	equal(t, []string{marked(b.lastRequest().Messages), b.lastRequest().Continuation}, []string{"one a1 two", "a1"})
	equal(t, marked(view.Chats[0].Messages), "one a1 uno  two a2")
}

func TestAnEditTakesThePlaceOfAFailedOrStoppedPrompt(t *testing.T) {
	b := newBench(t, 2)
	b.editChat("2", ChatChange{Developer: new("picky")})
	b.script(func(ctx context.Context, r Request) (Reply, error) {
		if r.Developer != "" && strings.HasPrefix(last(r).Content, "bad") {
			return failing(ctx, r)
		}
		return says("re:" + last(r).Content)
	})
	b.broadcast("one")
	b.broadcast("bad")
	equal(t, b.editPrompt("", "bad2").Chats[1].Queue, 1)
	view := b.editPrompt("", "good")
	equal(t, marked(view.Chats[0].Messages), "one re:one [bad] [re:bad] [bad2] [re:bad2] good re:good")
	equal(t, marked(view.Chats[1].Messages), "one re:one [bad] [] [bad2] [] good re:good")
	equal(t, []any{view.State, view.Chats[1].MessageCount}, []any{Settled, 8})

	b.ask("2", "bad3")
	b.stop("2")
	b.editPrompt("", "fine")
	equal(t, marked(b.lastRequest().Messages), "one re:one good re:good fine")
	equal(t, b.settle().Chats[0].MessageCount, 8)
}

func TestAReplacementKeepsItsSenderAndAttachments(t *testing.T) {
	b := newBench(t, 2)
	file, err := ReadFile("notes.txt", strings.NewReader("the notes"))
	ok(t, err)
	b.script(func(_ context.Context, r Request) (Reply, error) {
		if last(r).Content == "pass it on" {
			return calls(ToolSend, `{"targets":["Chat 2"],"prompt":"passed"}`)
		}
		return says("fine")
	})
	b.broadcast("read", file)
	b.editPrompt("1", "")
	equal(t, last(b.lastRequest()).Content, "notes.txt:\n```\nthe notes\n```")
	b.ask("1", "pass it on")
	messages := b.editPrompt("2", "reworded").Chats[1].Messages
	equal(t, []string{messages[4].Content, messages[4].From}, []string{"reworded", "Chat 1"})
	_, err = b.EditPrompt(b.ctx, "r", "2", " ", 0)
	refused(t, err, "PROMPT_EMPTY")
	_, err = b.EditPrompt(b.ctx, "r", "2", "late", messages[2].PromptID)
	refused(t, err, "PROMPT_CHANGED")
}

func TestABusyOrArchivedChatKeepsItsTurn(t *testing.T) {
	b := newBench(t, 1)
	b.script(func(ctx context.Context, _ Request) (Reply, error) { <-ctx.Done(); return Reply{}, ctx.Err() })
	_, err := b.Send(b.ctx, "r", "1", "slow")
	ok(t, err)
	_, err = b.Regenerate(b.ctx, "r", "1")
	refused(t, err, "CHAT_BUSY")
	b.stop("")
	_, err = b.Archive(b.ctx, "r")
	ok(t, err)
	_, err = b.Regenerate(b.ctx, "r", "1")
	refused(t, err, "ROOM_ARCHIVED")
}

func TestAWaitTiesEachAnswerToItsPrompt(t *testing.T) {
	b := newBench(t, 2)
	b.broadcast("old")
	b.script(failing)
	b.ask("2", "new")
	b.stop("")
	view, err := b.Wait(b.ctx, "r", time.Minute, nil)
	ok(t, err)
	equal(t, []any{marked(view.Chats[0].Messages), view.Chats[0].Earlier}, []any{"old re: old", true})
	equal(t, []any{marked(view.Chats[1].Messages), view.Chats[1].Stopped}, []any{"", true})
}

func TestAnEchoReachesNoReader(t *testing.T) {
	b := newBench(t, 1)
	var live View
	b.script(func(ctx context.Context, r Request) (Reply, error) {
		if last(r).Role == RoleUser {
			return Reply{ToolCalls: []ToolCall{{Name: ToolList, Arguments: "{}", Echo: "sealed"}}, Echo: "sealed", Finish: FinishToolCalls}, nil
		}
		for began := time.Now(); (live.Chats == nil || len(live.Chats[0].Live.Messages) < 2) && pause(ctx, began) == nil; {
			live, _ = b.Show(ctx, "r", 0)
		}
		return Reply{Content: "done", Echo: "sealed", Finish: FinishStop}, nil
	})
	receipt, err := b.Broadcast(b.ctx, "r", "q")
	ok(t, err)
	answers, err := b.Answers(b.ctx, receipt, 0, nil)
	ok(t, err)
	waited, _ := b.Wait(b.ctx, "r", 0, nil)
	page, _ := b.Messages(b.ctx, "r", "1", "", All)
	for i, result := range []any{live, answers, waited, page, b.settle().ByPrompt()} {
		if text, _ := json.Marshal(result); !strings.Contains(string(text), ToolList) || strings.Contains(string(text), "sealed") {
			t.Errorf("result %d is %s", i, text)
		}
	}
	b.ask("1", "next")
	equal(t, b.lastRequest().Messages[1].ToolCalls[0].Echo, "sealed")
}
