package cleanup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// A look adds to the facts. It changes nothing on disk but links: those that a move broke, and those to git-crypt's keys.
type look func(*facts, context.Context) error

// inspect gathers what a verdict needs.
func (c *Cleaner) inspect(ctx context.Context, record session.Record) facts {
	return gather(ctx, record, allLooks(c.lookAtClaims, (*facts).lookAtUsers)...)
}

// preview is inspect for a caller that does not have the session's lock.
func (c *Cleaner) preview(ctx context.Context, record session.Record) facts {
	// Live sessions run Git there to foresee conflicts, under that lock.
	atUsers := func(f *facts, ctx context.Context) error {
		brief, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		if release, err := c.sessions.Lock(brief, f.ID); err == nil {
			defer release()
		}
		return f.lookAtUsers(ctx)
	}
	return gather(ctx, record, allLooks(c.lookAtClaims, atUsers)...)
}

// allLooks are those of a verdict, given the two that depend on whether the session has ended.
func allLooks(atClaims, atUsers look) []look {
	return []look{
		atClaims, (*facts).lookAtPlace, (*facts).lookAtGuards, (*facts).lookAtHead, (*facts).lookAtFiles,
		(*facts).lookAtSubmodules, (*facts).lookAtCommits, (*facts).lookAtFirstBranch, (*facts).lookAtRepositories, atUsers,
	}
}

// WouldKeep is the cause for which a session's worktree would be KEEP once the session
// had ended, and is empty if it would be SAFE. It takes no lock, and nothing is removed on its word.
func (c *Cleaner) WouldKeep(ctx context.Context, id session.ID) (why string, err error) {
	record, err := c.sessions.Read(id)
	if err != nil {
		return "", err
	}
	if !record.HasWorktree() {
		return "", c.NoWorktree(record)
	}
	atLeases := func(f *facts, _ context.Context) error {
		f.lease = c.sessions.Leases(id)
		return nil
	}
	if verdict := judge(gatherWork(ctx, record, allLooks(atLeases, (*facts).lookAtStrangers)...)); verdict.verdict() != Safe {
		why = verdict.cause
	}
	return why, context.Cause(ctx)
}

// gather stops at the first objection, so the costly looks come last.
func gather(ctx context.Context, record session.Record, looks ...look) facts {
	f := facts{Record: record}
	for _, look := range looks {
		if f.failure = look(&f, ctx); f.objection() != nil {
			break
		}
	}
	return f
}

func (f *facts) git() gitops.Git { return f.Workspace.Git() }

func (c *Cleaner) lookAtClaims(f *facts, _ context.Context) (err error) {
	f.lease = c.sessions.Leases(f.ID)
	f.presence, err = c.sessions.Presence(f.ID)
	return err
}

func (f *facts) lookAtPlace(ctx context.Context) error {
	w := f.Workspace
	registered, unregisteredErr := gitops.RegisteredPath(w.AdminDir)
	info, err := os.Lstat(w.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.place = folderGone
		return nil
	case err != nil:
		return err
	case !state.Exists(w.Repository):
		f.place = repositoryGone
		return nil
	case !info.IsDir() || !state.Exists(filepath.Join(w.Path, ".git")):
		f.place = unregistered
		return nil
	}
	location, err := f.git().Locate(ctx)
	switch {
	case err != nil && unregisteredErr != nil && ctx.Err() == nil:
		f.place = unregistered
	case err != nil:
		return err
	case !state.Same(location.AdminDir, w.AdminDir) || !state.Same(location.CommonDir, w.Repository):
		f.place, f.elsewhere = mismatched, location.AdminDir
	case unregisteredErr != nil:
		f.place = unregistered
	case !state.Same(registered, w.Path):
		f.place, f.elsewhere = mismatched, registered
	case !state.Same(location.Top, w.Path):
		top, _ := w.Git().Top(ctx) // under core.bare there is none
		f.place, f.elsewhere = astray, cmp.Or(top, location.AdminDir)
	default:
		_ = w.FollowKeys(ctx, w.AdminDir, w.Path) // Git fails if it needs one that is missing
		return repointModules(ctx, w)
	}
	return nil
}

func (f *facts) lookAtGuards(context.Context) error {
	w := f.Workspace
	// A lock in this session's own name is what a crash left behind.
	if reason, locked := gitops.LockReason(w.AdminDir); locked && !strings.HasSuffix(reason, "MultiChat "+string(f.ID)) {
		f.lock = cmp.Or(reason, "no reason given")
	}
	others, err := gitops.AdminDirs(w.Repository)
	for _, other := range others {
		path, unreadable := gitops.RegisteredPath(other)
		if rest, inside := state.Within(w.Path, path); unreadable == nil && inside && rest != "." && state.Exists(path) {
			f.nested = path
		}
	}
	return err
}

func (f *facts) lookAtFiles(ctx context.Context) (err error) {
	f.changed, f.modules, err = uncommitted(ctx, f.Workspace.Path, f.Workspace.AdminDir)
	return err
}

func (f *facts) lookAtUsers(context.Context) error {
	return f.findUsers(func() ([]proc.Process, error) { return proc.WorkingIn(f.Workspace.Path) })
}

// lookAtStrangers leaves out the processes that end with the session.
func (f *facts) lookAtStrangers(context.Context) error {
	return f.findUsers(func() ([]proc.Process, error) {
		users, err := proc.WorkingIn(f.Workspace.Path)
		if len(users) == 0 || err != nil {
			return nil, err
		}
		own, err := proc.Members(append(slices.Clip(f.Groups), proc.Marked(f.ID.Key())))
		return slices.DeleteFunc(users, func(p proc.Process) bool {
			return p.Identity == f.Owner || slices.ContainsFunc(own, func(member proc.Process) bool { return member.Identity == p.Identity })
		}), err
	})
}

func (f *facts) findUsers(find proc.Finder) error {
	isGit := func(p proc.Process) bool { return strings.HasPrefix(p.Name, "git") }
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		users, err := find()
		// A git, with its filters, may be no more than another scan passing through.
		if len(users) == 0 || err != nil || len(proc.Descendants(users, isGit)) < len(users) || pause > time.Second {
			f.users = proc.Describe(users)
			return err
		}
		time.Sleep(pause)
	}
}
