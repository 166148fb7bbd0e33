package windows

import (
	"fmt"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestExecRunsBesideEachKindOfSession(t *testing.T) {
	t.Parallel()
	for kind, begin := range map[string]func(*rig.World){
		"chat": func(w *rig.World) { start(w) },
		"terminal": func(w *rig.World) {
			w.Run("session", "--no-worktree", "--detach", "--", "ping", "-n", "600", "127.0.0.1").OK()
		},
		"tools": func(w *rig.World) {
			server := w.Spawn("mcp", "--allow-commands")
			server.Write(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start_session","arguments":{"shell":"cmd","noWorktree":true}}}
`)
			server.AwaitOutput("DONE")
			server.CloseInput()
		},
	} {
		t.Run(kind, func(t *testing.T) {
			w := shop(t)
			begin(w)
			s := w.AwaitSessions(1)[0]
			result := w.In("src").Run("exec", "1", "--", "cmd", "/c", "echo %PORT% %CD%& exit 7").Exits(7)
			rig.Equal(t, "the output", strings.TrimSpace(result.Stdout), fmt.Sprint(s.Port, " ", s.Workspace))
			server := rig.WindowsPath(rig.WindowsDevServer(t))
			w.Run("exec", "1", "--detach", "--", server).OK()
			rig.Equal(t, "the page", rig.Get(t, s.Port, "/src/page.txt"), "page")
			rig.Contains(t, w.Run("job", "stop", "1", "1").OK().Stdout, "stopped")
			rig.Equal(t, "the job", rig.Listening(s.Port), false)
			p := w.Spawn("exec", "1", "--", server)
			rig.Get(t, s.Port, "/pid")
			w.Run("close", "1", "--yes").OK()
			rig.Equal(t, "the program", rig.Listening(s.Port), false)
			p.Wait()
		})
	}
}

func TestAnInterruptSparesWhatExecRuns(t *testing.T) {
	w := shop(t)
	w.Set("replyAfterSeconds", 0.5)
	s := start(w)
	s.Send("ping -n 600 127.0.0.1")
	w.Run("exec", "1", "--detach", "--", rig.WindowsPath(rig.WindowsDevServer(t))).OK()
	rig.Get(t, s.Port, "/pid")
	s.Finish(s.Send(":interrupt"))
	rig.Equal(t, "the page", rig.Get(t, s.Port, "/src/page.txt"), "page")
	s.Exit()
	rig.Equal(t, "the job", rig.Listening(s.Port), false)
}

func TestExecBorrowsASlotForAFinishedSession(t *testing.T) {
	t.Parallel()
	linux := rig.New(t)
	w := linux.In(linux.Repo("shop")).Windows(rig.WindowsGit)
	w.Set("autoCleanSafeWorktrees", false)
	s := w.Session("--shell", "cmd")
	s.Exit()
	rig.Contains(t, w.Run("exec", s.ID, "--", "git", "status").OK().Stdout, s.Branch)
	rig.Equal(t, "live sessions", len(w.Status().Sessions), 0)
}
