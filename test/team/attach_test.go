package team_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAnAttachedUserIsToldAndGoesThere(t *testing.T) {
	w := newTeam(t)
	here := w.rested("own", "--task", "fix login")
	older, newer := w.rested("own", "--task", "add cart"), w.rested("own", "--task", "tidy docs")
	term := w.Terminal(80, 10, "attach", here.ID)
	term.Await("CHAT-1 fix login · own", "own>")
	term.AwaitFormat("#{pane_title}", "CHAT-1 fix login · own")
	raw := filepath.Join(w.Root, "raw")
	term.Tmux("pipe-pane", "cat > "+raw)

	w.Run("send", older.ID, "ask", "--wait").OK()
	w.Run("send", newer.ID, "anything", "--wait").OK()
	term.Await(`In CHAT-1 │ CHAT-2 add cart · own needs you (+1) │ Ctrl-\ goes`)
	term.AwaitFormat("#{pane_title}", "CHAT-1 fix login · own (CHAT-2 needs you)")

	// The banner stays in its corner while the screen scrolls under it.
	for i := range 8 {
		term.Enter(strings.Repeat("x", i+1))
		term.Await(fmt.Sprintf("did %d bytes", i+1))
	}
	rig.Equal(t, "banners on the screen and in the history", strings.Count(term.Tmux("capture-pane", "-p", "-S", "-"), "needs you"), 1)
	w.await(here, "IDLE") // its turns ended in sight

	term.Press(`C-\`)
	term.Await("Allow it?", "In CHAT-2 │ CHAT-3 tidy docs · own is done")
	term.Enter("y")
	w.await(older, "IDLE")
	term.Press(`C-\`)
	w.await(newer, "IDLE")
	term.AwaitFormat("#{pane_title}", "CHAT-3 tidy docs · own")
	term.Press(`C-\`) // once too often, which must not be the agent's SIGQUIT
	term.Enter("still here")
	term.Await("did 10 bytes")
	term.Press("C-]")
	rig.Omits(t, term.Await("Detached from CHAT-3"), "Ctrl-")
	for _, call := range []string{"CHAT-2 needs you: add cart", "CHAT-3 is done: tidy docs"} {
		rig.Equal(t, "notifications that "+call, strings.Count(w.Read(raw), "\x1b]9;"+call), 1)
	}
}
