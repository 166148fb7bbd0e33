package cleanup_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (w work) trashed(file string) string {
	return filepath.Join(w.Home, "workspaces", ".trash", strings.TrimPrefix(w.ID, "session-"), "files", file)
}

func TestAnOnlyCopyStaysUntilTheUserDeletesIt(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, ".worktreeinclude", ".env\n")
	s.Write(filepath.Join(s.repo, ".env"), "TOKEN=1\n")
	w, other := s.finished(), s.finished()
	w.write(".env", "TOKEN=2\n")
	w.write("data.db", "rows")
	other.write("src/other.db", "rows")
	before := w.state()
	w.write("build/app.bin", strings.Repeat("x", 1e6))
	s.Set("autoCleanSafeWorktrees", true)
	w.age(2 * day)
	other.age(2 * day)
	s.Run("chores").OK()
	rig.Contains(t, s.Run("trash", "list", "--json").OK().Stdout, `"expiresAt": null`)
	rig.Contains(t, s.Run("trash", "list").OK().Stdout, "stays", "only copy of .env, data.db", "multichat trash empty SESSION")
	w.stays(".env", "data.db")
	rig.Equal(t, "the build output still takes space", w.entry().Bytes > 1e6, false)

	s.Run("trash", "empty", other.ID).Exits(2, "CONFIRMATION_REQUIRED", "src/other.db")
	s.Run("trash", "empty", other.ID, "--yes").OK()
	s.Run("trash", "empty", other.ID, "--yes").Exits(1, "NOT_IN_TRASH")
	s.collect()
	_, notes := w.restore()
	rig.Contains(t, notes, "build output")
	rig.Equal(t, "the worktree", w.state(), before)
}

func TestAnotherCopyMustStillBeThereAtExpiry(t *testing.T) {
	merged := func(w work) { w.commit("a", "a"); w.squash() }
	nothing := func(work) {}
	for _, c := range []struct {
		name          string
		before, after func(work)
		keeps         string // a path, or a rescue ref
	}{
		{"all is as it was", merged, nothing, ""},
		{"the user's file changed", nothing, func(w work) { w.Write(filepath.Join(w.repo, ".env"), "TOKEN=2\n") }, ".env"},
		{"the user's file is gone", nothing, func(w work) { rig.Must(w.T, os.Remove(filepath.Join(w.repo, ".env"))) }, ".env"},
		{"a late file", nothing, func(w work) { w.Write(w.trashed("late.txt"), "late") }, "late.txt"},
		{"a late edit", nothing, func(w work) { w.Write(w.trashed("src/app.txt"), "late") }, "src/app.txt"},
		{"main was reset", merged, func(w work) { w.Git(w.repo, "reset", "-q", "--hard", "HEAD^") }, "/head"},
		{"main was renamed", func(w work) { w.commit("a", "a"); w.Git(w.repo, "merge", "-q", w.Branch) }, func(w work) { w.Git(w.repo, "branch", "-m", "trunk") }, ""},
		{"the base was dropped", nothing, func(w work) { w.Git(w.repo, "reset", "-q", "--hard", "HEAD^") }, "/head"},
		{"a commit was reset away", func(w work) { w.commit("a", "a"); w.git("reset", "-q", "--hard", "main") }, nothing, "/reflog-"},
		{"a commit was left detached", func(w work) {
			w.git("switch", "-q", "--detach")
			w.commit("a", "a")
			w.git("switch", "-q", w.Branch)
		}, nothing, "/reflog-"},
		{"commits were amended, rebased and made again", func(w work) {
			w.commit("a", "first")
			w.write("a", "second")
			w.git("commit", "-qa", "--amend", "-m", "Better")
			w.Commit(w.repo, "b", "b")
			w.git("rebase", "-q", "main")
			w.git("reset", "-q", "--soft", "HEAD^")
			w.git("commit", "-qm", "Best")
			w.Git(w.repo, "merge", "-q", w.Branch)
		}, nothing, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newShop(t)
			s.Commit(s.repo, ".worktreeinclude", ".env\n")
			s.Write(filepath.Join(s.repo, ".env"), "TOKEN=1\n")
			w := s.finished()
			c.before(w)
			rig.Equal(t, "removed", w.cleanup("--apply")[0].Removed, true)
			if c.after(w); c.keeps == "" {
				w.expires()
				return
			}
			w.wait(15 * day)
			e := w.entry()
			if e.ExpiresAt != nil || len(e.OnlyCopies) != 1 || !strings.Contains(e.OnlyCopies[0], c.keeps) {
				t.Fatalf("got %+v, want it kept by %s", e, c.keeps)
			}
			w.collect()
			w.restore()
		})
	}
}

