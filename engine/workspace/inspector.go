package workspace

import (
	"context"
	"time"

	"multichat/gitops"
)

// Inspector summarises one workspace again and again, and walks the history
// only when a ref has moved.
type Inspector struct {
	workspace Workspace
	git       gitops.Git
	folder    string
	snapshots *gitops.Snapshots
	status    *gitops.Status // the latest, unless it is long

	head, canonical gitops.SHA
	ahead, behind   int
	settings        time.Time // of the repository's config, as last followed
}

// A Look is a workspace at one moment.
type Look struct {
	Summary
	Status gitops.Status
	Taken  gitops.Taken
	Unread error // why nothing was taken
}

// Inspector has looked at nothing yet. It keeps the objects of the files' tree in folder, which is the caller's to remove.
func (w Workspace) Inspector(folder string) *Inspector {
	return &Inspector{workspace: w, git: w.git(), folder: folder}
}

// Summarise takes one look at a workspace, without its tree, and writes nothing.
func (w Workspace) Summarise(ctx context.Context) Summary {
	if w.Repository == "" {
		return w.FirstSummary(false)
	}
	status, err := w.git().WithEnv(w.GitEnv()...).Status(ctx)
	if err != nil {
		return unknown(err)
	}
	return w.Inspector("").summarise(ctx, status)
}

// Inspect reads the files, and writes only in the inspector's folder.
func (i *Inspector) Inspect(ctx context.Context) (look Look) {
	err := i.open(ctx)
	if i.status = nil; err == nil {
		look.Status, err = i.snapshots.Status(ctx)
	}
	if err != nil {
		return Look{Summary: unknown(err), Unread: err}
	}
	if status := look.Status; len(status.New)+len(status.Changed) <= gitops.MaxSnapshotFiles {
		i.status = &status
	}
	return i.look(ctx, look.Status)
}

// CanRecount reports whether Recount will do after a ref has moved. The user's own HEAD may have moved with it.
func (i *Inspector) CanRecount() bool { return i.status != nil && i.workspace.Worktree }

// Recount is Inspect with no search for changed files.
func (i *Inspector) Recount(ctx context.Context) Look { return i.look(ctx, *i.status) }

func (i *Inspector) look(ctx context.Context, status gitops.Status) Look {
	look := Look{Summary: i.summarise(ctx, status), Status: status}
	var withheld gitops.Withheld
	if len(look.Status.Untracked) > 0 {
		withheld, look.Unread = i.workspace.Withheld(ctx, i.workspace.AdminDir)
	}
	if look.Unread == nil {
		look.Taken, look.Unread = i.snapshots.Take(ctx, look.Status, withheld)
	}
	if len(look.Taken.LeftOut) == 0 {
		look.Tree = look.Taken.Tree
	}
	return look
}

// Fresh is Inspect for a worktree that has just been made, whose files need no reading.
func (i *Inspector) Fresh(ctx context.Context) Look {
	w := i.workspace
	look := Look{Summary: w.FirstSummary(true), Status: gitops.Status{Head: w.Base.SHA, Branch: w.Branch}}
	if look.Unread = i.open(ctx); look.Unread == nil {
		look.Taken, look.Unread = i.snapshots.TakeClean(ctx, w.Base.SHA)
	}
	if look.Tree = look.Taken.Tree; look.Unread == nil {
		i.status = &gitops.Status{Head: w.Base.SHA, Branch: w.Branch}
	}
	return look
}

// Snapshots is where the tree of the latest look lies. It is nil until one has succeeded.
func (i *Inspector) Snapshots() *gitops.Snapshots { return i.snapshots }

func (i *Inspector) open(ctx context.Context) (err error) {
	w := i.workspace
	if i.snapshots == nil {
		location := gitops.Location{CommonDir: w.Repository, AdminDir: w.AdminDir, Top: w.Path}
		if !w.Worktree { // the project may be a subfolder
			if location.Top, err = i.git.Top(ctx); err != nil {
				return err
			}
			i.git = i.git.In(location.Top)
		}
		i.snapshots = gitops.NewSnapshots(location, i.folder)
	}
	i.snapshots.Use(i.git.WithEnv(w.GitEnv()...)) // which grows, as when git-crypt is unlocked
	return nil
}

func unknown(err error) Summary { return Summary{Text: "Unknown", Error: err.Error()} }

func (i *Inspector) summarise(ctx context.Context, status gitops.Status) Summary {
	if err := i.countCommits(ctx, status.Head); err != nil {
		return unknown(err)
	}
	summary := Summary{
		New: len(status.New), Changed: len(status.Changed), Conflicts: len(status.Conflicts),
		Ahead: i.ahead, Behind: i.behind, Branch: status.Branch, Head: status.Head,
	}
	if !i.workspace.Worktree { // the user's own branch is measured as git status does
		summary.Ahead, summary.Behind = status.Ahead, status.Behind
	}
	return summary.withText()
}

// FollowSettings keeps up with what the user sets while the session is live.
// After a failure, what was written last still holds. Unless it is to be thorough, it goes by their file's time.
func (i *Inspector) FollowSettings(ctx context.Context, thorough bool) (changed bool) {
	w := i.workspace
	now := w.settingsTime()
	if changed = !now.Equal(i.settings); !w.Worktree || !changed && !thorough {
		return false
	}
	if changed {
		if _, err := gitops.Anchor(ctx, w.Repository, w.AdminDir, w.Path); err == nil {
			i.settings = now
		}
	}
	_ = w.FollowKeys(ctx, w.AdminDir, w.Path) // each time, since git-crypt changes the settings and the key one after the other
	_ = i.git.RenewWithheld(ctx, w.AdminDir)
	return changed
}

func (i *Inspector) canonicalTip(ctx context.Context) gitops.SHA {
	w := i.workspace
	if w.CanonicalRef == "" || !w.Worktree {
		return ""
	}
	tip, _ := i.git.Tip(ctx, w.Repository, w.CanonicalRef, w.Base.SHA) // it may not exist, or no longer
	return tip
}

func (i *Inspector) countCommits(ctx context.Context, head gitops.SHA) error {
	canonical := i.canonicalTip(ctx)
	if !i.workspace.Worktree || head == "" || head == i.head && canonical == i.canonical {
		return nil
	}
	known := []gitops.SHA{i.workspace.Base.SHA}
	behind := 0
	var err error
	if canonical != "" {
		known = append(known, canonical)
		if behind, err = i.git.CountCommits(ctx, canonical, head); err != nil {
			return err
		}
	}
	ahead, err := i.git.CountCommits(ctx, head, known...)
	if err == nil {
		i.head, i.canonical, i.ahead, i.behind = head, canonical, ahead, behind
	}
	return err
}
