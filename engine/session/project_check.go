package session

import (
	"cmp"
	"path/filepath"

	"multichat/engine/state"
	"multichat/engine/workspace"
)

// A ProjectCheck is the check that a session's work must pass.
type ProjectCheck struct {
	Command string // empty if there is none
	// Workspace is the session's, as if it had been started in the folder that the check was saved
	// for. From a subfolder, most test commands would test only that.
	Workspace workspace.Workspace
}

// CheckOf is the check of the nearest project at or above the session's that has one. In a linked worktree
// of the user's, that of the repository's main checkout holds too, since the work goes into the same branches.
func (s *Store) CheckOf(record Record) ProjectCheck {
	w, settings := record.Workspace, s.Settings.Current()
	own := cmp.Or(w.Checkout, w.Origin)
	start, inside := state.Within(own, w.Origin)
	checkouts := []string{own}
	if filepath.Base(w.Repository) == ".git" {
		checkouts = append(checkouts, filepath.Dir(w.Repository))
	}
	for _, checkout := range checkouts {
		for folder := start; inside; folder = filepath.Dir(folder) {
			dir := filepath.Join(checkout, folder)
			if command := settings.ProjectAt(dir, dir).Check; command != "" {
				up, _ := filepath.Rel(start, folder) // both are relative
				if w.Origin, w.Checkout = dir, checkout; !w.Worktree {
					w.Path = filepath.Join(w.Path, up)
				} else if w.Subfolder = folder; folder == "." {
					w.Subfolder = ""
				}
				return ProjectCheck{command, w}
			}
			if folder == "." {
				break
			}
		}
	}
	return ProjectCheck{Workspace: w}
}
