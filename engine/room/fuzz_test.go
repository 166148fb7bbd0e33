package room

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// Damage between two turns hides neither, and paging gives what one reading does.
func FuzzTranscript(f *testing.F) {
	f.Add("hello\n\u2028", []byte(`{"time":"2020-01-01T00:00:00Z","messages":[{"content":"torn`), uint16(1))
	f.Add("x", []byte("\x00\x00\r\n\ufeff{}\n"), uint16(9000))
	f.Fuzz(func(t *testing.T, text string, damage []byte, repeat uint16) {
		text = strings.Repeat(string([]rune(text[:min(len(text), 16)])), int(repeat))
		turn := entry{Messages: []Message{{Content: "prompt"}, {Content: text}}}
		file := transcriptIn(t.TempDir(), "chat")
		if err := os.WriteFile(string(file), append(turn.line(), damage...), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := file.add(turn); err != nil {
			t.Fatal(err)
		}
		whole, err := file.page(cursor{end: tail, left: All}, All)
		n := len(whole.Messages)
		if err != nil || n < 4 || whole.Messages[1].Content != text || whole.Messages[n-1].Content != text {
			t.Fatalf("%d messages, %v", n, err)
		}
		var paged []Message
		for from := (cursor{end: tail, left: All}); len(paged) <= n; {
			page, err := file.page(from, 3)
			if paged = append(page.Messages, paged...); err != nil || page.Before == "" {
				break
			}
			_, _ = fmt.Sscanf(page.Before, cursorFormat, &from.end, &from.left, &from.gone)
		}
		if !slices.EqualFunc(paged, whole.Messages, func(a, b Message) bool { return a.Content == b.Content }) {
			t.Fatalf("paging gives %d messages of %d", len(paged), n)
		}
	})
}
