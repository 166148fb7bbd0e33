package projects

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"multichat/test/rig"
)

// variablesOf is the environment of a program that runs in a session.
func variablesOf(w *rig.World, id string) map[string]string {
	w.T.Helper()
	variables := map[string]string{}
	for line := range strings.Lines(w.Run(append([]string{"exec", id, "--"}, rig.OnWindows([]string{"cmd", "/c", "set"}, []string{"env"})...)...).OK().Stdout) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		variables[strings.ToUpper(name)] = value
	}
	return variables
}

const list = string(os.PathListSeparator)

func TestNoVariableLeadsBackToTheCheckout(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Write(filepath.Join(repo, "key.json"), "{}")
	w.Commit(repo, "web/index.js", "")
	starter := w.With("NODE_PATH="+filepath.Join(repo, "web")+list+w.Root, "ANY_TOOL_OPTS=-x --root="+repo, "KEY_FILE="+filepath.Join(repo, "key.json"),
		"PATH="+filepath.Join(repo, "bin")+list+os.Getenv("PATH"), "TMUX_PANE=%1")

	s := starter.Session("--project", filepath.Join(repo, "web"))
	rig.Contains(t, s.Banner, "KEY_FILE led into your checkout")
	top := strings.TrimSuffix(s.Workspace, string(filepath.Separator)+"web")
	got := variablesOf(w, s.ID)
	rig.Equal(t, "NODE_PATH", got["NODE_PATH"], filepath.Join(top, "web")+list+w.Root)
	rig.Equal(t, "ANY_TOOL_OPTS", got["ANY_TOOL_OPTS"], "-x --root="+top)
	rig.Equal(t, "TMUX_PANE", got["TMUX_PANE"], "")
	rig.Contains(t, got["PATH"], filepath.Join(top, "bin"))
	for name, value := range got {
		if !strings.HasSuffix(name, "_PROJECT") {
			rig.Omits(t, name+"="+strings.ReplaceAll(value, filepath.Join(repo, ".git"), ""), repo)
		}
	}
	second := w.With("ANY="+filepath.Join(top, "web")).Session("--project", repo)
	rig.Equal(t, "a path into another session's worktree", variablesOf(w, second.ID)["ANY"], filepath.Join(second.Workspace, "web"))
	second.Exit()
	s.Exit()

	inPlace := starter.Session("--project", repo, "--no-worktree")
	rig.Equal(t, "KEY_FILE in place", variablesOf(w, inPlace.ID)["KEY_FILE"], filepath.Join(repo, "key.json"))
	inPlace.Exit()
}

func TestARepositoryOfDotFilesKeepsTheUsersTools(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Git(w.User, "init")
	w.Commit(w.User, ".vimrc", "")
	s := w.With("TOOLS="+filepath.Join(w.User, "bin")).Session("--project", w.User)
	got := variablesOf(w, s.ID)
	rig.Equal(t, "HOME", got["HOME"], w.User)
	rig.Equal(t, "TOOLS", got["TOOLS"], filepath.Join(w.User, "bin"))
	s.Exit()
}

func TestAProjectsVariables(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo, other := w.Repo("shop"), w.Repo("blog")
	w.Write(w.SettingsFile(), strings.Replace(w.Read(w.SettingsFile()), "{", `{ // mine
	"projects": [{"path": "`+filepath.ToSlash(repo)+`", "env": {"WORKERS": 4, /* why */ "DEBUG": true}}],`, 1))
	w.Run("project", "set", repo, "--env", "URL=http://localhost:${PORT}/a,b", "--env", "API_TOKEN=hunter2 x", "--env", "OWN=${MULTICHAT_WORKSPACE}").OK()
	rig.Contains(t, w.Read(w.SettingsFile()), "// mine", `"WORKERS": 4, /* why */`)
	for _, listing := range [][]string{{"project", "list", "--json"}, {"config", "show"}, {"project", "set", repo}} {
		out := w.Run(listing...).OK().Stdout
		rig.Contains(t, out, "API_TOKEN")
		rig.Omits(t, out, "hunter2")
	}
	saved := w.Read(w.SettingsFile())
	for pair, cause := range map[string]string{"PORT=1": "sets PORT itself", "GIT_DIR=x": "out of the workspace", "A B=1": "not a variable's name", "LONE": "NAME=VALUE"} {
		w.Run("project", "set", repo, "--setup", "never", "--env", pair).Exits(2, cause)
	}
	rig.Equal(t, "the settings after refusals", w.Read(w.SettingsFile()), saved)

	for _, flag := range []string{"--no-worktree", "--task=own"} {
		s := w.Session("--project", repo, flag)
		got := variablesOf(w, s.ID)
		rig.Equal(t, "the values", got["WORKERS"]+got["DEBUG"]+got["API_TOKEN"]+got["URL"]+got["OWN"], "4truehunter2 xhttp://localhost:"+got["PORT"]+"/a,b"+s.Workspace)
		if runtime.GOOS != "windows" { // a session that is started from inside another
			rig.Contains(t, s.Do(`multichat session --project `+other+` -- sh -c 'echo "[$API_TOKEN]"' </dev/null`), "[]")
		}
		s.Exit()
	}
	w.Run("project", "set", repo, "--unset-env", "DEBUG").OK()
	rig.Omits(t, w.Read(w.SettingsFile()), "DEBUG")
}
