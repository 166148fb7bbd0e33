//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

const agent = `printf '\033[35mready on %s\033[m\n' "$MULTICHAT_BASE_REF"
while read -r line; do echo "heard $line"; done`

func TestAnAgentIsStartedAttachedAndHeard(t *testing.T) {
	w, repo := shop(t)
	w.Git(repo, "branch", "release")
	w.Set("agents", []map[string]any{{"name": "parrot", "command": []string{w.Script(w.Path(w.Root, "parrot"), agent)}}})
	w.Session("--task", "by a chat")
	s := open(w, 120, 35)
	s.selected("by a chat")
	s.Type("n\t\tfix x")
	s.Await("[parrot]")
	s.Type("\x1b[200~yz 世界\n\x1b[201~\t\tnowhere\r")
	s.Await("BASE_UNRESOLVED", "fix xyz 世界")
	s.Press("C-w")
	s.Enter("release")
	s.selected("CHAT-2", "fix xyz 世界")
	id := w.Status().Sessions[1].ID
	t.Cleanup(func() { w.Run("close", id, "--yes") })
	s.Await("Live screen", "ready on release")
	s.AwaitColours("35mready on")

	s.Press("Enter")
	s.gone("Live screen")
	s.Await("ready on release")
	s.Enter("hello")
	s.Await("heard hello")
	s.Press("C-]")
	s.Await("Detached from CHAT-2", "Live screen", "heard hello")
	s.click("CHAT-1 ", "by a chat")
	s.selected("by a chat")
}

func TestACallForTheUserBecomesANotification(t *testing.T) {
	w, _ := shop(t)
	s := open(w, 80, 24)
	written := w.Write(w.Path(w.Root, "written"), "")
	s.Tmux("pipe-pane", "cat >> "+rig.Quote(written))
	w.Run("session", "--detach", "--task", "review\a\x1b", "--", "sh", "-c", `printf '\a'; exec sleep 600`).OK()
	t.Cleanup(func() { w.Run("close", "1", "--yes") })
	s.row("CHAT-1", "NEEDS YOU")
	const notification = "\x1b]9;CHAT-1 needs you: review\\x07\\x1b\a"
	rig.Eventually(t, "the notification", func() bool { return strings.Contains(w.Read(written), notification) })
	s.Press("+")
	s.Await("capacity -  9")
	rig.Equal(t, "the number of notifications", strings.Count(w.Read(written), notification), 1)
}
