//go:build unix

package cleanup_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"multichat/test/rig"
)

// A landing is a session with changes of every shape, and a checkout with edits of the user's.
type landing struct {
	work
	tip, before string
}

func newLanding(s shop, files int) landing {
	for _, file := range []string{"gone/file", "was-file", "was-folder/file", "staged.txt"} {
		s.Write(filepath.Join(s.repo, file), file+"\n")
	}
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-qm", "Add more")
	l := landing{work: s.finished()}
	l.git("rm", "-qr", "gone", "was-file", "was-folder")
	for _, file := range []string{"was-file/file", "was-folder", "src/app.txt", "a.dat", "b.dat", "new/é .txt"} {
		l.write(file, "the session's\n")
	}
	for i := range files {
		l.write(fmt.Sprintf("many/%d/%d", i%10, i), "the same\n")
	}
	rig.Must(s.T, os.Symlink("src", l.at("link")))
	l.git("add", ".")
	l.git("commit", "-qm", "Work")
	l.Write(l.mine("staged.txt"), "staged\n")
	l.Git(l.repo, "add", "staged.txt")
	l.Write(l.mine("staged.txt"), "staged, then edited\n")
	l.Write(l.mine("notes.txt"), "untracked\n")
	l.tip, l.before = l.git("rev-parse", "main"), l.checkout()
	return l
}

func (l landing) mine(file string) string { return filepath.Join(l.repo, file) }

func (l landing) checkout() string {
	var text strings.Builder
	for line := range strings.Lines(l.files(l.repo)) {
		if !strings.HasPrefix(line[2:], ".git/") || strings.Contains(line, ".lock") || strings.Contains(line, "multichat-merge") {
			text.WriteString(line)
		}
	}
	return text.String() + l.Git(l.repo, "rev-parse", "HEAD") + l.Git(l.repo, "ls-files", "--stage", "-v")
}

func (l landing) untouched() { l.T.Helper(); rig.Equal(l.T, "the checkout", l.checkout(), l.before) }

func (l landing) whole() {
	l.T.Helper()
	rig.Equal(l.T, "main's files", l.git("diff", "--name-only", "main", "HEAD"), "")
	rig.Equal(l.T, "the status", l.Git(l.repo, "status", "--porcelain", "--ignored"), "MM staged.txt\n?? notes.txt")
	rig.Equal(l.T, "the user's edits", l.Git(l.repo, "show", ":staged.txt")+l.Read(l.mine("staged.txt")), "stagedstaged, then edited\n")
	rig.Omits(l.T, l.checkout(), ".lock", "multichat-merge", `"/gone`)
}

// wholeOrUntouched looks as any command does, and puts a merged checkout back for the next round.
func (l *landing) wholeOrUntouched() (merged bool) {
	l.T.Helper()
	rig.Equal(l.T, "warnings", l.Run("status").OK().Stderr, "")
	if merged = l.git("rev-parse", "main") != l.tip; merged {
		l.whole()
		l.Git(l.repo, "read-tree", "-m", "-u", "HEAD", l.tip)
		l.Git(l.repo, "update-ref", "HEAD", l.tip)
		l.before = l.checkout()
	}
	l.untouched()
	return merged
}

func (l landing) hook(name, body string) string {
	return l.Script(filepath.Join(l.repo, ".git", "hooks", name), body)
}

// inGroup starts a merge in a process group of its own, as a terminal does.
func (l landing) inGroup() *rig.Process {
	cmd := l.Command("merge", l.ID)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return l.Launch(cmd)
}

