//go:build linux

package stress

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestAMergeThatFillsTheDiskChangesNothing(t *testing.T) {
	d, w, repo := onSmallDisk(t)
	s := finished(w, repo, "echo new > README.md; yes | head -c 4000000 > large; git add -A; git commit -qm Work")
	before := w.Git(repo, "rev-parse", "HEAD")
	d.fill(1 << 20)
	w.Run("merge", s.ID).Exits(1, "DISK_FULL", "Nothing was changed")
	rig.Equal(t, "the checkout", w.Git(repo, "rev-parse", "HEAD")+w.Git(repo, "status", "--porcelain"), before)
	d.free()
	w.Run("merge", s.ID).OK()
	rig.Equal(t, "the file", w.Read(filepath.Join(repo, "README.md")), "new\n")
}
