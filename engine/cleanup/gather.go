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
	return gather(ctx, record, c.lookAtClaims, (*facts).lookAtPlace, (*facts).lookAtGuards, (*facts).lookAtHead,
		(*facts).lookAtFiles, (*facts).lookAtSubmodules, (*facts).lookAtCommits, (*facts).lookAtRepositories, (*facts).lookAtUsers)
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

func (f *facts) lookAtHead(ctx context.Context) (err error) {
	if f.operation, err = f.git().Operation(ctx, f.Workspace.AdminDir); err != nil {
		return err
	}
	ref, err := f.git().Head(ctx)
	switch {
	case err != nil:
		return err
	case ref != f.Workspace.Branch.Ref():
		f.foreign = cmp.Or(ref.Short(), "a detached HEAD")
		return nil
	}
	if f.head, err = f.git().Exact(ctx, ref); errors.Is(err, gitops.ErrUnknownRevision) {
		f.foreign = "a branch that has been deleted"
		return nil
	}
	return err
}

func (f *facts) lookAtFiles(ctx context.Context) (err error) {
	f.changed, f.modules, err = uncommitted(ctx, f.Workspace.Path, f.Workspace.AdminDir)
	return err
}

func (f *facts) lookAtUsers(context.Context) error {
	isNotGit := func(p proc.Process) bool { return !strings.HasPrefix(p.Name, "git") }
	for pause := 20 * time.Millisecond; ; pause *= 2 {
		users, err := proc.WorkingIn(f.Workspace.Path)
		// A git may be no more than another scan passing through.
		if len(users) == 0 || err != nil || slices.ContainsFunc(users, isNotGit) || pause > time.Second {
			f.users = proc.Describe(users)
			return err
		}
		time.Sleep(pause)
	}
}
