//go:build unix

package update

import (
	"net/http"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"multichat/test/rig"
)

func gone(term *rig.Terminal, part string) {
	term.Until(part+" to go", func(screen string) bool { return !strings.Contains(screen, part) })
}

func click(term *rig.Terminal, label string) {
	for y, line := range strings.Split(term.Await(label), "\n") {
		if before, _, found := strings.Cut(line, label); found {
			term.Click(ansi.StringWidth(before), y)
			return
		}
	}
}

func TestTheDashboardOffersInstallsAndRestarts(t *testing.T) {
	i := native.install(t)
	i.publish("v1.1.0", i.good())
	s := i.In(i.Repo("shop")).Session()
	term := i.Terminal(80, 24)
	term.Press("3") // a pane whose keys leave room for the version
	term.Await("U v1.0.0", "MultiChat 1.1.0 is available")

	click(term, "Later")
	gone(term, "is available")
	term.Press("U")
	term.Await("Check now", "What's new", "Install", "Later")
	term.Press("w")
	term.Await("Mended", "The thing in v1.1.0")

	await, resume := i.stall()
	term.Press("i")
	await()
	term.Await("Installing MultiChat 1.1.0", "Downloading", " MB")
	term.Press("Escape")
	term.Await("The update was cancelled")
	i.works("1.0.0")

	resume()
	term.Press("U")
	term.Await("Check now")
	term.Press("i")
	term.Await("updated from 1.0.0 to 1.1.0", "CHAT-1")
	term.Press("3")
	term.Await("U v1.1.0")
	rig.Omits(t, term.Screen(), "is available")
	rig.Equal(t, "the session", s.Do("echo alive"), "alive")
	term.Press("q")
	rig.Equal(t, "the exit code", term.Wait(), 0)
}

func TestTheDashboardIsQuietOfflineAndChecksWhenAsked(t *testing.T) {
	i := native.install(t)
	i.publish("v1.1.0", i.good())
	answer := make(chan struct{})
	i.server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		select {
		case <-answer:
		case <-r.Context().Done():
		}
		panic(http.ErrAbortHandler)
	})
	term := i.Terminal(80, 24)
	rig.Eventually(t, "the check", func() bool { return len(i.server.Requests()) > 0 })
	term.Await("U v1.0.0")
	term.Press("?")
	term.Await("Keys") // it answers while the server does not
	term.Press("q")
	close(answer)
	i.Await(i.dir + "/state/update-check.json")
	gone(term, "Keys")
	rig.Omits(t, term.Screen(), "UPDATE_", "available")

	i.server.Intercept(nil)
	term.Press("U")
	term.Await("No check has succeeded yet")
	term.Press("c")
	term.Await("MultiChat 1.1.0 is available")
}

func TestTheNextLaunchTellsOfARollback(t *testing.T) {
	i := native.install(t)
	i.publishStandin()
	i.With("STANDIN=fails in-place").Run("update", "install").Exits(1)
	i.Terminal(80, 24).Await("did not go through", "rolled back to 1.0.0")
}
