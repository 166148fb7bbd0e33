//go:build unix

package dashboard

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestKeysOpenAShellAndTheEditorAndRunAnyOperation(t *testing.T) {
	w, _ := shop(t)
	session := w.Session("--task", "login")
	editor := w.Script(filepath.Join(w.Root, "my editor"), `echo "$1" >"$1/opened"`)
	s := open(w.With("SHELL=/bin/sh", "VISUAL="+editor), 120, 30)
	s.row("CHAT-1", "login")
	s.Press("s")
	s.Await("exit leaves this shell")
	s.Enter("sh -c 'echo be$((1))gun; exec sleep 600'")
	s.Await("be1gun")
	s.Press("C-c")
	s.Enter("multichat exec 1 --detach -- sleep $PORT; exit")
	s.row("CHAT-1", "job: sleep")
	s.Press("e")
	w.Await(filepath.Join(session.Workspace, "opened"))
	s.row("CHAT-1", "1 new")

	s.Press(":")
	s.Await("Run an operation")
	s.Press("C-u")
	s.Enter("job stop")
	s.Await("Stop a job")
	s.Press("Tab")
	s.Enter("1")
	s.Await("it started?", "session "+session.ID+" CHAT-1  login")
	s.Press("y")
	s.Await(fmt.Sprint("job 1 | stopped | sleep ", session.Port))
}

// No pause is short enough for a poll to show these.
func TestItIsToldOfChanges(t *testing.T) {
	w, _ := shop(t)
	w.Set("refreshSeconds", 600)
	w.Set("maintenanceRefreshSeconds", 600)
	s := open(w, 120, 40)
	s.Await("No sessions yet")
	session := w.Session("--task", "login")
	s.row("CHAT-1", "FREE")
	session.Write("until [ -e go ]; do sleep 0.05; done; echo the-$((6*7))nd; sleep 600\n")
	s.row("CHAT-1", "WORKING")
	w.Write(filepath.Join(session.Workspace, "go"), "")
	s.Await("the-42nd")
	w.Run("capacity", "5").OK()
	s.Await(" 5 ")
	session.Kill()
	s.row("login", "INTERRUPTED")
}
