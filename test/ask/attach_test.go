package ask

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"multichat/test/rig"
)

func withRoom(t *testing.T) world {
	w := newWorld(t, echo)
	w.room("create", "r", "--model", "s/alpha").OK()
	return w
}

// copies counts the attachments that the home holds.
func (w world) copies(under ...string) int {
	found, err := filepath.Glob(filepath.Join(w.Home, "state", "rooms", filepath.Join(under...), "room-*", "attachments", "*"))
	rig.Must(w.T, err)
	return len(found)
}

func TestAttachmentsAreCopiedSentAgainAndKeptOutOfRecords(t *testing.T) {
	w := withRoom(t)
	w.Write("notes.md", "the secret\n```\nfenced\n```\n")
	w.Write("picture.txt", png)
	sent := w.room("broadcast", "r", "Look", "--file", "notes.md", "--file", w.Path("picture.txt"), "--wait").OK()
	rig.Contains(t, sent.Stderr, "Attached notes.md (text, 26 B)", "Attached picture.txt (image, 67 B)")
	rig.Must(t, os.Remove(w.Path("notes.md")))

	shown := w.room("send", "r", "1", "And now?", "--wait", "--json").OK().Stdout + w.room("show", "r", "--json").OK().Stdout
	first := w.last().Messages[0]
	rig.Equal(t, "the earlier prompt", first.Content, "Look\n\nnotes.md:\n````\nthe secret\n```\nfenced\n```\n````")
	rig.Equal(t, "its image", strings.Join(first.Images, " "), "data:image/png;base64,"+base64.StdEncoding.EncodeToString([]byte(png)))
	rig.Contains(t, shown, `"name": "notes.md"`, `"kind": "image"`)
	rig.Omits(t, shown, "the secret")
	for _, format := range []string{"json", "markdown"} {
		rig.Contains(t, w.room("export", "r", "--format", format).OK().Stdout, "the secret", "picture.txt")
	}
}

func TestAttachmentsFollowTheirHistory(t *testing.T) {
	w := withRoom(t)
	w.room("chat", "add", "r", "--model", "s/beta").OK()
	w.Feed("for both", "room", "broadcast", "r", "q", "--wait").OK()
	w.Feed("for one", "room", "send", "r", "1", "q", "--wait").OK()
	w.room("chat", "clear", "r", "1").OK()
	rig.Equal(t, "the copies in the room", w.copies(), 1)
	rig.Equal(t, "the copies in the trash", w.copies("trash"), 2)

	w.room("delete", "r", "--confirm", "r").OK()
	for _, kept := range []struct{ room, chat, text string }{{"r", "2", "for both"}, {"r - Chat 1", "1", "for one"}} {
		w.room("restore", kept.room).OK()
		w.room("send", kept.room, kept.chat, "again", "--wait").OK()
		rig.Contains(t, said(w.last()), kept.text)
	}
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	w := withRoom(t)
	const text = "café ✓\r\nsecond\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	rig.Must(t, err)
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		w.Write("stdin", saved)
		w.Feed(saved, "room", "broadcast", "r", "q", "--file", "stdin", "--wait").OK()
		rig.Equal(t, "the prompt", w.last().Last().Content, "q"+strings.Repeat("\n\nstdin:\n```\ncafé ✓\nsecond\n```", 2))
	}
}

