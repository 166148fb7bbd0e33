package cleanup_test

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestAMergeOverAnOpenFileChangesNothing(t *testing.T) {
	w := newShop(t).finished()
	w.commit("README.md", "new\n")
	w.commit("src/app.txt", "new\n")
	file, err := os.Open(filepath.Join(w.repo, "src/app.txt"))
	rig.Must(t, err)
	defer file.Close()
	w.Run("merge", w.ID).Exits(1, "FILE_IN_USE", "app.txt", "Nothing was changed")
	rig.Equal(t, "the checkout", w.Read(filepath.Join(w.repo, "README.md"))+w.Git(w.repo, "status", "--porcelain"), "# shop\n")
	rig.Must(t, file.Close())
	w.merge()
	w.mainHasItsFiles()
}
