package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCopilotsScreens(t *testing.T) {
	const line = " ❯ hello\n /shop [⎇ main]\n─\n❯ ‸\n─\n"
	for _, c := range []struct{ what, screen, want string }{
		{"rest", line + " ← open sidebar · Interactive · / commands · ? help", "ready resting"},
		{"work", line + " ◉ Working esc esc edit prompt      mock", "busy ready"},
		{"a subagent", line + " ● Waiting for background agents · 175 B esc esc stop agents", "busy ready"},
		{"a server", line + " ● Waiting for background shells esc esc interrupt", "ready resting"},
		{"a last line that it does not know", line + " Pondering", "ready"},
		{"a draft", "x\n─\n❯ half‸\n─\n Interactive · @ files · # issues", "ready draft resting"},
		{"a question", `
 ❯ hello                            ┃
╭───────────────────────────────────╮
│ ╭───────────────────────────────╮ │
│ │ touch one                     │ │
│ ╰───────────────────────────────╯ │
│ Do you want to run this command?  │
│ ❯ 1. Yes                          │
│   2. No                           │
╰───────────────────────────────────╯`, "asks: touch one\nDo you want to run this command?\n❯ 1. Yes\n2. No"},
	} {
		wantSight(t, c.what, readCopilot(still("GitHub Copilot", c.screen)), c.want)
	}
}

func TestCopilotsTurnsAreThoseOfThisRun(t *testing.T) {
	dir, began := t.TempDir(), time.Now()
	hooks, record := filepath.Join(dir, "hooks"), filepath.Join(dir, "S", "events.jsonl")
	if err := os.Mkdir(filepath.Dir(record), 0o700); err != nil {
		t.Fatal(err)
	}
	at := func(second int, kind, rest string) string {
		return fmt.Sprintf(`{"type":%q,"timestamp":%q,%s}`, kind, began.Add(time.Duration(second)*time.Second).Format(time.RFC3339Nano), rest)
	}
	c := copilotTurns{hooks: journal{path: hooks}, dir: dir, last: began}
	read := func() Sight { return Sight{Events: c.read()} }

	appendRecords(t, hooks, `{"sessionId":"S"}`, `{"sessionId":"helper","agentId":"helper"}`)
	appendRecords(t, record, at(-1, "assistant.message", `"data":{"content":"yesterday"}`), at(1, "user.message", `"data":{}`),
		at(2, "assistant.message", `"agentId":"helper","data":{"content":"a subagent's"}`))
	wantSight(t, "a resumed record", read(), "(began S)")

	answer := at(4, "assistant.message", `"data":{"content":"Hi","toolRequests":[]}`)
	appendRecords(t, record, at(3, "assistant.message", `"data":{"content":"First","toolRequests":[{}]}`), answer)
	wantSight(t, "a call and an answer", read(), "(began S) (ended S Hi)")

	if err := os.Remove(record); err != nil {
		t.Fatal(err)
	}
	appendRecords(t, record, answer)
	wantSight(t, "a record that was written afresh", read(), "")

	appendRecords(t, record, at(5, "session.error", `"data":{"message":"400"}`), at(6, "abort", `"data":{}`))
	wantSight(t, "a failure and Esc", read(), "(ended S 400) (stopped S)")
}
