package room

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPagesGiveEachSoundMessageOnce(t *testing.T) {
	path := transcript(filepath.Join(t.TempDir(), "chat"))
	rapid.Check(t, func(r *rapid.T) {
		var file []byte
		want, damaged := []string{}, 0
		for range rapid.IntRange(0, 12).Draw(r, "entries") {
			var e entry
			for range rapid.IntRange(0, 4).Draw(r, "messages") {
				size := rapid.SampledFrom([]int{0, 10, 8100, 40000}).Draw(r, "size")
				e.Messages = append(e.Messages, Message{Content: fmt.Sprint(len(file), len(e.Messages), strings.Repeat("\n", size))})
			}
			if line := e.line(); rapid.IntRange(0, 4).Draw(r, "torn") == 0 {
				file, damaged = append(append(file, line[:rapid.IntRange(1, len(line)-2).Draw(r, "at")]...), '\n'), damaged+1
			} else {
				file, want = append(file, line...), append(want, contents(e.Messages)...)
			}
		}
		ok(t, os.WriteFile(string(path), file, 0o600))
		limit, got := rapid.IntRange(1, 7).Draw(r, "limit"), []string{}
		for from := (cursor{end: tail, left: All}); ; {
			page, err := path.page(from, limit)
			ok(t, err)
			got, damaged = append(contents(page.Messages), got...), damaged-page.Damaged
			if page.Before == "" {
				break
			}
			_, _ = fmt.Sscanf(page.Before, cursorFormat, &from.end, &from.left, &from.gone)
		}
		if !slices.Equal(got, want) || damaged != 0 {
			r.Fatalf("read %d of %d messages, and missed %d damaged records", len(got), len(want), damaged)
		}
	})
}

// A kill or a full disk can end a write at any byte.
func TestATurnCutAtAnyPointIsRecordedExactlyOnce(t *testing.T) {
	b := newBench(t, 1)
	start := b.start
	view := b.ask("1", "first")
	b.start = func(ID) error { return nil }
	_, err := b.Send(b.ctx, "r", "1", "second")
	ok(t, err)
	queued, _ := filepath.Glob(filepath.Join(b.queueDir(), "*"))
	prompt, _ := os.ReadFile(queued[0])
	path := string(transcriptIn(b.dir(view.ID), view.Chats[0].ID))
	before, _ := os.ReadFile(path)
	ok(t, b.Run(b.ctx, view.ID))
	after, _ := os.ReadFile(path)
	b.start = start
	for cut := len(after); cut >= len(before); cut -= 1 + min(len(after)-cut, 40) {
		ok(t, os.WriteFile(path, after[:cut], 0o600))
		ok(t, os.WriteFile(queued[0], prompt, 0o600))
		ok(t, b.Run(b.ctx, view.ID))
		equal(t, contents(b.settle().Chats[0].Messages), []string{"first", "re: first", "second", "re: second"})
	}
}

func TestADamagedTurnCostsOnlyItself(t *testing.T) {
	b := newBench(t, 1)
	b.ask("1", "one")
	view := b.ask("1", "two")
	path := string(transcriptIn(b.dir(view.ID), view.Chats[0].ID))
	data, _ := os.ReadFile(path)
	data = bytes.ReplaceAll(bytes.Replace(data, []byte(`"re: two"`), []byte("\x00\x00"), 1), []byte("\n"), []byte("\r\n"))
	ok(t, os.WriteFile(path, append([]byte("\uFEFF"), data...), 0o600))
	view = b.ask("1", "three")
	equal(t, contents(view.Chats[0].Messages), []string{"one", "re: one", "three", "re: three"})
	equal(t, view.Warnings, []string{`Left out of the history of "Chat 1": 1 damaged record.`})
}

func TestDamagedSettingsCostNoHistory(t *testing.T) {
	b := newBench(t, 2)
	id := b.ask("1", "one").ID
	ok(t, os.WriteFile(filepath.Join(b.dir(id), settingsFile), []byte(`{"id":`), 0o600))
	view := b.ask("1", "two")
	equal(t, []int{len(view.Chats), len(view.Chats[0].Messages), len(view.Warnings)}, []int{2, 4, 1})

	ok(t, os.WriteFile(filepath.Join(b.dir(id), recoveryFile), []byte("null"), 0o600))
	view, err := b.Edit(b.ctx, string(id), Change{Name: new("r")})
	ok(t, err)
	equal(t, view.Warnings, []string{})
	equal(t, len(b.settle().Chats[0].Messages), 4)
}

func TestADamagedPromptIsNamedAndHoldsUpNoOther(t *testing.T) {
	b := newBench(t, 1)
	id := b.settle().ID
	ok(t, os.WriteFile(filepath.Join(b.queueDir(), promptFile(id, 7)), []byte("{"), 0o600))
	view := b.ask("1", "next")
	equal(t, []int{len(view.Chats[0].Messages), len(view.Warnings)}, []int{2, 1})
	_, err := b.Stop(b.ctx, "r", "")
	ok(t, err)
	equal(t, b.settle().Warnings, []string{})
}
