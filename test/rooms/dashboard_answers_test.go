//go:build unix

package rooms

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestPromptsAreRecalledAttachedRegeneratedAndEditedInTheDashboard(t *testing.T) {
	w := newWorld(t)
	notes := filepath.Join(w.Repo("shop"), "notes.txt")
	w.Write(notes, "the notes")
	term := w.dashboard(80, 24)
	term.Await("No current rooms")
	term.Press("n")
	term.Await("s/beta")
	term.Type("r")
	term.Press("Tab")
	term.Type("ET")
	rig.Omits(t, term.Await("[s/beta]", "1 choice"), "s/alpha")
	term.Press("Tab", "Tab", "Tab", "Tab")
	term.Type("temperature=0.2")
	term.Press("Enter")
	term.Await("To all: 1 chat", "s/beta")
	rig.Contains(t, w.room("show", "r").OK().Stdout, "temperature=0.2")

	w.room("send", "r", "1", "from outside").OK()
	w.next().say("first")
	term.Await("first", "first word", "SETTLED")
	term.Type("my draft")
	term.Press("Up")
	term.Await("│ from outside", "earlier prompt 1")
	term.Press("Down", "C-o")
	term.Await("Attach to the next prompt")
	term.Type(notes + "x")
	term.Press("Enter")
	term.Await("no such file")
	term.Press("BSpace", "Enter")
	term.Await("│ my draft", "│ + notes.txt (text, 9 B)")
	term.Press("Enter")
	c := w.next()
	rig.Contains(t, c.prompt(), "my draft", "the notes")
	c.Stream("half of")
	term.Await("half of", "▌ + notes.txt")
	leaveBox(term)
	term.Press("s")
	term.Await("aborted")
	term.Press("Enter")
	term.Await("half of", "stopped; the model will not see it", "r regenerate")
	term.Press("r")
	w.next().say("second")
	rig.Omits(t, term.Await("second", "Replaced: my draft", "p edit prompt"), "half of")
	term.Press("p")
	term.Await("Edit the last prompt")
	term.Type(", mended")
	term.Press("Enter")
	c = w.next()
	rig.Equal(t, "the edit", strings.HasPrefix(c.prompt(), "my draft, mended\n") && len(c.Messages) == 3, true)
	c.say("third")
	term.Await("third")
}

func TestTheInboxOpensAtTheCommandThatTheRoomShows(t *testing.T) {
	w := newWork(t)
	w.begin("go").use("shell", shell("touch elsewhere"))
	w.awaitAgent(1, "NEEDS_YOU")
	w.room("create", "newer", "--model", "s/beta", "--project", w.repo).OK()
	w.room("send", "newer", "1", "go").OK()
	w.next().use("shell", shell("touch here"))
	w.awaitAgent(2, "NEEDS_YOU")

	term := w.dashboard(80, 24)
	term.Await("newer")
	term.Press("Enter")
	rig.Equal(t, "copies of the command", strings.Count(term.Await("It asks to run that.", "inbox 2"), "touch here"), 1)
	term.Press("C-n")
	rig.Omits(t, term.Await("Run this command?", "$ touch here"), "touch elsewhere")
}