func TestAMergeThatFailsChangesNothingAndCanBeTriedAgain(t *testing.T) {
	l := newLanding(newShop(t), 0)
	for _, lock := range []string{"refs/heads/main.lock", "index.lock", "HEAD.lock"} {
		path := l.Write(l.mine(".git/"+lock), "")
		l.Run("merge", l.ID).Exits(3, "CHECKOUT_BUSY", lock, "Nothing was changed")
		rig.Must(t, os.Remove(path))
		l.untouched()
	}
	hook := l.hook("reference-transaction", `[ "$1" != prepared ] || { echo not today >&2; exit 1; }`)
	l.Run("merge", l.ID).Exits(1, "not today", "Nothing was changed")
	rig.Must(t, os.Remove(hook))
	l.untouched()

	l.Write(l.mine(".git/info/attributes"), "*.dat filter=f\n")
	l.git("config", "filter.f.required", "true")
	l.git("config", "filter.f.clean", "cat")
	l.git("config", "filter.f.smudge", "test %f != b.dat && cat")
	l.Run("merge", l.ID).Exits(1, "b.dat", "Nothing was changed")
	l.untouched()
	l.git("config", "filter.f.smudge", "test -f notes.txt && cat") // it runs in the checkout
	l.hook("post-merge", "git rev-parse ORIG_HEAD >"+rig.Quote(l.Path("hook ran")))
	l.merge()
	l.whole()
	rig.Equal(t, "what the hook saw", l.Read("hook ran"), l.tip+"\n")
	rig.Equal(t, "the files that Git must read again", l.Git(l.repo, "diff-files", "--name-only"), "staged.txt")
}

// The hook runs between the plan and the first rename, and the file is among the last.
func TestAnEditDuringAMergeStopsItHalfwayAndStays(t *testing.T) {
	l := newLanding(newShop(t), 0)
	l.hook("reference-transaction", `[ "$1" != prepared ] || echo late >was-folder/late`)
	l.Run("merge", l.ID).Exits(3, "was-folder", "Nothing was changed")
	rig.Equal(t, "the edit", l.Read(l.mine("was-folder/late")), "late\n")
	rig.Must(t, os.Remove(l.mine("was-folder/late")))
	l.untouched()
}

func TestAMergeIsKilledInEachHookAndFilter(t *testing.T) {
	l := newLanding(newShop(t), 0)
	l.Write(l.mine(".git/info/attributes"), "b.dat filter=f\n")
	stall := l.Script("stall", `read at <`+rig.Quote(l.Path("at"))+`; if [ $at = $1 ]; then echo $PPID >`+rig.Quote(l.Path("git"))+`; : >`+
		rig.Quote(l.Path("reached"))+`; exec sleep 600; fi`)
	l.hook("reference-transaction", "exec "+rig.Quote(stall)+` "$1"`)
	l.git("config", "filter.f.smudge", rig.Quote(stall)+" smudge; cat")
	for _, c := range []struct {
		at     string
		signal syscall.Signal
		whom   string
	}{
		{"smudge", syscall.SIGINT, "all"}, {"smudge", syscall.SIGKILL, "multichat"},
		{"prepared", syscall.SIGKILL, "all"}, {"prepared", syscall.SIGKILL, "multichat"}, {"prepared", syscall.SIGKILL, "git"},
		{"committed", syscall.SIGKILL, "all"},
	} {
		l.Write("at", c.at+"\n")
		merge := l.inGroup()
		l.Await("reached")
		rig.Must(t, os.Remove(l.Path("reached")))
		l.Write("at", "none\n")
		git, err := strconv.Atoi(strings.TrimSpace(l.Read("git")))
		rig.Must(t, err)
		rig.Must(t, syscall.Kill(map[string]int{"all": -merge.PID, "multichat": merge.PID, "git": git}[c.whom], c.signal))
		rig.Eventually(t, "the merge to end", func() bool { return !merge.Running() })
		rig.Equal(t, fmt.Sprint("merged after ", c), l.wholeOrUntouched(), c.at == "committed")
	}
}

// halfway kills a merge and its git once some of its files are in place.
func (l *landing) halfway() {
	for range 50 {
		merge := l.inGroup()
		for merge.Running() && !l.Exists(l.mine("b.dat")) {
			time.Sleep(50 * time.Microsecond)
		}
		_ = syscall.Kill(-merge.PID, syscall.SIGKILL)
		merge.Wait()
		l.KillAll()
		if l.Exists(l.mine("b.dat")) && l.git("rev-parse", "main") == l.tip {
			return
		}
		l.wholeOrUntouched()
	}
	l.T.Skip("no kill came in time")
}

