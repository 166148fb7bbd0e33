package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// LockRepository takes the turn to add or remove a worktree of one repository, among all of the user's homes.
func LockRepository(ctx context.Context, home state.Home, commonDir string) (locks.Release, error) {
	return home.LockAll(ctx, "repository-"+repositoryKey(commonDir))
}

func repositoryKey(commonDir string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(commonDir)))
}

// Create makes the planned worktree, protected in holder's name. Git and its
// hooks run with mark in their environment. After a failure, call Undo.
func (p *Plan) Create(ctx context.Context, spares Spares, holder, mark string) error {
	if !p.Worktree {
		return nil
	}
	if err := p.checkOut(ctx, spares, holder, mark); err != nil {
		return fault.Failed("WORKTREE_FAILED", "cannot make the worktree: %w", err).
			Next("Mend what Git names and start again, or pass --no-worktree.")
	}
	if _, whyNot := p.startingFolder(); whyNot != "" {
		p.Notes = append(p.Notes, whyNot+", so this session starts at the worktree's root.")
	}
	p.Notes = append(p.Notes, p.bringHooks(ctx, mark)...)
	p.Notes = append(p.Notes, p.include(ctx, spares.Home, mark)...)
	return ctx.Err()
}

func (p *Plan) checkOut(ctx context.Context, spares Spares, holder, mark string) error {
	offer := spares.offer(ctx, p.Repository)
	defer offer.close()
	release, err := LockRepository(ctx, spares.Home, p.Repository)
	if err != nil {
		return err
	}
	err = gitops.At(p.Project).WithEnv(mark).Register(ctx, p.Path, p.Branch, p.Base.SHA, lockReason(holder))
	if release(); err != nil {
		return err
	}
	if err := p.settle(ctx); err != nil {
		return err
	}
	git := p.git().WithEnv(mark)
	taken, err := offer.take(ctx, git, p.Workspace)
	if offer.close(); err != nil {
		return err
	}
	began := time.Now()
	if !taken || offer.spare.Commit != p.Base.SHA || gitops.WatchesReset(p.location.HooksDir) {
		if err := git.Populate(ctx); err != nil {
			return err
		}
	}
	isSlow := time.Since(began) > slowCheckout
	p.Notes = append(p.Notes, p.fillSubmodules(ctx, mark)...) // before a hook that would clone them
	lacking := make(chan []string)
	go func() {
		lacking <- append(lockedNote(ctx, git, p.AdminDir, cmp.Or(p.Checkout, p.Origin)), p.trackedLinkNotes(ctx, git)...)
	}()
	err = git.AnnounceCheckout(ctx, p.Base.SHA, p.location.HooksDir)
	if p.Notes = append(p.Notes, <-lacking...); err != nil {
		return err
	}
	if spares.Own == nil { // else this would hold the lock just as another comes for the spare
		spares.ask(p, taken || isSlow)
	}
	return nil
}

// Undo removes what a Create left when it failed or was killed. It must never
// be called once a session has begun to work there.
func (w Workspace) Undo(ctx context.Context, home state.Home) error {
	if !w.Worktree {
		return nil
	}
	if err := state.Erase(w.Path); err != nil {
		return err
	}
	if _, err := os.Stat(w.Repository); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	release, err := LockRepository(ctx, home, w.Repository)
	if err != nil {
		return err
	}
	defer release()
	return gitops.Bare(w.Repository).Unregister(ctx, w.Repository, w.AdminDir, w.FirstBranch, w.Base.SHA)
}
