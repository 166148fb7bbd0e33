package cleanup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// Restored is a worktree that is back in place.
type Restored struct {
	Session   session.ID    `json:"session"`
	Workspace string        `json:"workspace"`
	Branch    gitops.Branch `json:"branch"`
	Notes     []string      `json:"notes"` // what could not be as it was

	record   session.Record
	isHollow bool // it had no folder to bring back
}

// Restore brings a worktree back from the trash, with its branch, index and
// files. One that is in place already is left as it is.
func (c *Cleaner) Restore(ctx context.Context, id session.ID) (Restored, error) {
	result := Restored{Session: id}
	err := c.locked(ctx, id, func(record session.Record) error {
		e, err := c.entry(id)
		switch {
		case err != nil:
			return err
		case e != nil && e.Phase != purging:
			if result.Notes, err = c.restore(ctx, e); err != nil {
				return err
			}
			if record, err = c.sessions.Read(id); err != nil {
				return err
			}
		case record.HasWorktree() && state.Exists(record.Workspace.Path):
			result.Notes = []string{"It was in place already."}
		case record.Workspace.Worktree:
			return notInTrash(id)
		default:
			return c.NoWorktree(record)
		}
		result.Workspace, result.Branch, result.record = record.Workspace.Path, record.Workspace.Branch, record
		result.isHollow = !state.Exists(result.Workspace)
		return nil
	})
	return result, err
}

// restore may be repeated from any point. Until the files have moved, the trash holds all that it did.
func (c *Cleaner) restore(ctx context.Context, e *entry) ([]string, error) {
	notes := []string{}
	if isBack := e.Phase == restoring && e.Files && !state.Exists(e.files()) && state.Exists(e.Target.Path); !isBack {
		var err error
		if notes, err = c.putBack(ctx, e); err != nil {
			next := "Mend that and try again."
			if !e.isIn(e.Workspace.Repository) {
				next = "If it has moved, run this command in its new folder."
			}
			return nil, fault.Failed("RESTORE_FAILED", "cannot restore %s: %w", e.Session, err).
				Next("%s The files that Git did not have are still in %s.", next, e.files())
		}
	}
	record, err := c.sessions.Read(e.Session)
	if err != nil {
		return nil, err
	}
	if !record.Removed.IsZero() { // otherwise it may have been resumed since
		_ = e.Target.Unprotect(string(e.Session))
		record.Workspace, record.Removed, record.Restored = *e.Target, time.Time{}, time.Now()
		if err := c.sessions.Save(record); err != nil {
			return nil, err
		}
	}
	if err := c.enter(e, purging); err != nil {
		return nil, err
	}
	_ = c.purge(context.WithoutCancel(ctx), e) // only pins and lists are left, and the chores try again
	return notes, nil
}

func (c *Cleaner) putBack(ctx context.Context, e *entry) (notes []string, err error) {
	w := e.Workspace
	if err := e.outOfReach(); err != nil {
		return nil, err
	}
	if err := e.refill(ctx); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	release, err := workspace.LockRepository(ctx, c.home, w.Repository)
	if err != nil {
		return nil, err
	}
	defer release()
	// An attempt that was cut short is taken back first: its place may have been taken since.
	if e.Admin && e.Target != nil && !state.Exists(e.admin()) {
		if err := move(e.Target.AdminDir, e.admin()); err != nil {
			return nil, err
		}
	}
	target := e.freePlace()
	if target.FirstBranch, err = e.freeBranch(ctx); err != nil {
		return nil, err
	}
	if !w.Switched() {
		target.Branch = target.FirstBranch
	}
	relink := target != w || e.Target != nil
	e.Target = &target
	if err := c.enter(e, restoring); err != nil {
		return nil, err
	}
	if notes, err = e.reattach(ctx, relink); err == nil && e.Admin {
		err = move(e.admin(), target.AdminDir)
	}
	if err == nil && e.Files {
		err = moveBy(state.RenameFresh, e.files(), target.Path)
	}
	return notes, err
}

// freePlace is the old place, or the nearest name that is free for both folders.
func (e *entry) freePlace() workspace.Workspace {
	w := e.Workspace
	stem := strings.TrimSuffix(filepath.Base(w.Path), e.Session.Key())
	for n := 2; e.Files; n++ {
		if info, err := os.Lstat(w.Path); err == nil && info.IsDir() {
			_ = os.Remove(w.Path) // only if it is empty
		}
		if !state.Exists(w.Path) && !state.Exists(w.AdminDir) || n > maxNames {
			break
		}
		name := fmt.Sprintf("%s%d-%s", stem, n, e.Session.Key())
		w.Path, w.AdminDir = filepath.Join(filepath.Dir(w.Path), name), filepath.Join(filepath.Dir(w.AdminDir), name)
	}
	return w
}