func TestRecoveryKeepsWhatTheUserDidSince(t *testing.T) {
	l := newLanding(newShop(t), 300)
	l.halfway()
	// Git tells its user to delete these.
	for _, lock := range []string{"index.lock", "HEAD.lock", "ORIG_HEAD.lock", "refs/heads/main.lock"} {
		_ = os.Remove(l.mine(".git/" + lock))
	}
	l.Write(l.mine("a.dat"), "edited since\n")
	l.Write(l.mine("b.dat"), "committed since\n")
	l.Git(l.repo, "add", "b.dat")
	l.Git(l.repo, "commit", "-qm", "Mine", "b.dat")
	other := l.With("MULTICHAT_HOME=" + l.Path("other home"))
	lock := l.Write(l.mine(".git/index.lock"), "")
	other.Run("status").Exits(0, "cut short", "index.lock")
	rig.Must(t, os.Remove(lock))
	rig.Equal(t, "warnings", other.Run("status").OK().Stderr, "")
	rig.Equal(t, "the status", l.Git(l.repo, "status", "--porcelain"), "MM staged.txt\n?? a.dat\n?? notes.txt")
	rig.Equal(t, "the user's files", l.Read(l.mine("a.dat"))+l.Read(l.mine("b.dat")), "edited since\ncommitted since\n")
}

// MULTICHAT_TEST_SEED and MULTICHAT_TEST_ROUNDS make a longer or another run.
func TestAMergeIsWholeOrUntouchedAfterRandomSignals(t *testing.T) {
	seed, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_SEED"), "1"))
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("MULTICHAT_TEST_ROUNDS"), "6"))
	l, r := newLanding(newShop(t), 300), rand.New(rand.NewPCG(uint64(seed), 0))
	outcomes := map[string]int{}
	for round := range rounds {
		sign := []string{".git/multichat-merge", ".git/multichat-merge/locking", ".git/index.lock", "a.dat", "was-folder/file", "was-file/file"}[r.IntN(6)]
		delay, had := time.Duration(r.Float64()*r.Float64()*float64(8*time.Millisecond)), l.Exists(l.mine(sign))
		merge := l.inGroup()
		for merge.Running() && l.Exists(l.mine(sign)) == had {
			time.Sleep(50 * time.Microsecond)
		}
		time.Sleep(delay)
		switch round % 3 {
		case 0:
			_ = syscall.Kill(-merge.PID, syscall.SIGINT)
		case 1:
			_ = syscall.Kill(-merge.PID, syscall.SIGKILL)
		default:
			merge.Kill()
		}
		code := merge.Wait().Code
		half := l.Exists(l.mine(".git/multichat-merge/swap.json"))
		merged := l.wholeOrUntouched()
		if code >= 0 {
			rig.Equal(t, "it told the truth", code == 0, merged)
		}
		if outcomes[fmt.Sprintf("swapping=%v merged=%v", half, merged)]++; t.Failed() {
			t.Fatalf("in round %d, after %s", round, sign)
		}
	}
	l.merge()
	l.whole()
	t.Log(outcomes)
}

func TestAMergeWritesFilesAsGitWould(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, "docs/page", "page\n")
	s.Git(s.repo, "symbolic-ref", "refs/heads/master", "refs/heads/main")
	w := s.finished("--canonical-ref", "master")
	w.commit(".gitattributes", "*.bat eol=crlf\n")
	w.commit("src/run.bat", "run\n")
	w.commit("docs/page", "another page\n")
	s.Git(s.repo, "sparse-checkout", "set", "--sparse-index", "src")
	// An edit in the second of its entry, which only the index's own time gives away.
	s.Git(s.repo, "config", "core.trustCtime", "false")
	readme, then := filepath.Join(s.repo, "README.md"), time.Now().Add(-time.Hour)
	rig.Must(t, os.Chtimes(readme, then, then))
	s.Git(s.repo, "add", "README.md")
	s.Write(readme, "# SHOP\n")
	rig.Must(t, cmp.Or(os.Chtimes(readme, then, then), os.Chtimes(filepath.Join(s.repo, ".git", "index"), then, then)))
	w.merge()
	rig.Equal(t, "the file", s.Read(filepath.Join(s.repo, "src/run.bat")), "run\r\n")
	rig.Equal(t, "a folder outside the cone exists", s.Exists(filepath.Join(s.repo, "docs")), false)
	rig.Equal(t, "the status", s.Git(s.repo, "status", "--porcelain"), "M README.md")
	rig.Equal(t, "the other name", s.Git(s.repo, "symbolic-ref", "refs/heads/master"), "refs/heads/main")
}
