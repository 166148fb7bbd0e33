package projects

import (
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"multichat/test/rig"
)

// mend is the command that a note gives for every new session.
func mend(t *testing.T, text string) string {
	t.Helper()
	found := regexp.MustCompile(`for every new session: (multichat project set [^\r\n]*)`).FindAllStringSubmatch(text, -1)
	if len(found) != 1 {
		t.Fatalf("%d commands in:\n%s", len(found), text)
	}
	return found[0][1]
}

func TestAFirstSessionSaysWhatItLacks(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("my shop")
	w.Commit(repo, ".gitignore", ".env\nnode_modules/\n")
	w.Commit(repo, "web/package.json", `{"name": "web", "scripts": {"postinstall": "echo installed >../installed"}}`)
	w.Commit(repo, "web/package-lock.json", `{"name": "web", "lockfileVersion": 3, "packages": {"": {"name": "web"}}}`)
	w.Commit(repo, "web/$(x)/yarn.lock", "")
	w.Commit(repo, "a b/yarn.lock", "")
	w.Write(filepath.Join(repo, ".env"), "A=1\n")

	first := w.Session("--project", repo)
	rig.Contains(t, first.Banner, "lacks the packages of web/package-lock.json and the ignored .env, which no .worktreeinclude names.")
	second := w.Session("--project", repo)
	rig.Omits(t, second.Banner, "lacks")
	second.Exit()
	if runtime.GOOS == "windows" {
		rig.Contains(t, mend(t, first.Banner), `my shop" --setup "npm ci --prefix web" --include .env`)
		first.Exit()
		return
	}
	rig.Need(t, "npm")
	first.Do(mend(t, first.Banner))
	first.Exit()

	third := w.With("npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false").Session("--project", repo)
	rig.Equal(t, ".env", w.Read(filepath.Join(third.Workspace, ".env")), "A=1\n")
	rig.Equal(t, "what npm did", w.Read(filepath.Join(third.Workspace, "installed")), "installed\n")
	third.Exit()
}

func TestIncludeKeepsAListAsItWasSaved(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	list := w.Write(filepath.Join(repo, ".worktreeinclude"), "\xff\xfea\x00\r\x00\n\x00b\x00")
	for range 2 {
		w.In(repo).Run("project", "set", "--include", "c", "--include", "a").OK()
	}
	rig.Equal(t, "the list", w.Read(list), "\xff\xfea\x00\r\x00\n\x00b\x00\r\x00\n\x00c\x00\r\x00\n\x00")
}

func TestSettingsAreSavedForTheProjectAndNotForAWorktree(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Commit(repo, "web/index.js", "")
	s := w.Session("--project", repo)
	w.In(filepath.Join(s.Workspace, "web")).Run("project", "set", "--teardown", "echo down", "--ports", "api, db").OK()
	w.Run("project", "set", filepath.Join(repo, "web"), "--ports", "").OK()
	var listed []struct {
		Path, Teardown string
		Ports          []string
		Remote         bool
	}
	w.Run("project", "list", "--json").OK().JSON(&listed)
	if len(listed) != 2 || listed[0].Path != repo || len(listed[0].Ports) != 2 || listed[1].Teardown != "echo down" || len(listed[1].Ports) != 0 || listed[0].Remote || listed[1].Remote {
		t.Errorf("the projects are %+v", listed)
	}
	s.Exit()
}

func TestPoetryIsKeptFromTheActivePython(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	for _, want := range []string{w.Path("conda") + w.Path("venv"), ""} {
		s := w.With("CONDA_PREFIX="+w.Path("conda"), "VIRTUAL_ENV="+w.Path("venv")).Session("--project", repo)
		got := variablesOf(w, s.ID)
		rig.Equal(t, "the active environments", got["CONDA_PREFIX"]+got["VIRTUAL_ENV"], want)
		s.Exit()
		w.Commit(repo, "poetry.lock", s.ID)
	}
}

func TestAProjectAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Run("project", "set", repo, "--ports", "3000").Exits(2, "a number")
	w.Run("project", "set", repo, "--include", "../x").Exits(2, "outside")
	w.Run("project", "set", repo, "--include", filepath.Join(repo, "certs", "a.pem")).OK()
	rig.Equal(t, "the list", w.Read(filepath.Join(repo, ".worktreeinclude")), "/certs/a.pem\n")

	w.Set("projects", []map[string]any{{"path": repo, "ports": "api, db", "environment": "x"}})
	rig.Contains(t, w.Run("project", "set", repo).OK().Stdout, "api, db")
	shown := w.Run("config", "show").OK()
	rig.Contains(t, shown.Stdout+shown.Stderr, `"environment" in projects is no setting`)
	for _, wrong := range []any{map[string]any{"path": repo, "env": map[string]string{"A": "hunter2"}, "ports": map[string]int{"api": 3001}}, "text"} {
		w.Set("projects", []any{map[string]any{"path": repo, "env": map[string]string{"A": "hunter2"}}, wrong})
		rig.Omits(t, w.Run("project", "list").Exits(2, "CONFIG_INVALID", "projects has an entry").Stderr, "hunter2")
	}
}

func TestACheckIsSetShownAndCleared(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Commit(repo, "go.mod", "module shop\n")
	w = w.In(repo)
	rig.Contains(t, w.Run("project", "set").OK().Stdout, "no setup, teardown, check")
	rig.Contains(t, w.Run("project", "set", "--check", " API_TOKEN=hunter2 make test ").OK().Stdout, "check     API_TOKEN=*** make test")
	rig.Contains(t, w.Read(w.SettingsFile()), `"API_TOKEN=hunter2 make test"`)
	for _, listing := range [][]string{{"project", "list"}, {"project", "list", "--json"}, {"config", "show"}} {
		rig.Contains(t, w.Run(listing...).OK().Stdout, "API_TOKEN=*** make test")
	}
	w.Run("project", "remove", repo).Exits(2, "check")
	w.Run("project", "set", "--check", "").OK()
	rig.Omits(t, w.Read(w.SettingsFile()), "make test")
}
