//go:build unix

package backends

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestTheDashboardShowsAServiceStartFailAndStartAgain(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	script := w.Script("server/run.sh", `echo warming up; until [ -e go ]; do sleep 0.1; done; [ -e mended ] || exit 7; exec "$@"`)
	w.Set("backends", []object{{"name": "local", "url": address(w.FirstPort), "startFolder": filepath.Dir(script), "start": append([]string{script}, rig.LlamaCommand(t, w.FirstPort)...)}})
	w.Run("room", "create", "r", "--model", "local/tiny", "--chats", "1").OK()
	w.Run("room", "send", "r", "1", "hello").OK()
	term := w.Terminal(80, 24)
	term.Await("Rooms")
	term.Press("6")
	term.Await("local/tiny", "b backends")
	term.Press("Enter")
	term.Await("Its server is starting")
	term.Press("Escape")
	term.Await("enter write")
	term.Press("b")
	term.Await("STARTING", "local is starting: warming up")
	w.Write("server/go", "")
	term.Await("FAILED", "exited with code 7")
	w.Write("server/mended", "")
	term.Press("s")
	term.Await("READY", "local/tiny")
	term.Press("y")
	term.Await("Copied the diagnostics", "started by multichat")
	term.Press("Enter")
	term.Await("S stop")
	term.Press("S")
	term.Await("Stop local?")
	term.Press("y")
	term.Await("STOPPED", "It starts when a chat needs it")
}
