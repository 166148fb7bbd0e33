//go:build unix

package shell_test

import (
	"os/exec"
	"testing"

	"multichat/test/rig"
)

func chatIn(w *rig.World, repo string, flags ...string) chat {
	return chat{w.Session(append([]string{"--project", repo}, flags...)...), w.T, w}
}

func TestASessionTakesOnlyItsOwnStash(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "sh", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, shell)
			w := rig.New(t)
			repo := w.Repo("shop")
			a, b := chatIn(w, repo, "--shell", shell), chatIn(w, repo)
			a.Do("echo a >a; git stash -u")
			b.Do("echo b >b; git stash -u")
			a.says("git stash pop", 1, "STASH_NOT_YOURS", b.Branch, "git stash pop 'stash@{1}'")
			a.until(":bg git stash pop", "STASH_NOT_YOURS")
			a.Do("git stash pop 'stash@{1}'")
			b.Do("git stash pop")
			rig.Equal(t, "A's files", w.Git(a.Workspace, "status", "--short"), "?? a")
			rig.Equal(t, "B's files", w.Git(b.Workspace, "status", "--short"), "?? b")
		})
	}
}

func TestEveryWayToTheUsersStash(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Git(repo, "config", "alias.unshelve", "stash pop")
	w.Git(repo, "config", "alias.back", "!git stash pop")
	w.Write(repo+"/mine", "the user's")
	w.Git(repo, "stash", "-u")
	entry := w.Git(repo, "rev-parse", "stash")
	git, err := exec.LookPath("git")
	rig.Must(t, err)
	a := chatIn(w, repo, "--shell", "bash")
	for _, line := range []string{
		w.Script("hidden", "git stash pop"), "git unshelve", "git back", "git stash apply --index", "git stash drop -q 0", "git stash clear",
		"git stash branch rescue", "n=0; git stash pop stash@{$n}", "git stash apply refs/stash", "git -C " + repo + " -c a.b=c stash pop",
		"true && sh -c 'git stash pop'", git + " stash pop", "git stash && true && git stash pop", // with nothing to stash
	} {
		a.says(line, 1, "STASH_NOT_YOURS", "no entry")
	}
	a.Do("echo a >a; git stash -u && test ! -e a && git stash pop && test -e a")
	a.Do("git switch --detach && git stash -u && git switch -c other && git stash pop")
	a.Do("git stash apply " + entry + " && test -e mine")
	other := w.Repo("other")
	w.Write(other+"/new", "")
	w.Git(other, "stash", "-u")
	a.Do("git -C " + other + " stash pop")

	inPlace := chatIn(w, repo, "--no-worktree")
	inPlace.says("git stash pop", 1, "STASH_NOT_YOURS")
	inPlace.Do("echo c >c; git stash -u && git stash pop")
	rig.Equal(t, "the stash", w.Git(repo, "stash", "list", "--format=%H"), entry)
}

func TestAStashInTheMiddleOfALine(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	a, b := chatIn(w, repo), chatIn(w, repo)
	a.begin("echo a >a; git stash -u && echo begun && " + gate(w.Path("go")) + " && git stash pop")
	b.Do("echo b >b; git stash -u")
	w.Write("go", "")
	a.says(":wait", 1, "STASH_NOT_YOURS", "stash@{1}")
}
