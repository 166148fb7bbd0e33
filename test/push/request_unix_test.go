//go:build unix

package push_test

import (
	"os"
	"testing"

	"multichat/test/rig"
)

func TestAPullRequestIsOpenedOnce(t *testing.T) {
	s, forge := newShop(t).onForge()
	const task = `--web $(touch made) "fix" the login`
	w := s.finished("--task="+task, "--canonical-ref", "origin/main")
	w.Commit(w.Workspace, "`b`", "b")
	link := forgeURL + "/acme/shop/pull/1"
	rig.Contains(t, w.push("--pr").OK().Stdout, "Pushed", "Opened a pull request: "+link)

	tip := w.Commit(w.Workspace, "c", "c")
	again := w.pushed("--pr")
	rig.Equal(t, "the link", again.PullRequest.URL, link)
	rig.Equal(t, "it is new", again.PullRequest.Created, false)
	rig.Contains(t, w.refs(w.origin), tip)
	rig.Equal(t, "the pull request", forge.only(), pullRequest{"acme", task, "* Write login.txt\n* Write `b`\n", "main", w.Branch})
}

func TestAPullRequestGoesWhereTheCanonicalBranchIs(t *testing.T) {
	for name, c := range map[string]struct{ key, value, into, owner string }{
		"from a fork":             {"remote.pushDefault", "upstream", "acme", "other:"},
		"past another's upstream": {"remote.pushDefault", "origin", "acme", ""},
		"to gh's default":         {"remote.upstream.gh-resolved", "base", "other", "acme:"},
	} {
		t.Run(name, func(t *testing.T) {
			s, forge := newShop(t).onForge()
			s.addRemote("upstream")
			s.host("upstream", "other")
			s.config(c.key, c.value)
			w := s.finished()
			rig.Equal(t, "a second time, the link", w.pushed("--pr").PullRequest.URL, w.pushed("--pr").PullRequest.URL)
			rig.Equal(t, "the pull request", forge.only(), pullRequest{c.into, "Write login.txt", "* Write login.txt\n", "main", c.owner + w.Branch})
		})
	}
}

func TestWhatKeepsGhFromItIsSaid(t *testing.T) {
	s, _ := newShop(t).onForge()
	s.Git(s.repo, "branch", "local-only")
	w := s.finished("--from", "local-only")
	with := func(variables ...string) rig.Result { return w.With(variables...).Run("push", "--pr", w.ID) }

	rig.Must(t, os.Mkdir(w.Path("bin"), 0o700))
	rig.Must(t, os.Symlink(rig.Need(t, "git"), w.Path("bin/git")))
	with("PATH="+w.Path("bin")).Exits(1, "GH_MISSING", "is on origin now", "cli.github.com")
	rig.Contains(t, w.refs(w.origin), w.tip)
	with("GH_TOKEN=", "GH_ENTERPRISE_TOKEN=").Exits(1, "GH_SIGNED_OUT", "gh auth login")
	with("GH_TOKEN=expired", "GH_ENTERPRISE_TOKEN=expired").Exits(1, "GH_SIGNED_OUT")
	with().Exits(1, "PULL_REQUEST_FAILED", "Base ref must be a branch")
}
