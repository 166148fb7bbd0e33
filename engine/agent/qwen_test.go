package agent

import (
	"path/filepath"
	"testing"
)

const (
	qwenLine   = "\n─\n> ‸  Type your message or @path/to/file\n─\n  ➜ shop · git:(main) · mock\n  ⏸ Ask permissions (shift + tab to cycle)"
	qwenAnswer = "  > hello\n  ◆︎ Hi"
)

func TestQwensScreens(t *testing.T) {
	for _, c := range []struct{ what, title, screen, want string }{
		{"rest", "Qwen - shop", qwenAnswer + qwenLine, "ready resting"},
		{"work", "◐︎ Qwen - shop", qwenAnswer + qwenLine, "busy ready"},
		{"work with no title", "", "  ⠼ Resolving... (1s · esc to cancel)" + qwenLine, "busy ready"},
		{"a subagent", "Qwen - shop", qwenAnswer + qwenLine + " · 1 shell, 2 local agents", "busy ready"},
		{"a paused subagent", "Qwen - shop", qwenAnswer + qwenLine + " · 1 local agent paused", "ready resting"},
		{"a server", "Qwen - shop", qwenAnswer + qwenLine + " · 1 shell", "ready resting"},
		{"a subagent's question", "Qwen - shop", "x\n─\n> ‸\n─\n  1 local agent ⚠ needs approval", "asks: 1 local agent ⚠ needs approval"},
		{"a draft", "Qwen - shop", "x\n─\n> half‸\n─\n  ➜ shop", "ready draft resting"},
		{"a suggestion", "Qwen - shop", "x\n─\n> ‸run the tests\n─\n  ➜ shop", "ready resting"},
		{"a hint in the rule", "Qwen - shop", "x\n─\n> /model ‸ [--fast]\n──[<model-id>]──────────\n  ➜ shop", "ready draft resting"},
		{"a picture", "Qwen - shop", "  Attachments: [a.png]\n─\n> ‸  Type your message\n─\n  ↑ to manage attachments\n  ➜ shop", "ready draft resting"},
		{"shell mode", "Qwen - shop", "x\n─\n! ‸  Type your message\n─\n  ➜ shop", "ready draft resting"},
		{"a title before its question", "✳︎ Qwen - shop", qwenAnswer + qwenLine, "busy"},
		{"a question", "✳︎ Qwen - shop", `
  > hello                          │
  ? Shell touch one (Make a file)  █
   Allow execution of: 'touch'?    █
   › 1. Yes, allow once            █
     2. No, suggest changes (esc)  █
  ⠏ Waiting for user confirmation...`, "asks: ? Shell touch one (Make a file)\nAllow execution of: 'touch'?\n› 1. Yes, allow once\n2. No, suggest changes (esc)"},
	} {
		wantSight(t, c.what, readQwen(still(c.title, c.screen)), c.want)
	}
}

func TestQwensTurnEndsWhenItsFileSaysSo(t *testing.T) {
	const (
		prompt = `{"type":"user","session_id":"S","message":{"content":[{"type":"text","text":"hello"}]}}`
		answer = `{"type":"assistant","session_id":"S","message":{"content":[{"type":"text","text":"Hi"}]}}`
		call   = `{"type":"assistant","session_id":"S","message":{"content":[{"type":"tool_use"}]}}`
	)
	path := filepath.Join(t.TempDir(), "reports")
	q := qwenTurns{reports: journal{path: path}}
	busy, answered := still("◐︎ Qwen", "  > hello"+qwenLine), still("Qwen", qwenAnswer+qwenLine)

	appendRecords(t, path, prompt, answer, call)
	wantSight(t, "words before a call", q.read(busy), "busy ready (began S) (ended S Hi) (began S)")
	wantSight(t, "an answer that the file lacks", q.read(answered), "busy ready resting")
	appendRecords(t, path, answer)
	wantSight(t, "the answer", q.read(answered), "ready resting (ended S Hi)")

	appendRecords(t, path, prompt)
	q.read(busy)
	wantSight(t, "a prompt that was taken back", q.read(still("Qwen", qwenAnswer+"\n─\n> hello‸\n─\n  ➜ shop")), "ready draft resting")
	wantSight(t, "the line once it is cleared", q.read(answered), "ready resting")

	appendRecords(t, path, prompt)
	wantSight(t, "a turn that it has yet to show", q.read(still("Qwen", "  ✓ Agent"+qwenLine)), "busy ready resting (began S)")
	wantSight(t, "one that was over between two looks", q.read(answered), "busy ready resting")

	appendRecords(t, path, prompt, answer)
	wantSight(t, "half an answer", q.read(still("Qwen", qwenAnswer+"\n  ●︎ Request cancelled."+qwenLine)), "ready resting (began S) (ended S Hi) (stopped)")
}
