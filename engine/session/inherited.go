package session

import (
	"os"
	"path/filepath"
	"slices"

	"multichat/engine/environ"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// inherited is what a session takes from this process's environment.
func (s *Store) inherited(record Record) ([]string, environ.Missing, error) {
	w := record.Workspace
	env := environ.WithoutTerminal(s.WithoutKeys(gitops.CleanEnv(environ.Starters())))
	if !w.Worktree {
		return env, environ.Missing{}, nil
	}
	env, missing, err := environ.NewMover(s.moves(w)...).Adopt(env, filepath.Join(w.Dir(), ".venv"), filepath.Join(s.Folder(record.ID), "python"))
	return environ.WithoutActivePython(env, w.Path, w.InstallsIntoActivePython), missing, err
}

// moves lead from each other checkout of the repository, the user's or a session's, to the workspace.
func (s *Store) moves(w workspace.Workspace) (moves []environ.Move) {
	for _, spared := range []string{w.Path, w.Repository, s.Home.State, s.Home.Workspaces} {
		moves = append(moves, environ.Move{From: spared, To: spared})
	}
	checkouts := []string{w.Checkout}
	if filepath.Base(w.Repository) == ".git" {
		checkouts = append(checkouts, filepath.Dir(w.Repository))
	}
	adminDirs, _ := gitops.AdminDirs(w.Repository) // the user's own checkout is known without them
	for _, adminDir := range adminDirs {
		if path, err := gitops.RegisteredPath(adminDir); err == nil && adminDir != w.AdminDir {
			checkouts = append(checkouts, path)
		}
	}
	home, _ := os.UserHomeDir()
	home = state.Resolved(home)
	slices.Sort(checkouts)
	for _, checkout := range slices.Compact(checkouts) {
		if rest, err := filepath.Rel(checkout, home); err != nil || !filepath.IsLocal(rest) {
			moves = append(moves, environ.Move{From: checkout, To: w.Path})
		} else if inner := filepath.Join(checkout, w.Subfolder); w.Subfolder != "" && !state.Same(inner, home) {
			// A repository of dot files has all of the user's tools in it.
			moves = append(moves, environ.Move{From: inner, To: filepath.Join(w.Path, w.Subfolder)})
		}
	}
	return moves
}
