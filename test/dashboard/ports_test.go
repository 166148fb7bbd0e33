//go:build unix

package dashboard

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestPortsAreMarkedWhileTheyAreListenedOn(t *testing.T) {
	w, _ := shop(t)
	w.Set("refreshSeconds", 1)
	first, second := w.Session("--task", "login"), w.Session("--task", "search")
	// The servers come and go with nothing that the sessions would tell of.
	gate := filepath.Join(w.Root, "go")
	first.Do(fmt.Sprintf("(until [ -e %s ]; do sleep 0.05; done; %s $(multichat port api) & %[2]s $((PORT+1)) &) &", gate, rig.DevServer(t)))
	s := open(w, 130, 30)
	s.row("CHAT-1", fmt.Sprint(" ", first.Port))
	raw := filepath.Join(w.Root, "raw")
	s.Tmux("pipe-pane", "cat > "+rig.Quote(raw))
	w.Write(gate, "")
	s.row("CHAT-1", fmt.Sprint("●", first.Port+2), "! ")
	s.row("CHAT-2", fmt.Sprint("○", second.Port), "! ")
	s.Await(fmt.Sprintf("CHAT-1 listens on port %d, which is reserved for CHAT-2", second.Port))
	link := fmt.Sprint("http://localhost:", first.Port+2)
	rig.Eventually(t, "a hyperlink", func() bool { return w.Exists(raw) && strings.Contains(w.Read(raw), "\x1b]8;;"+link) })
	s.Press("L")
	s.AwaitCopy(link)
	s.Press("Enter")

	w.Exec("sh", "-c", "kill "+rig.Get(t, second.Port, "/pid")).OK()
	s.Until("no trespass", func(screen string) bool {
		return strings.Contains(screen, "●") && !strings.Contains(screen, "○") && !strings.Contains(screen, "listens on")
	})
}
