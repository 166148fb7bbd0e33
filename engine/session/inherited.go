package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// inherited is what a session takes from this process's environment.
func (s *Store) inherited(w workspace.Workspace) ([]string, environ.Missing) {
	env := environ.WithoutTerminal(s.WithoutKeys(gitops.CleanEnv(environ.Starters())))
	if !w.Worktree {
		return env, environ.Missing{}
	}
	return environ.NewMover(s.moves(w)...).Adopt(env, filepath.Join(w.Dir(), ".venv"))
}

// moves lead from each checkout that the starter may have worked in to the workspace.
func (s *Store) moves(w workspace.Workspace) (moves []environ.Move) {
	for _, spared := range []string{w.Path, w.Repository, s.Home.State, s.Home.Workspaces} {
		moves = append(moves, environ.Move{From: spared, To: spared})
	}
	checkouts := []string{w.Checkout}
	if top, ok := strings.CutSuffix(w.Project, string(filepath.Separator)+w.Subfolder); ok || w.Subfolder == "" {
		checkouts = append(checkouts, top)
	}
	if filepath.Base(w.Repository) == ".git" {
		checkouts = append(checkouts, filepath.Dir(w.Repository))
	}
	if id, ok := ParseID(os.Getenv(idVariable)); ok {
		if outer, err := s.Of(id).Read(id); err == nil && outer.Workspace.Worktree && outer.Workspace.Repository == w.Repository {
			checkouts = append(checkouts, outer.Workspace.Path)
		}
	}
	home, _ := os.UserHomeDir()
	slices.Sort(checkouts)
	for _, checkout := range slices.Compact(checkouts) {
		if _, holdsHome := state.Within(checkout, home); !holdsHome {
			moves = append(moves, environ.Move{From: checkout, To: w.Path})
		} else if inner := filepath.Join(checkout, w.Subfolder); w.Subfolder != "" && !state.Same(inner, home) {
			// A repository of dot files has all of the user's tools in it.
			moves = append(moves, environ.Move{From: inner, To: filepath.Join(w.Path, w.Subfolder)})
		}
	}
	return moves
}
