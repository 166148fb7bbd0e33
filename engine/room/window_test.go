package room

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func drawTurn(r *rapid.T, name string, answered bool) []Message {
	turn := []Message{{Role: RoleUser, Content: name}}
	for round := range rapid.IntRange(0, 5).Draw(r, "rounds") {
		at := len(turn)
		turn = append(turn, Message{Role: RoleAssistant})
		for call := range rapid.IntRange(1, 3).Draw(r, "calls") {
			id := fmt.Sprint(name, round, call)
			turn[at].ToolCalls = append(turn[at].ToolCalls, ToolCall{ID: id, Arguments: strings.Repeat("a", rapid.IntRange(0, 500).Draw(r, "command"))})
			turn = append(turn, Message{Role: RoleTool, ToolCallID: id, Content: strings.Repeat("é", rapid.IntRange(0, 3000).Draw(r, "output"))})
		}
	}
	if answered {
		turn = append(turn, Message{Role: RoleAssistant, Content: "done"})
	}
	return turn
}

func TestAWindowShrinksToItsPromptAndLatestRoundWithCallsAndResultsTogether(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var w window
		for n := range rapid.IntRange(0, 3).Draw(r, "turns") {
			w.history = append(w.history, drawTurn(r, fmt.Sprint("old", n), true)...)
		}
		w.own = drawTurn(r, "task", false)
		last := w.own[len(w.own)-1].ToolCallID
		for tries := 0; ; tries++ {
			before := slices.Concat(w.history, w.own)
			if !w.shrink() {
				break
			}
			sent := slices.Concat(w.history, w.own)
			hadOldOutput := slices.ContainsFunc(before[:len(before)-len(w.own)+1], func(m Message) bool { return m.Role == RoleTool && len(m.Content) > len(droppedOutput) })
			if tries > 60 || sizeOf(sent) >= sizeOf(before) && len(sent) == len(before) || hadOldOutput && len(sent) < len(before) {
				r.Fatalf("try %d went from %d bytes in %d messages to %d in %d", tries, sizeOf(before), len(before), sizeOf(sent), len(sent))
			}
			var awaited []ToolCall
			for i, m := range sent {
				if (m.Role == RoleTool) != (len(awaited) > 0) || m.Role == RoleTool && awaited[0].ID != m.ToolCallID || i == 0 && m.Role != RoleUser {
					r.Fatalf("message %d is out of place", i)
				}
				if m.Role == RoleTool {
					awaited = awaited[1:]
				} else {
					awaited = m.ToolCalls
				}
			}
		}
		if len(w.history) > 0 || len(w.own) > 5 || w.own[0].Content != "task" || w.own[len(w.own)-1].ToolCallID != last {
			r.Fatalf("it ends as %v and %v", w.history, w.own)
		}
	})
}

func TestADamagedJournalLeavesNoCallToBeRun(t *testing.T) {
	l := &lane{transcript: transcript(filepath.Join(t.TempDir(), "chat.jsonl")), queue: []*prompt{{Serial: 7}}}
	journal := l.transcript.journal()
	ok(t, journal.add(entry{Origin: 6, Messages: []Message{{Role: RoleAssistant, Content: "of an earlier prompt"}}}))
	ok(t, journal.add(entry{Origin: 7, Messages: []Message{{Role: RoleAssistant, ToolCalls: []ToolCall{{ID: "a"}}}}}))
	ok(t, journal.add(entry{Origin: 7, mark: mark{Front: front{Given: delivery{"order", "host"}}}}))
	whole, err := l.readJournal()
	ok(t, err)
	equal(t, []any{len(unanswered(whole.rounds)), whole.given}, []any{1, delivery{"order", "host"}})

	text, err := os.ReadFile(string(journal))
	ok(t, err)
	ok(t, os.WriteFile(string(journal), []byte(strings.Replace(string(text), `"given":{`, `"giv`, 1)), 0o600))
	damaged, err := l.readJournal()
	ok(t, err)
	equal(t, contents(damaged.rounds), []string{"", unknownOutcome})
}
