package room

import (
	"context"
	"testing"
	"time"

	"multichat/engine/fault"
)

func TestTheShortestWaitSeesThatARoomHasSettled(t *testing.T) {
	b := newBench(t, 1)
	receipt, err := b.Broadcast(b.ctx, "r", "q")
	ok(t, err)
	b.settle()
	view, err := b.Wait(b.ctx, "r", time.Nanosecond, nil)
	ok(t, err)
	equal(t, contents(view.Chats[0].Messages), []string{"q", "re: q"})
	view, err = b.Answers(b.ctx, receipt, time.Nanosecond, nil)
	ok(t, err)
	equal(t, contents(view.Chats[0].Messages), []string{"q", "re: q"})
	_, err = b.Wait(b.ctx, "r", -time.Second, nil)
	refused(t, err, codeRange)
}

func TestACompileIsAwaitedApartFromLaterPrompts(t *testing.T) {
	b := newBench(t, 1)
	b.ask("1", "q")
	b.script(func(ctx context.Context, r Request) (Reply, error) {
		if !r.Once {
			<-ctx.Done()
			return Reply{}, ctx.Err()
		}
		_, err := b.Broadcast(ctx, "r", "never answered")
		return Reply{Content: "all", Finish: FinishStop}, err
	})
	result, err := b.Compile(b.ctx, "r", CompilePlan{}, 0)
	ok(t, err)
	equal(t, result.Content, "all")
	_, err = b.Wait(b.ctx, "r", time.Nanosecond, nil)
	refused(t, err, CodeNotSettled)
}

func TestABlockageTellsEachFailureOnceWithItsHint(t *testing.T) {
	blocked := func(name, cause, hint string) ChatView {
		return ChatView{Chat: Chat{Name: name}, State: Blocked, Failure: Failure{Error: cause, Hint: hint}}
	}
	view := View{Settings: Settings{ID: "room-1"}, Chats: []ChatView{blocked("A", "down", "Start it."), {}, blocked("B", "full", "Clear it."), blocked("C", "down", "Start it.")}}
	f := fault.From(view.Blockage())
	equal(t, f.Error(), "A, C: down\nB: full")
	equal(t, f.Hint, "Start it.\nClear it.\nTo retry: multichat room retry room-1")
}