const maxNames = 100

// freeBranch is the old name, unless that now means something else or is checked out elsewhere.
func (e *entry) freeBranch(ctx context.Context) (gitops.Branch, error) {
	w := e.Workspace
	if e.Tip == "" {
		return w.FirstBranch, nil
	}
	suffix := e.Session.Key()[:workspace.SuffixLength]
	for n, branch := 2, w.FirstBranch; n <= maxNames; n++ {
		tip, err := gitops.OrNone(e.repository().Exact(ctx, branch.Ref()))
		if err != nil {
			return "", err
		}
		if tip == "" && e.repository().CanCreate(ctx, branch, e.Tip) {
			return branch, nil
		}
		if tip == e.Tip {
			if taken, err := checkedOut(ctx, w.Repository, branch); err != nil || !taken || !e.Admin {
				return branch, err
			}
		}
		// With no slash, so that it cannot clash with a branch called chat either.
		branch = gitops.Branch(fmt.Sprintf("%s%d-%s", strings.ReplaceAll(strings.TrimSuffix(string(w.FirstBranch), suffix), "/", "-"), n, suffix))
	}
	return "", errors.New("no branch can be made in its repository")
}

// reattach makes the branch, and points the trashed parts at their new names.
func (e *entry) reattach(ctx context.Context, relink bool) ([]string, error) {
	w, target := e.Workspace, *e.Target
	notes := []string{}
	if target.Path != w.Path {
		notes = append(notes, fmt.Sprintf("Something else is at %s now, so the worktree has a new folder.", w.Path))
	}
	if target.FirstBranch != w.FirstBranch {
		notes = append(notes, fmt.Sprintf("The name %s has been taken, so the branch has a new one.", w.FirstBranch))
	}
	if !e.Files && !state.Exists(target.Path) {
		notes = append(notes, "Its folder was already gone when it was discarded, so only what Git had is back, and no folder.",
			"To continue from its branch, run this in its repository: multichat session --from "+string(target.Branch))
	}
	if e.Shed {
		notes = append(notes, "Its build output and caches had expired, so they are not back.")
	}
	if err := e.makeBranch(ctx); err != nil || !e.Admin {
		return notes, err
	}
	head, note, err := e.headAfterRestore(ctx)
	if err != nil {
		return nil, err
	}
	if note != "" {
		notes = append(notes, note)
	}
	admin := gitops.Bare(e.admin())
	now, err := admin.Head(ctx)
	if err == nil && now != head {
		err = admin.PointHead(ctx, head, e.Head)
	}
	if err == nil && relink {
		err = e.relink()
	}
	if link, _ := gitops.ReadLink(e.files()); err == nil && e.Files && (relink || gitops.From(target.Path, link) != target.AdminDir) {
		err = repoint(ctx, e.files(), e.admin(), target)
	}
	if err == nil && e.Files {
		_, err = gitops.Anchor(ctx, target.Repository, e.admin(), target.Path)
	}
	return notes, err
}

func (e *entry) makeBranch(ctx context.Context) error {
	if e.Tip == "" {
		return nil
	}
	branch := e.Target.FirstBranch
	if tip, err := gitops.OrNone(e.repository().Exact(ctx, branch.Ref())); err != nil || tip != "" {
		return err
	}
	path := reflogPath(e.Workspace.Repository, branch)
	if log, err := os.ReadFile(e.reflog()); err == nil {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, log, 0o666)); err != nil {
			return err
		}
	}
	return e.repository().MoveBranch(ctx, branch, "", e.Tip, "multichat restore")
}

// Place is where it is now, to end a sentence.
func (r Restored) Place() string {
	if r.isHollow {
		return "as the branch " + string(r.Branch)
	}
	return "in " + r.Workspace
}

func (r Restored) String() string {
	notes := strings.Join(append(slices.Clone(r.Notes), ""), "\n")
	if r.isHollow {
		return fmt.Sprintf("Restored %s %s.\n%s", r.record.Facts().Name(), r.Place(), strings.TrimSpace(notes))
	}
	return fmt.Sprintf("Restored %s.\nWorkspace: %s\nBranch: %s\n%sTo continue it: %s", r.record.Facts().Name(), r.Workspace, r.Branch, notes, r.record.ResumeCommand())
}
