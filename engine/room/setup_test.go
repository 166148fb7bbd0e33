package room

import (
	"context"
	"flag"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
)

// A bench is a store whose runners are goroutines, and whose model is a function.
// test/rooms has the same stories with real processes and a server.
type bench struct {
	*Store
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	answer   func(context.Context, Request) (Reply, error)
	requests []Request
	runners  sync.WaitGroup
}

func newBench(t testing.TB, chats int) *bench {
	dir := t.TempDir()
	home := state.Home{Dir: dir, State: dir + "/state", Workspaces: dir + "/workspaces"}
	defaults, err := os.ReadFile("../../config.json")
	ok(t, err)
	ok(t, home.Open())
	b := &bench{t: t, ctx: t.Context()}
	b.Store = NewStore(home, config.NewFile(home, defaults), func(id ID) error {
		b.runners.Go(func() {
			if err := b.Run(b.ctx, id); err != nil && b.ctx.Err() == nil {
				t.Errorf("the runner failed: %v", err)
			}
		})
		return nil
	})
	b.Backends = b
	t.Cleanup(b.runners.Wait)
	b.script(func(_ context.Context, r Request) (Reply, error) { return says("re: " + last(r).Content) })
	_, err = b.Create(b.ctx, Plan{Name: "r", Chats: &chats, Models: []ModelName{"fake/m"}, Tools: true})
	ok(t, err)
	return b
}

func (b *bench) Limits(string) (Limits, error) {
	return Limits{Parallel: MaxChats, Timeout: time.Minute}, nil
}
func (b *bench) Models(context.Context) ([]ModelName, error)    { return []ModelName{"fake/first"}, nil }
func (b *bench) Open(context.Context, ModelName) (Model, error) { return b, nil }

func (b *bench) Confirm(context.Context, ModelName) error       { return nil }
func (b *bench) Meant(context.Context, []ModelName) []ModelName { return nil }

func (b *bench) Respond(ctx context.Context, r Request, _ func(Delta)) (Reply, error) {
	b.mu.Lock()
	answer := b.answer
	b.requests = append(b.requests, r)
	b.mu.Unlock()
	return answer(ctx, r)
}

func (b *bench) script(answer func(context.Context, Request) (Reply, error)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answer = answer
}

func (b *bench) lastRequest() Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests[len(b.requests)-1]
}

func last(r Request) Message { return r.Messages[len(r.Messages)-1] }

func says(text string) (Reply, error) { return Reply{Content: text, Finish: FinishStop}, nil }

func calls(tool, arguments string) (Reply, error) {
	return Reply{ToolCalls: []ToolCall{{Name: tool, Arguments: arguments}}, Finish: FinishToolCalls}, nil
}

func (b *bench) ask(chat, text string) View {
	b.t.Helper()
	_, err := b.Send(b.ctx, "r", chat, text)
	ok(b.t, err)
	return b.settle()
}

func (b *bench) settle() View {
	b.t.Helper()
	_, err := b.Wait(b.ctx, "r", time.Minute, nil)
	ok(b.t, err)
	b.runners.Wait()
	view, err := b.Show(b.ctx, "r", All)
	ok(b.t, err)
	return view
}

func (b *bench) editChat(chat string, change ChatChange) {
	b.t.Helper()
	_, err := b.EditChat(b.ctx, "r", chat, change)
	ok(b.t, err)
}

func contents(messages []Message) []string {
	texts := []string{}
	for _, m := range messages {
		texts = append(texts, m.Content)
	}
	return texts
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t testing.TB, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can give another
	m.Run()
}
