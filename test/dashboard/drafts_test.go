//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestWhatWasTypedOutlastsEscUntilItIsUsed(t *testing.T) {
	w := team(t)
	robo := hire(w, "plan the cart").rests()
	w.Write(w.Path(robo.Workspace, "cart.txt"), "cart\n")
	s := open(w, 80, 24)
	s.Await("CHAT-1")
	for _, form := range [][2]string{{"n", "New session"}, {"t", "Tell CHAT-1"}, {"C", "Commit CHAT-1"}} {
		s.Press(form[0])
		s.Await(form[1])
		s.Type(" half of " + form[0])
		s.escape("half of " + form[0])
		s.Press(form[0])
		s.escape("half of " + form[0])
	}
	s.Press("C")
	s.Await("half of C")
	s.Press("Enter")
	s.Until("the commit", func(screen string) bool { return !strings.Contains(screen, "Your Git hooks run") })
	rig.Equal(t, "the subject", strings.TrimSpace(w.Git(robo.Workspace, "log", "-1", "--format=%s")), "plan the cart half of C")
	w.Write(w.Path(robo.Workspace, "more.txt"), "more\n")
	s.Press("C")
	rig.Equal(t, "whether the draft came back", strings.Contains(s.Await("more.txt"), "Message  plan the cart half"), false)
}
