package cleanup_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAnUndoIsNotLostToASquashThatWasEdited(t *testing.T) {
	w := newShop(t).finished()
	w.commit("debug.txt", "debug\n")
	w.commit("src/app.txt", edit("2", "two"))
	w.merge("--squash")
	reviewed := strings.Replace(edit("2", "two"), "11", "eleven", 1)
	w.Write(filepath.Join(w.repo, "src/app.txt"), reviewed)
	w.Git(w.repo, "commit", "-qa", "--amend", "-m", "In my own words")
	w.dropDebug()

	before := w.git("rev-parse", "main")
	w.Run("merge", "--squash", w.ID).Exits(1, "MERGED_WORK_DROPPED", "debug.txt", "multichat sync")
	rig.Equal(t, "main", w.git("rev-parse", "main"), before)

	w.git("merge", "-q", "--no-edit", "main")
	w.dropDebug()
	w.merge("--squash")
	rig.Equal(t, "the reviewed file", w.Read(filepath.Join(w.repo, "src/app.txt")), reviewed)
	rig.Equal(t, "main has debug.txt", w.Exists(filepath.Join(w.repo, "debug.txt")), false)
	w.mainHasItsFiles()
}
