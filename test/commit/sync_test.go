package commit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

type synced struct {
	From, Commit, Prompt string
	Changed, Asked       bool
	Committed            *committed
	Conflicts, Notes     []string
}

func (w work) sync(args ...string) (s synced) {
	w.T.Helper()
	w.Run(append([]string{"sync", w.ID, "--json"}, args...)...).OK().JSON(&s)
	rig.Equal(w.T, "the commit that it names", s.Commit, w.git("rev-parse", "HEAD"))
	rig.Equal(w.T, "the stash", w.git("stash", "list"), "")
	return s
}

func (s synced) conflicts() string { return strings.Join(s.Conflicts, " ") }
func (s synced) notes() string     { return strings.Join(s.Notes, "\n") }

// merged merges the session, after which main has exactly its files and nothing keeps it.
func (w work) merged(flags ...string) {
	w.T.Helper()
	w.Run(append([]string{"merge", w.ID}, flags...)...).OK()
	rig.Equal(w.T, "what main and the session differ in", w.git("diff", "--stat", "main"), "")
	var items []struct{ Verdict, Reason string }
	w.Run("cleanup", "--json", w.ID).OK().JSON(&items)
	rig.Equal(w.T, "the verdict, since "+items[0].Reason, items[0].Verdict, "SAFE")
}

// hostile are the settings with which a plain git merge would refuse, stash or squash.
func (w work) hostile() {
	w.git("config", "merge.ff", "only")
	w.git("config", "merge.autoStash", "true")
	w.git("config", "branch."+w.Branch+".mergeOptions", "--squash -X theirs")
}

func TestSyncLeavesOtherUncommittedWorkAsItIs(t *testing.T) {
	s := mainShop(t)
	w := s.finished()
	w.hostile()
	rig.Equal(t, "a sync with nothing new", w.sync().Changed, false)
	tip := s.Commit(s.repo, "first.txt", "first\n")
	rig.Equal(t, "a fast-forward", w.sync().Commit, tip)

	own := s.Commit(w.Workspace, "app.txt", edited("2", "two"))
	tip = s.Commit(s.repo, "app.txt", edited("8", "eight"))
	w.write("staged.txt", "staged\n")
	w.git("add", "staged.txt")
	w.write("README.md", "edited\n")
	w.write("new.txt", "new\n")
	before := w.status()
	got := w.sync()
	rig.Equal(t, "the outcome", got.Changed && got.From == "main" && got.Committed == nil, true)
	rig.Equal(t, "the parents", w.git("log", "-1", "--format=%P"), own+" "+tip)
	rig.Equal(t, "the file", w.read("app.txt"), strings.Replace(edited("2", "two"), "8", "eight", 1))
	rig.Equal(t, "the uncommitted work", w.status(), before)
	rig.Equal(t, "main", w.git("rev-parse", "main"), tip)
	rig.Contains(t, w.Run("sync", w.ID).OK().Stdout, "Nothing to sync")
}

func TestSyncCommitsTheWorkThatItTouches(t *testing.T) {
	s := newShop(t)
	w := s.finished("--task", "Spell two")
	w.write("app.txt", edited("2", "two"))
	s.Commit(s.repo, "app.txt", edited("8", "eight"))
	s.hook("pre-commit", "echo not yet; exit 1")
	w.refuses(1, "sync", "COMMIT_FAILED", "not yet", "needs the session's work in a commit", "sync again")
	s.hook("pre-commit", "true")
	s.hook("post-merge", `echo "$MULTICHAT_SESSION_ID" > "$HOME/merged-in"`)
	rig.Equal(t, "what it committed", w.sync().Committed.files(), "modified app.txt")
	rig.Equal(t, "the hook's session", s.Read(filepath.Join(s.User, "merged-in")), w.ID+"\n")
	rig.Equal(t, "that commit", w.git("log", "-1", "--format=%s", "HEAD^"), "Spell two")
	rig.Contains(t, w.read("app.txt"), "two", "eight")
	w.merged()
}

