package session

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/engine/state"
)

// IDVariable names the session that a process runs in.
const IDVariable = "MULTICHAT_SESSION_ID"

// PolicyVariable is the Process scope of PowerShell's execution policy, which only Group Policy overrides.
const PolicyVariable = "PSExecutionPolicyPreference"

// Env is this process's environment as a session's processes get it.
func (s *Store) Env(record Record) ([]string, error) {
	env, _, err := s.environment(record)
	return env, err
}

// environment also says what the starter's variables led to that the workspace does not have.
func (s *Store) environment(record Record) ([]string, environ.Missing, error) {
	env, missing, err := s.inherited(record)
	if err != nil {
		return nil, missing, err
	}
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
		env = environ.With(env, "MULTICHAT_"+variable.name, variable.value)
		env = environ.With(env, "CHATGPT_"+variable.name, variable.value) // which existing scripts use
	}
	env = environ.With(env, "PORT", port)
	env = withPorts(env, record.Ports)
	env = environ.With(env, "COMPOSE_PROJECT_NAME", "multichat-"+record.ID.Key())
	env = environ.With(env, "PWD", w.Dir())
	env = environ.With(env, state.ClaimsVariable, s.Home.Claims) // a script may change HOME
	for _, pair := range slices.Concat(s.Home.Env(), w.GitEnv()) {
		name, value, _ := strings.Cut(pair, "=")
		env = environ.With(env, name, value)
	}
	env = withProject(env, s.Project(record).Env)
	path, err := s.sessionPath(environ.Get(env, "PATH"))
	if err != nil {
		return nil, missing, err
	}
	return environ.With(env, "PATH", path), missing, nil
}

func withProject(env []string, variables config.Variables) []string {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !environ.SameName(name, "PATH") && name != "HOME" { // nothing runs without those
			env = environ.NoteAdded(env, name)
		}
	}
	return environ.WithExpanded(env, variables)
}

// WithoutKeys drops the models' keys and the server's token, which no chat may read.
func (s *Store) WithoutKeys(env []string) []string {
	return environ.Without(env, append(s.Settings.Current().KeyVariables(), config.TokenVariable)...)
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
