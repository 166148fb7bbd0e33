package session

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/config"
	"multichat/engine/state"
	"multichat/gitops"
)

const idVariable = "MULTICHAT_SESSION_ID"

// PolicyVariable is the Process scope of PowerShell's execution policy, which only Group Policy overrides.
const PolicyVariable = "PSExecutionPolicyPreference"

// Env is this process's environment as a session's processes get it.
func (s *Store) Env(record Record) ([]string, error) {
	path, err := s.sessionPath()
	if err != nil {
		return nil, err
	}
	env := withVariable(s.WithoutKeys(gitops.CleanEnv(os.Environ())), "PATH", path)
	w, port := record.Workspace, strconv.Itoa(record.Port)
	for _, variable := range []struct{ name, value string }{
		{"SESSION_ID", string(record.ID)},
		{"SLOT", strconv.Itoa(int(record.Slot))},
		{"PROJECT", w.Project},
		{"WORKSPACE", w.Path},
		{"BASE_REF", w.Base.Name},
		{"BASE_SHA", string(w.Base.SHA)},
		{"CANONICAL_REF", string(w.CanonicalRef)},
		{"PORT", port},
	} {
		env = withVariable(env, "MULTICHAT_"+variable.name, variable.value)
		env = withVariable(env, "CHATGPT_"+variable.name, variable.value) // which existing scripts use
	}
	env = withVariable(env, "PORT", port)
	env = withPorts(env, record.Ports)
	env = withVariable(env, "COMPOSE_PROJECT_NAME", "multichat-"+record.ID.Key())
	env = withVariable(env, "PWD", w.Dir())
	env = withVariable(env, state.ClaimsVariable, s.Home.Claims) // a script may change HOME
	for _, pair := range slices.Concat(s.Home.Env(), w.GitEnv()) {
		name, value, _ := strings.Cut(pair, "=")
		env = withVariable(env, name, value)
	}
	return env, nil
}

// WithoutKeys drops the models' keys and the server's token, which no chat may read.
func (s *Store) WithoutKeys(env []string) []string {
	for _, backend := range s.Settings.Current().Backends {
		env = withoutVariable(env, backend.KeyEnv)
	}
	return withoutVariable(env, config.TokenVariable)
}

func withVariable(env []string, name, value string) []string {
	return append(withoutVariable(env, name), name+"="+value)
}

func withoutVariable(env []string, name string) []string { return slices.DeleteFunc(env, sets(name)) }

func sets(name string) func(pair string) bool {
	return func(pair string) bool {
		have, _, _ := strings.Cut(pair, "=")
		return have != "" && (have == name || runtime.GOOS == "windows" && strings.EqualFold(have, name))
	}
}

// Lookup is os.LookupEnv for env.
func Lookup(env []string) func(name string) (string, bool) {
	return func(name string) (string, bool) {
		if i := slices.IndexFunc(env, sets(name)); i >= 0 {
			return env[i][len(name)+1:], true
		}
		return "", false
	}
}

// WithOwn is env with these variables as this process has them, set or not.
func WithOwn(env []string, names ...string) []string {
	for _, name := range names {
		env = withoutVariable(env, name)
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Project is the user's settings for a session's project. Setup and teardown
// prepare a fresh worktree, so a session that works in place has neither.
func (s *Store) Project(record Record) config.Project {
	w := record.Workspace
	project := s.Settings.Current().ProjectAt(w.Origin, cmp.Or(w.Checkout, w.Origin))
	if !w.Worktree {
		project.Setup, project.Teardown = "", ""
	}
	return project
}