func TestWhatCannotBeAttachedIsRefusedAndNothingIsQueued(t *testing.T) {
	w := withRoom(t)
	w.Write("good", strings.Repeat("x", 1<<20+1))
	for path, want := range map[string]string{
		w.Write("a.txt", "%PDF-1.7\n"):                       "ATTACHMENT_UNSUPPORTED: a.txt is a PDF",
		w.Write("b.png", "\x7fELF\x02\x00\x00"):              "ATTACHMENT_UNSUPPORTED: b.png is binary",
		w.Write("c.txt", "one\ncaf\xe9\n"):                   "not UTF-8 (see its line 2)",
		w.Write("d.txt", strings.Repeat("é", 6<<20)):         "ATTACHMENT_TOO_LARGE: d.txt is larger than 2 MiB",
		w.Write("e.png", png+strings.Repeat("\x00", 10<<20)): "ATTACHMENT_TOO_LARGE: the image e.png",
		"good":                            "ATTACHMENT_TOO_LARGE: the attached text",
		"missing":                         "no such file",
		".":                               "it is a folder",
		rig.OnWindows("NUL", "/dev/zero"): "it is a device",
		"-":                               "ATTACHMENT_EMPTY",
		"":                                "USAGE",
	} {
		w.room("broadcast", "r", "q", "--file", "good", "--file", path).Exits(2, want)
	}
	w.Run("ask", "q", "-m", "s/alpha", "--file", "missing").Exits(2, "ATTACHMENT_UNREADABLE")
	w.room("create", "no model").OK()
	w.room("broadcast", "no model", "q", "--file", "good").Exits(2, "AGENT_SELECTION_REQUIRED")
	w.room("wait", "r").OK()
	rig.Equal(t, "requests, copies and asks", len(w.server.Turns())+w.copies()+len(w.rooms("--asks")), 0)
}

func TestASessionsDiffIsAttached(t *testing.T) {
	w := withRoom(t)
	s := w.In(w.Repo("shop")).Session()
	w.room("broadcast", "r", "Review", "--diff", "1").Exits(2, "ATTACHMENT_EMPTY", "has changed nothing")
	w.room("broadcast", "r", "Review", "--diff", "").Exits(2, "--diff is empty")
	w.Write(filepath.Join(s.Workspace, "new.txt"), "its work\ncaf\xe9\n")
	rig.Contains(t, w.Run("ask", "Review", "--diff", "1", "-m", "s/alpha").OK().Stderr, "Attached "+s.ID+".diff")
	rig.Contains(t, w.last().Last().Content, "Review\n\n", "+++ b/new.txt", "+its work")
}

func TestPipedInput(t *testing.T) {
	w := withRoom(t)
	send := []string{"room", "send", "r", "1", "q", "--wait"}
	silent, awaited := w.Spawn(send...), w.Spawn("ask", "q", "-m", "s/beta", "--file", "-")
	slow := w.Spawn("ask", "q", "-m", "s/slow")
	slow.Write("early ")
	rig.Contains(t, silent.Wait().OK().Stderr, "stayed silent", "--file -")
	rig.Equal(t, "after a silent pipe", w.last().Last().Content, "q")
	for p, want := range map[*rig.Process]string{awaited: "\nlate\n", slow: "\nearly late\n"} {
		p.Write("late")
		p.CloseInput()
		rig.Contains(t, p.Wait().OK().Stderr, "Attached stdin")
		rig.Contains(t, w.last().Last().Content, want)
	}

	w.Feed("unread", append(send, "--no-stdin")...).OK()
	rig.Equal(t, "with --no-stdin", w.last().Last().Content, "q")
	w.Feed("the text", "room", "broadcast", "r", "-", "--wait").OK()
	rig.Equal(t, "a TEXT of -", w.last().Last().Content, "the text")
	w.Feed("x", "room", "broadcast", "r", "-", "--file", "-").Exits(2, "only once")
	w.Feed("x", "room", "broadcast", "r", "-", "--no-stdin").Exits(2, "--no-stdin")
	w.Feed(png, "ask").OK()
	rig.Equal(t, "the images of a piped question", len(w.last().Last().Images), 1)

	for path, want := range map[string]string{w.Write("input", "redirected"): "q\n\nstdin:\n```\nredirected\n```", os.DevNull: "q"} {
		file, err := os.Open(path)
		rig.Must(t, err)
		cmd := w.Command(send...)
		cmd.Stdin = file
		output, err := cmd.CombinedOutput()
		rig.Must(t, err)
		rig.Must(t, file.Close())
		rig.Omits(t, string(output), "silent")
		rig.Equal(t, "from "+path, w.last().Last().Content, want)
	}
}