func TestAConflictChangesNothingUnlessAsked(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.hostile()
	for _, round := range []string{"first", "second"} {
		w.write("app.txt", edited("2", "the session's "+round))
		w.write(round+".txt", "new\n")
		s.Commit(s.repo, "app.txt", edited("2", "main's "+round))
		s.Commit(s.repo, "other.txt", round)
		w.refuses(1, "sync", "MERGE_CONFLICT", "in:\n  app.txt\n", "--ask")

		got := w.sync("--ask")
		rig.Equal(t, "the conflicts", got.conflicts(), "app.txt")
		rig.Equal(t, "asked", got.Asked, false)
		rig.Contains(t, got.Prompt, "app.txt", "main", "git commit")
		rig.Contains(t, w.read("app.txt"), "<<<<<<< HEAD\nthe session's "+round, "main's "+round, ">>>>>>> refs/heads/main")
		w.git("merge", "--abort")
		rig.Equal(t, "the work after an abort", w.read("app.txt")+w.read(round+".txt"), edited("2", "the session's "+round)+"new\n")

		w.sync("--ask")
		w.refuses(1, "sync", "MERGE_CONFLICT", "under way", "app.txt")
		w.refuses(1, "commit", "CONFLICTS_UNRESOLVED")
		rig.Contains(t, w.Run("sync", "--ask", w.ID).OK().Stdout, "paste this into its chat", got.Prompt)
		w.write("app.txt", edited("2", "both"))
		w.refuses(1, "sync", "OPERATION_IN_PROGRESS", "multichat commit")
		if round == "first" {
			w.commit()
		} else {
			w.git("commit", "-a", "--no-edit")
		}
		rig.Equal(t, "the message", w.message(), "Merge branch 'main' into "+w.Branch)
		rig.Equal(t, "main's other file", w.read("other.txt"), round)
		w.merged()
	}
}

func TestSyncRemembersASquash(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.write("debug.txt", "debug\n")
	w.write("app.txt", edited("2", "two"))
	w.commit()
	w.merged("--squash")
	rig.Must(t, os.Remove(w.at("debug.txt")))
	w.write("app.txt", edited("2", "TWO"))
	s.Commit(s.repo, "other.txt", "other\n")
	rig.Equal(t, "notes", w.sync().notes(), "")
	rig.Equal(t, "the removed file is back", w.Exists(w.at("debug.txt")), false)
	rig.Equal(t, "the files", w.read("app.txt")+w.read("other.txt"), edited("2", "TWO")+"other\n")
	w.write("debug.txt", "again\n")
	w.commit()
	w.merged("--squash")

	w.git("rm", "-q", "debug.txt")
	w.write("app.txt", edited("2", "2nd"))
	w.write("README.md", "the session's\n")
	s.Commit(s.repo, "README.md", "main's\n")
	s.Commit(s.repo, "other.txt", "more\n")
	w.refuses(1, "sync", "in:\n  README.md\nNothing")
	w.sync("--ask")
	w.git("merge", "--abort")
	rig.Equal(t, "after an abort", w.status()+w.read("README.md"), "the session's\n")
	rig.Equal(t, "the conflicts", w.sync("--ask").conflicts(), "README.md")
	rig.Contains(t, w.read("README.md"), "<<<<<<< HEAD\nthe session's\n", "(main)")
	w.refuses(1, "commit", "CONFLICTS_UNRESOLVED")
	w.write("README.md", "both\n")
	w.commit()
	rig.Equal(t, "the second parent", w.git("rev-parse", "HEAD^2"), w.git("rev-parse", "main"))
	rig.Equal(t, "the removed file is back", w.Exists(w.at("debug.txt")), false)
	rig.Equal(t, "the files", w.read("app.txt")+w.read("other.txt"), edited("2", "2nd")+"more\n")
	w.merged("--squash")
}

func TestSyncKeepsWorkThatMainReverted(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	s.Commit(w.Workspace, "feature.txt", "feature\n")
	w.merged()
	s.Git(s.repo, "revert", "--no-edit", "-m", "1", "HEAD")
	s.Commit(s.repo, "other.txt", "other\n")
	rig.Contains(t, w.sync().notes(), "main reverted work")
	rig.Equal(t, "the files", w.read("feature.txt")+w.read("other.txt"), "feature\nother\n")
	w.merged()
}

func TestSyncSaysWhenDroppedWorkComesBack(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	s.Commit(w.Workspace, "first.txt", "first\n")
	w.merged("--squash")
	w.git("reset", "-q", "--hard", "HEAD^")
	s.Commit(w.Workspace, "second.txt", "second\n")
	w.Run("merge", w.ID).Exits(1, "MERGED_WORK_DROPPED")
	rig.Contains(t, w.sync().notes(), "brought back", "first.txt")
	w.merged()
}

func TestAMergeDriverFavoursTheSessionsSide(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, ".gitattributes", "app.txt merge=ours\n")
	s.Git(s.repo, "config", "merge.ours.driver", "true")
	w := s.finished()
	s.Commit(w.Workspace, "app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	w.sync()
	rig.Equal(t, "the file", w.read("app.txt"), "the session's\n")
}