func TestASubmodulesIgnoredFilesCount(t *testing.T) {
	s := newShop(t)
	precious := s.withSubmodule()
	built := s.finished()
	built.git("submodule", "-q", "update", "--init")
	for _, w := range []work{precious, built} {
		w.Write(filepath.Join(w.adminDir(), "modules", "lib", "info", "exclude"), "*.db\ntarget\n")
		w.write("lib/target/lib.a", "built")
	}
	precious.write("lib/data.db", "rows")
	s.cleanup("--apply")
	built.expires()
	precious.stays("lib/data.db")
	precious.restore()
	rig.Equal(t, "the files", s.Read(precious.at("lib/data.db"))+strconv.FormatBool(s.Exists(precious.at("lib/target"))), "rowsfalse")
}

// The model knows what each file is because it made it so, and reads no path.
func TestRandomIgnoredFiles(t *testing.T) {
	seed, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_SEED"), "1"))
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_ROUNDS"), "4"))
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	s := newShop(t)
	s.Commit(s.repo, ".gitignore", "*.db\n*.pyc\nnode_modules\n/target/\n/dist/*\n/data/\n/bin/\n/app/bin\n/app/obj\n")
	s.Commit(s.repo, ".gitattributes", "dos.txt eol=crlf\nid.txt ident\n")
	for file, text := range map[string]string{"tools/build/run.sh": "x", "app/empty": "", "dos.txt": "a\n", "id.txt": "$Id$\n", "dist/kept.o": "x"} {
		s.Write(filepath.Join(s.repo, file), text)
	}
	s.Git(s.repo, "add", "-f", ".")
	s.Git(s.repo, "commit", "-qm", "Add more")
	output := []string{"node_modules/a/%d.db", "src/node_modules/%d", "data/node_modules/%d", "target/x/%d", "dist/%d.js", "src/%d.pyc", "app/obj/%d"}
	own := []string{"%d.db", "src/é %d.db", "tools/build/%d.db", "build/%d.db", "data/target/%d.csv", "data/%d", "bin/%d.sh"}
	for round := range rounds {
		w := s.finished()
		var only, lasting, expiring []string
		for i := range random.IntN(9) {
			kind := random.IntN(3)
			patterns := [][]string{output, own, own}[kind]
			file := fmt.Sprintf(patterns[random.IntN(len(patterns))], 100*round+i)
			w.write(file, file)
			switch kind {
			case 0:
				expiring = append(expiring, file)
			case 1:
				only, lasting = append(only, file), append(lasting, file)
			case 2:
				s.Write(filepath.Join(s.repo, file), file)
				lasting = append(lasting, file)
			}
		}
		if w.removed("NO_OWN_COMMITS"); only == nil {
			w.expires()
			continue
		}
		slices.Sort(only)
		w.stays(only...)
		w.restore()
		for _, file := range lasting {
			rig.Equal(t, file, s.Read(w.at(file)), file)
		}
		for _, file := range expiring {
			rig.Equal(t, file+" exists", s.Exists(w.at(file)), false)
		}
		rig.Equal(t, "git status", w.git("status", "--porcelain"), "")
	}
}
