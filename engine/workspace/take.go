package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"multichat/engine/config"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// slowCheckout is what makes a spare worth its disk space.
const slowCheckout = 400 * time.Millisecond

// An offer is a ready spare that one new session has to itself. Checking it
// means visiting every file, so that goes on while the worktree is registered.
type offer struct {
	spares  Spares
	spare   Spare
	key     string
	release locks.Release

	checking sync.WaitGroup
	touched  bool
	err      error
}

// offer is nil if the repository has no spare, or another process has it.
func (s Spares) offer(ctx context.Context, repository string) *offer {
	key := repositoryKey(repository)
	if own := s.Own; own != nil && own.Repository == repository { // it has just been checked, and its maker holds it
		return &offer{spares: s, spare: own.Spare, key: own.Key, release: func() {}}
	}
	if s.Mode == config.SparesOff || !s.read(key).Ready() {
		return nil
	}
	spare, release, ok := s.hold(key)
	if !ok {
		return nil
	}
	if !spare.Ready() {
		release()
		return nil
	}
	o := &offer{spares: s, spare: spare, key: key, release: release}
	o.checking.Go(func() { o.touched, o.err = s.touched(ctx, spare) })
	return o
}

func (o *offer) close() {
	if o != nil {
		o.checking.Wait()
		o.release()
	}
}

// take moves the spare's files into a worktree that is registered and empty, if
// they are just what a checkout there would write. Either way the spare is used up.
func (o *offer) take(ctx context.Context, git gitops.Git, w Workspace) (taken bool, err error) {
	if o == nil {
		return false, nil
	}
	loose := o.spares.looseIn(o.key, o.spare)
	rules, _ := git.CheckoutRules(ctx, w.Repository)
	sameAttributes, _ := git.SameAttributes(ctx, o.spare.Commit, w.Base.SHA)
	fits := rules == o.spare.Rules && sameAttributes && sameMode(loose.Files, w.Path)
	index, indexErr := os.ReadFile(loose.Index)
	if o.checking.Wait(); ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if o.touched && o.spares.setAside(o.spare) != nil {
		return false, nil
	}
	// First, so that after a kill no record promises files that have gone.
	if state.Remove(o.spares.recordPath(o.key)) != nil || !fits || o.touched || o.err != nil || indexErr != nil {
		return false, nil
	}
	link, err := os.ReadFile(filepath.Join(w.Path, ".git"))
	if err != nil {
		return false, err
	}
	if taken = state.Remove(filepath.Join(w.Path, ".git")) == nil && state.Remove(w.Path) == nil && state.Rename(loose.Files, w.Path) == nil; taken {
		err = os.WriteFile(filepath.Join(w.AdminDir, "index"), index, 0o666)
	} else { // on Windows, a virus scanner may be at either folder
		err = os.MkdirAll(w.Path, 0o777)
	}
	return taken, errors.Join(err, os.WriteFile(filepath.Join(w.Path, ".git"), link, 0o666))
}

// sameMode tells whether two new folders were made under one umask.
func sameMode(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && first.Mode() == second.Mode()
}

// ask has a spare made for the repository's next session, if it is worth one.
func (s Spares) ask(p *Plan, worthIt bool) {
	if s.Mode == config.SparesOff || s.Mode == config.SparesAuto && !worthIt {
		return
	}
	key := repositoryKey(p.Repository)
	existing, release, ok := s.hold(key)
	if !ok {
		return
	}
	defer release()
	if existing.Repository == "" && os.MkdirAll(s.Home.Path("spares"), 0o700) == nil {
		_ = state.Publish(s.recordPath(key), Spare{
			Project: p.Name(), Repository: p.Repository, GitDir: p.location.AdminDir, Commit: p.Base.SHA, Asked: time.Now(),
		})
	}
}