func TestSyncOverwritesNothingThatNoCommitHas(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.write("app.txt", "the session's\n")
	w.write("local.db", "rows\n")
	w.write("data/old.db", "rows\n")
	w.git("update-index", "--skip-worktree", "README.md")
	w.write("README.md", "hidden\n")
	for _, file := range []string{"local.db", "data", "README.md", "app.txt"} {
		s.Write(filepath.Join(s.repo, file), "main's\n")
	}
	s.Git(s.repo, "add", "-f", ".")
	s.Git(s.repo, "commit", "-qm", "Track them")
	w.refuses(1, "sync --ask", "LOCAL_FILES_IN_THE_WAY", ":\n  README.md\n  data/old.db\n  local.db\n")
	w.write("app.txt", lines)
	w.refuses(1, "sync", "LOCAL_FILES_IN_THE_WAY")
	rig.Equal(t, "the files", w.read("local.db")+w.read("data/old.db")+w.read("README.md"), "rows\nrows\nhidden\n")
}

func TestSubmodulesFollowMain(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	w := s.finished()
	bump := func(text string) {
		s.Commit(filepath.Join(s.repo, "lib"), "lib.txt", text)
		s.Git(s.repo, "commit", "-qam", "Move the library")
	}
	bump("1\n")
	s.Git(s.repo, "submodule", "-q", "add", s.Repo("tools"), "tools")
	s.Git(s.repo, "commit", "-qm", "Add the tools")
	s.Commit(w.Workspace, "own.txt", "own\n")
	rig.Equal(t, "notes", w.sync().notes(), "")
	rig.Equal(t, "the library", w.read("lib/lib.txt")+w.status(), "1\n")
	rig.Equal(t, "the new one is filled", w.Exists(w.at("tools/README.md")), true)
	w.merged()

	// One that cannot follow must not be committed back to where it was.
	bump("2\n")
	w.write("lib/lib.txt", "edited\n")
	w.write("app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	rig.Contains(t, w.sync("--ask").notes(), "The submodule lib has not followed", "submodule update")
	for _, text := range []string{"both\n", "more\n"} {
		w.write("app.txt", text)
		rig.Contains(t, w.commit().left(), "lib: the submodule is behind")
		rig.Equal(t, "the pin", w.git("rev-parse", "HEAD:lib"), w.git("rev-parse", "main:lib"))
	}
	rig.Equal(t, "the edit", w.read("lib/lib.txt"), "edited\n")
}

func TestSecretsStayEncrypted(t *testing.T) {
	s := newShop(t)
	s.In(s.repo).Exec(rig.Need(t, "git-crypt"), "init").OK()
	s.Commit(s.repo, ".gitattributes", "*.secret filter=git-crypt diff=git-crypt\n")
	s.Commit(s.repo, "rate.secret", "rate=1\n")
	w := s.finished()
	w.write("own.secret", "hunter2\n")
	w.commit()
	s.Commit(s.repo, "rate.secret", "rate=2\n")
	w.sync()
	rig.Equal(t, "main's secret", w.read("rate.secret"), "rate=2\n")

	// Git merges no encrypted file, and puts no markers in it.
	w.write("rate.secret", "rate=3\n")
	s.Commit(s.repo, "rate.secret", "rate=4\n")
	rig.Equal(t, "the conflicts", w.sync("--ask").conflicts(), "rate.secret")
	w.refuses(1, "commit", "CONFLICTS_UNRESOLVED", "rate.secret")
	w.write("rate.secret", "rate=7\n")
	w.commit()
	rig.Omits(t, w.git("log", "-p", "-m", "--text", "--no-textconv"), "hunter2", "rate=")

	s.In(s.repo).Exec("git-crypt", "lock").OK()
	w.write("late.secret", "hunter2\n")
	rig.Equal(t, "a commit after the lock fails", w.Run("commit", w.ID).Code, 1)
	locked := s.finished()
	locked.write("new.secret", "hunter2\n")
	locked.refuses(1, "commit", "CRYPT_CLEAR", "new.secret")
}

func TestSyncTakesTheLocalBranchAndFetchesNothing(t *testing.T) {
	s := newShop(t)
	origin := s.repo
	s.repo = s.Clone(origin, "clone")
	w := s.finished("--canonical-ref", "origin/main")
	s.Commit(origin, "remote.txt", "remote\n")
	tip := s.Commit(s.repo, "local.txt", "local\n")
	rig.Equal(t, "the tip", w.sync().Commit, tip)
}

func TestLandConcludesAMergeThatWasResolved(t *testing.T) {
	s := newShop(t)
	for _, resolution := range []string{"both\n", "the session's\n"} { // with the second, no file differs from HEAD
		w := s.finished()
		w.write("app.txt", "the session's\n")
		s.Commit(s.repo, "app.txt", "main's, for "+w.ID+"\n")
		w.sync("--ask")
		before := w.git("rev-parse", "main")
		rig.Equal(t, "a landing with markers fails", w.Run("land", "--commit", w.ID).Code, 1)
		rig.Equal(t, "main", w.git("rev-parse", "main"), before)
		w.write("app.txt", resolution)
		w.Run("land", "--commit", w.ID).OK()
		rig.Equal(t, "main's file", s.Read(filepath.Join(s.repo, "app.txt")), resolution)
	}
}
