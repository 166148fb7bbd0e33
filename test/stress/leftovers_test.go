//go:build linux

package stress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestALockThatGitLeftDoesNotKeepASlot(t *testing.T) {
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Script(filepath.Join(repo, ".git", "hooks", "post-checkout"), "touch "+w.Path("begun")+"; sleep 600")
	s := w.SpawnSession("--project", repo)
	w.Await("begun")
	w.Write(filepath.Join(repo, ".git", "packed-refs.lock"), "")
	s.Kill()
	rig.Equal(t, "the number of slots taken", len(w.Status().Sessions), 0)
	rig.Equal(t, "the number of worktrees", len(glob(w.Home, "workspaces", "shop-*")), 0)
}

func TestATrashedWorktreeIsRestoredThoughItsRecordIsDamaged(t *testing.T) {
	w := rig.New(t)
	old := finished(w, w.Repo("shop"), "echo draft > notes.txt")
	w.Run("discard", old.ID, "--yes").OK()
	rig.Must(t, os.Truncate(filepath.Join(w.Home, "state", "sessions", old.ID, "record.json"), 20))
	w.Run("restore", old.ID).OK()
	rig.Equal(t, "the files", w.Session("--resume", old.ID).Do("cat notes.txt README.md"), "draft\n# shop")
}

func TestADeadHoldersProgramIsStoppedThoughItsTicketIsCutShort(t *testing.T) {
	for name, keep := range map[string]func(firstLine int) int{
		"to nothing":         func(int) int { return 0 },
		"in its second line": func(firstLine int) int { return firstLine + 5 },
	} {
		t.Run(name, func(t *testing.T) {
			w := rig.New(t)
			w.Set("stopGraceSeconds", 0.5)
			holder := w.Spawn("lock", "x", "--", witnessProgram(t), w.Root, "holder", "1h", "x")
			holder.AwaitOutput("witnessed")
			holder.Kill()
			ticket := glob(w.Claims(), "resources", "*.jsonl")[0]
			rig.Must(t, os.Truncate(ticket, int64(keep(strings.Index(w.Read(ticket), "\n")))))
			w.Run("lock", "x", "--", witnessProgram(t), w.Root, "next", "0s", "x").OK()
			rig.Equal(t, "the number of clashes", len(glob(w.Root, "clash-*")), 0)
			w.KillAll()
		})
	}
}

func TestAKilledOwnersDraftsLeaveTheSlotIndex(t *testing.T) {
	w := rig.New(t)
	s := w.Session("--project", w.Repo("shop"))
	s.Kill()
	w.Write(filepath.Join(w.Home, "state", "slots", "."+s.ID+".json.123.tmp"), "{")
	w.AwaitSessions(0)
	rig.Equal(t, "the number of files in the index", len(glob(w.Home, "state", "slots", "*")), 0)
}
