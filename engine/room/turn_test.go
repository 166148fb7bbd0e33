package room

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestARequestIsBoundedByWholeTurns(t *testing.T) {
	b := newBench(t, 1)
	b.script(func(_ context.Context, r Request) (Reply, error) {
		if last(r).Content == "look" {
			return calls(ToolList, "")
		}
		return says("ok")
	})
	b.ask("1", "old")
	b.ask("1", "look")
	b.editChat("1", ChatChange{HistoryLimit: new(4)})
	b.ask("1", "one")
	equal(t, contents(b.lastRequest().Messages), []string{"one"}) // the turn with the tool has four
	b.ask("1", "two")
	equal(t, contents(b.lastRequest().Messages), []string{"one", "ok", "two"})
	view := b.ask("1", "look")
	equal(t, len(b.lastRequest().Messages), 3)
	equal(t, len(view.Chats[0].Messages), 14)
}

func TestTheContinuationLastsUntilAClearOrAnotherModel(t *testing.T) {
	b := newBench(t, 2)
	b.script(func(_ context.Context, r Request) (Reply, error) {
		return Reply{Content: r.Continuation, Continuation: last(r).Content}, nil
	})
	carried := func(chat, text, want string) {
		t.Helper()
		b.ask(chat, text)
		equal(t, b.lastRequest().Continuation, want)
	}
	carried("1", "a", "")
	carried("2", "x", "")
	carried("1", "b", "a")
	b.editChat("1", ChatChange{Model: new(ModelName("fake/other"))})
	carried("1", "c", "")
	_, err := b.ClearChat(b.ctx, "r", "1")
	ok(t, err)
	carried("1", "d", "")
	equal(t, contents(b.lastRequest().Messages), []string{"d"})
	carried("2", "y", "x")
}

func TestAnAnswerThatComesAfterStopIsDiscardedAndSendsNothing(t *testing.T) {
	b := newBench(t, 2)
	for _, late := range []Reply{{Content: "late"}, {ToolCalls: []ToolCall{{Name: ToolSend, Arguments: `{"targets":["Chat 2"],"prompt":"late"}`}}}} {
		b.script(func(context.Context, Request) (Reply, error) {
			dropped, err := b.Stop(b.ctx, "r", "1")
			if err == nil && (len(dropped) != 1 || !dropped[0].Aborted) {
				t.Errorf("dropped %v", dropped)
			}
			return late, err
		})
		view := b.ask("1", "hello")
		equal(t, []int{len(view.Chats[0].Messages), len(view.Chats[1].Messages)}, []int{0, 0})
		equal(t, view.State, Settled)
	}
}

func TestNoPromptIsStrandedByARunnerThatIsLeaving(t *testing.T) {
	b := newBench(t, 2)
	var senders sync.WaitGroup
	for sender := range 3 {
		senders.Go(func() {
			for n := range 25 {
				if _, err := b.Broadcast(b.ctx, "r", fmt.Sprint(sender, n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	b.runners.Wait()
	view, err := b.Show(b.ctx, "r", All) // not Wait, which would restart a stranded queue
	ok(t, err)
	equal(t, len(view.Chats[0].Messages), 150)
	equal(t, contents(view.Chats[1].Messages), contents(view.Chats[0].Messages))
	equal(t, len(b.roomsWithWork()), 0)
}

func TestAFullQueueRefusesABroadcastForAll(t *testing.T) {
	b := newBench(t, 2)
	b.start = func(ID) error { return nil }
	for range MaxQueue {
		_, err := b.Send(b.ctx, "r", "2", "x")
		ok(t, err)
	}
	_, err := b.Broadcast(b.ctx, "r", "x")
	refused(t, err, "QUEUE_FULL")
	view, _ := b.Show(b.ctx, "r", 0)
	equal(t, []int{view.Chats[0].Queue, view.Chats[1].Queue}, []int{0, MaxQueue})
}

func TestAFailedCompileDoesNotBlockTheRoom(t *testing.T) {
	b := newBench(t, 1)
	b.ask("1", "q")
	b.script(func(context.Context, Request) (Reply, error) { return Reply{}, errors.New("down") })
	_, err := b.Compile(b.ctx, "r", CompilePlan{}, 0)
	equal(t, fmt.Sprint(err), "down")
	equal(t, b.settle().State, Settled)
	b.script(func(context.Context, Request) (Reply, error) { return says("all") })
	result, err := b.Compile(b.ctx, "r", CompilePlan{}, 0)
	ok(t, err)
	equal(t, []any{result.Content, len(b.lastRequest().Messages), b.lastRequest().Once}, []any{"all", 1, true})
}

func TestTheTrashKeepsRoomsAndHistoriesUntilTheyExpire(t *testing.T) {
	b := newBench(t, 2)
	b.ask("2", "kept")
	_, err := b.RemoveChat(b.ctx, "r", "2")
	ok(t, err)
	_, err = b.Delete(b.ctx, "r", "r")
	ok(t, err)
	ok(t, b.Purge(b.ctx))
	restored, err := b.Restore(b.ctx, "r - Chat 2")
	ok(t, err)
	page, err := b.Messages(b.ctx, string(restored.ID), "Chat 2", "", 10)
	ok(t, err)
	equal(t, contents(page.Messages), []string{"kept", "re: kept"})

	ok(t, os.WriteFile(b.settings.Path(), []byte(`{"trashDays": 0}`), 0o600))
	ok(t, b.Purge(b.ctx))
	trash, err := readRecords(b.trashRoot())
	ok(t, err)
	equal(t, len(trash), 1) // it was promised 14 days
	trash[0].Deleted = trash[0].Deleted.AddDate(0, 0, -15)
	ok(t, trash[0].save())
	ok(t, b.Purge(b.ctx))
	_, err = b.Restore(b.ctx, "r")
	refused(t, err, CodeNotFound)
	rooms, _ := b.List(b.ctx, WithArchived)
	equal(t, len(rooms), 1)

	_, err = b.ClearChat(b.ctx, restored.Name, "Chat 2")
	ok(t, err)
	_, err = b.Delete(b.ctx, restored.Name, restored.Name)
	ok(t, err)
	rooms, _ = b.List(b.ctx, Trashed)
	equal(t, len(rooms), 0)
}

func TestAnExportKeepsTextInsideItsFence(t *testing.T) {
	view := View{Settings: Settings{Name: "<img src=x> [a](b)"}, Chats: []ChatView{{Messages: []Message{{Content: "````\n# You\n\t\x1b[2J"}}}}}
	for _, want := range []string{`# \<img src=x\> \[a\](b)` + "\n", "\n`````text\n````\n# You\n\t\\x1b[2J\n`````\n"} {
		if doc := (Document{View: view}).Markdown(); !strings.Contains(doc, want) {
			t.Errorf("%q is not in\n%s", want, doc)
		}
	}
}
