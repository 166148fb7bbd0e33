//go:build linux

package stress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func onSmallDisk(t *testing.T) (*disk, *rig.World, string) {
	d := newDisk(t)
	if d == nil {
		t.Skip("needs " + privilege)
	}
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	return d, w, w.Repo("shop")
}

func finished(w *rig.World, repo, command string) rig.Header {
	return rig.ParseHeader(w.Feed(command+"\n", "session", "--project", repo).OK().Stdout)
}

func TestADeadOwnersSlotComesBackWithRoom(t *testing.T) {
	d, w, repo := onSmallDisk(t)
	s := w.Session("--project", repo)
	s.Do("echo draft > notes.txt")
	s.Send(":bg " + rig.DevServer(t))
	rig.Get(t, s.Port, "/pid")
	rig.Must(t, os.RemoveAll(filepath.Join(w.Home, "state", "sessions", s.ID, "scratch"))) // recovery would gain its room
	d.fill(0)
	s.Kill()
	w.AwaitRow(s.ID, func(row rig.Row) bool { return len(row.Warnings) > 0 }) // a look does not wait for a slow end
	for range 3 {
		rig.Contains(t, strings.Join(w.Status().Sessions[0].Warnings, "\n"), "no space left")
	}
	rig.Equal(t, "whether its server runs", rig.Listening(s.Port), false)
	d.free()
	rig.Equal(t, "the number of slots taken", len(w.Status().Sessions), 0)
	rig.Equal(t, "the number of history entries", len(glob(w.Home, "state", "history", "*")), 1)
	rig.Equal(t, "the draft", w.Session("--resume", s.ID).Do("cat notes.txt"), "draft")
}

func TestAFullDiskIsNamedAndChangesNothing(t *testing.T) {
	d, w, repo := onSmallDisk(t)
	old, live := finished(w, repo, "echo draft > notes.txt"), w.Session("--project", repo)
	d.fill(0)
	for _, args := range [][]string{
		{"session", "--project", repo}, {"session", "--resume", old.ID}, {"discard", old.ID, "--yes"}, {"capacity", "9"},
		{"lock", "x", "--", "true"}, {"lease", "new", "--owner", "me", "--session", live.ID}, {"room", "create", "r"},
	} {
		w.Run(args...).Exits(1, "DISK_FULL", "multichat trash empty")
	}
	d.free()
	rig.Equal(t, "the number of slots taken", len(w.Status().Sessions), 1)
	rig.Equal(t, "the live session's answer", live.Do("echo fine"), "fine")
	rig.Contains(t, w.Run("cleanup", old.ID, "--json").OK().Stdout, `"DIRTY"`)
	w.Run("discard", old.ID, "--yes").OK()
}

func TestTheTrashCanBeEmptiedOnAFullDisk(t *testing.T) {
	d, w, repo := onSmallDisk(t)
	w.Run("discard", finished(w, repo, "head -c 4000000 /dev/zero > large").ID, "--yes").OK()
	d.fill(0)
	w.Run("trash", "empty", "--yes").OK()
	rig.Equal(t, "what is left of the entry", len(glob(w.Home, "state", "trash", "*")), 0)
	rig.Equal(t, "the rescue refs", w.Git(repo, "for-each-ref", "refs/multichat"), "")
	rig.Equal(t, "a new session's file", w.Read(filepath.Join(finished(w, repo, "echo room > file").Workspace, "file")), "room\n")
}
