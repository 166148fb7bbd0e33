package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/gitops"
)

// settle makes Git, whoever runs it in the worktree, work on the worktree alone, and with git-crypt's keys.
func (w Workspace) settle(ctx context.Context) error {
	if err := w.FollowKeys(ctx, w.AdminDir, w.Path); err != nil {
		return err
	}
	if len(keysIn(w.AdminDir)) > 0 {
		if err := gitops.Bare(w.Repository).KeepCryptFilters(ctx, w.AdminDir); err != nil {
			return err
		}
	}
	needed, err := gitops.Anchor(ctx, w.Repository, w.AdminDir, w.Path)
	if err != nil || !needed {
		return err
	}
	if other := w.astray(ctx); other != "" {
		return fmt.Errorf("the repository's settings make Git in %s work on the files in %s", w.Path, other)
	}
	return nil
}

// SettingsFile holds the settings that all worktrees share.
func (w Workspace) SettingsFile() string { return filepath.Join(w.Repository, "config") }

// settingsTime is when the settings that a worktree shares with the others last changed.
func (w Workspace) settingsTime() time.Time {
	info, err := os.Stat(w.SettingsFile())
	if err != nil || !w.Worktree {
		return time.Time{}
	}
	return info.ModTime()
}

// astray is the other folder that Git works on when it is run in the worktree, if
// there is one. A Git that fails there does no harm.
func (w Workspace) astray(ctx context.Context) string {
	top, err := w.Git().Top(ctx)
	if err != nil || state.Same(w.Path, top) {
		return ""
	}
	return top
}

// Reopen readies a worktree for another session, as the repository's settings
// may have changed since its last. It returns what the user should know.
func (w Workspace) Reopen(ctx context.Context) ([]string, error) {
	if !w.Worktree {
		return nil, nil
	}
	notes, err := w.fillIfAstray(ctx)
	if err == nil {
		err = w.settle(ctx)
	}
	var withheld gitops.Withheld
	if err == nil {
		withheld, err = w.Withheld(ctx, w.AdminDir)
	}
	if err == nil {
		err = w.git().Withhold(ctx, w.AdminDir, withheld)
	}
	if err != nil {
		return nil, fault.Failed("WORKTREE_FAILED", "cannot ready the worktree: %w", err).
			Next("Mend what Git names and resume again. The session's files are in %s.", w.Path)
	}
	if w.Checkout != "" {
		notes = append(notes, w.bringHooksFrom(ctx, []string{w.Checkout})...)
	}
	return append(notes, lockedNote(ctx, w.git(), w.AdminDir, cmp.Or(w.Checkout, w.Origin))...), nil
}

// fillIfAstray writes the files that Git has been writing elsewhere. Else they
// would count as deleted from here on, and the next commit would delete them.
func (w Workspace) fillIfAstray(ctx context.Context) ([]string, error) {
	other := w.astray(ctx)
	if other == "" {
		return nil, nil
	}
	note := fmt.Sprintf("The repository's core.worktree had Git here work on %s. From here on it works on this workspace.", other)
	filled, err := w.git().FillGaps(ctx)
	if len(filled) > 0 {
		note += fmt.Sprintf(" It lacked %s, now checked out: %s.", plain.Count(len(filled), "tracked file"), firstFew(filled))
	}
	return []string{note}, err
}
