package advance

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// Move is a branch's way to a commit that grows from its tip.
type Move struct {
	Branch    gitops.Branch `json:"branch"`
	From      gitops.SHA    `json:"from"`
	To        gitops.SHA    `json:"to"`
	Checkout  Checkout      `json:"checkout,omitzero"` // zero if the branch is not checked out
	Why       string        `json:"-"`                 // for the reflog
	HookLater bool          `json:"-"`                 // the caller runs the post-merge hook
	HooksIn   string        `json:"-"`                 // a worktree of ours, where hooks run if there is no checkout
	Env       []string      `json:"-"`                 // for filters and hooks, if not this process's
}

// Checkout is a worktree.
type Checkout struct {
	Top      string `json:"top"`
	AdminDir string `json:"adminDir"`
}

// A run is a move that is on record.
type run struct {
	Move
	Key        string `json:"key"` // marks its processes and its lock on the index
	Repository string `json:"repository"`

	turn    *Turn
	release locks.Release // of aliveFile; nil once the run's own process has gone
	done    bool          // Git has said that the branch moved
}

const (
	runFile   = "run.json"
	aliveFile = "alive" // locked by the run, for another account, whose turns are its own
	swapFile  = "swap.json"
	stampFile = "locking" // its time is when Git was told to take the locks
	oldIndex  = "index.old"
)

func (r *run) hasCheckout() bool { return r.Checkout.Top != "" }
func (r *run) step() gitops.Step { return gitops.Step{From: r.From, To: r.To} }
func (r *run) indexFile() string { return filepath.Join(r.Checkout.AdminDir, "index") }

func (r *run) git() gitops.Git {
	git := gitops.Ours(r.HooksIn)
	if r.hasCheckout() {
		git = gitops.Linked(r.Checkout.AdminDir, r.Checkout.Top)
	}
	return git.InEnv(r.Env).WithEnv(proc.Marked(r.Key).Mark)
}

// side is the folder for the new files and the old. A rename must lead from it to
// the checkout, and a Git folder that lies elsewhere may be on another volume.
func (r *run) side(name ...string) string {
	folder := filepath.Join(r.Checkout.Top, "."+folderName+"-"+r.Key[:8])
	if filepath.Dir(r.Repository) == r.Checkout.Top {
		folder = r.turn.path("files")
	}
	return filepath.Join(folder, filepath.Join(name...))
}

// Advance makes the move, or fails with everything as it was.
func (t *Turn) Advance(ctx context.Context, move Move) error {
	r := &run{Move: move, Key: rand.Text(), Repository: t.repository, turn: t}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(t.note), 0o700), state.Write(t.note, t.repository)); err != nil {
		return err
	}
	if err := os.Mkdir(t.path(), 0o777); errors.Is(err, fs.ErrExist) {
		return changedMeanwhile(t.repository)
	} else if err != nil {
		return err
	}
	var failure error
	if r.release, failure = locks.Take(ctx, t.path(aliveFile)); failure == nil {
		defer r.release()
		failure = state.Write(t.path(runFile), r)
	}
	if failure == nil {
		failure = r.perform(ctx)
	}
	moved, err := r.settle(context.WithoutCancel(ctx), ctx.Err() != nil || state.Exists(t.path(stampFile)))
	switch {
	case moved && r.hasCheckout() && !r.HookLater:
		gitops.At(r.Checkout.Top).InEnv(r.Env).AfterMerge(ctx)
		return nil
	case moved:
		return nil // what is left to tidy stays on record
	case err != nil:
		return r.unsettled(errors.Join(failure, err))
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	refusal := fault.From(cmp.Or(failure, error(changedMeanwhile(string(r.Branch)))))
	return refusal.Next("Nothing was changed. %s", refusal.Hint)
}

func changedMeanwhile(what string) *fault.Error {
	return fault.Busy("CHECKOUT_BUSY", "%s changed while the merge was being made", what).Next("Try again.")
}

func (r *run) perform(ctx context.Context) (err error) {
	var s *swap
	if r.hasCheckout() {
		if s, err = r.stage(ctx); err != nil {
			return err
		}
	}
	transaction, err := r.git().Begin(ctx, r.Why)
	if err != nil {
		return err
	}
	err = os.WriteFile(r.turn.path(stampFile), []byte("\n"), 0o666)
	ready := err == nil && transaction.Prepare(r.Branch, r.step(), r.hasCheckout())
	if ready && s != nil {
		err = r.swapIn(ctx, s)
	}
	r.done = ready && err == nil && transaction.Commit()
	ended := transaction.End()
	if gitops.Orderly(ended) {
		_ = os.Remove(r.turn.path(stampFile))
	}
	if r.done && s != nil {
		r.refresh(ctx)
	}
	if ended != nil && (strings.Contains(ended.Error(), ".lock") || strings.Contains(ended.Error(), "cannot lock references")) {
		ended = locked(ended)
	}
	return cmp.Or(err, ended)
}

// stage does all that is slow or may fail, such as running filters, while the
// checkout is neither changed nor locked.
func (r *run) stage(ctx context.Context) (*swap, error) {
	git, s := r.git(), &swap{}
	var err error
	if s.index, err = readIndex(r.indexFile()); err != nil {
		return nil, err
	}
	draft, err := git.Draft(r.Checkout.AdminDir, r.turn.path())
	if err != nil {
		return nil, err
	}
	if s.entries, err = draft.Index(ctx); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.entries, func(e gitops.IndexEntry) bool { return e.Conflict }) {
		return nil, fault.Busy("CHECKOUT_BUSY", "%s has conflicts that are not resolved", r.Checkout.Top).Next("Resolve them, then try again.")
	}
	if err := r.plan(ctx, s); err != nil {
		return nil, err
	}
	err = cmp.Or(os.MkdirAll(r.side(), 0o777), os.WriteFile(r.side(".gitignore"), []byte("*\n"), 0o666), os.Mkdir(r.side("new"), 0o777), os.Mkdir(r.side("old"), 0o777))
	if err == nil {
		err = r.lendAttributes(s)
	}
	if err == nil {
		if err = draft.Stage(ctx, r.step(), r.side("new"), s.entries); err != nil {
			// Git does not say why it could not write a file, so ask the disk.
			err = cmp.Or(os.WriteFile(r.side("probe"), make([]byte, 1<<16), 0o666), err)
		}
	}
	if err == nil {
		err = r.seal(s, draft.IndexFile())
	}
	return s, err
}

// swapIn runs while Git holds the branch and HEAD.
func (r *run) swapIn(ctx context.Context, s *swap) error {
	// The lock on the index comes after the last git, so that most kills leave none.
	if head, err := r.git().Head(ctx); err != nil || head != r.Branch.Ref() {
		return cmp.Or(err, error(changedMeanwhile("the branch of "+r.Checkout.Top)))
	}
	if err := r.lockIndex(); err != nil {
		return err
	}
	index, err := readIndex(r.indexFile())
	if err != nil {
		return err
	}
	if !bytes.Equal(index, s.index) { // an editor's git status rewrites it, with the same entries
		if now, err := r.git().Index(ctx); err != nil || !slices.Equal(now, s.entries) {
			return cmp.Or(err, error(changedMeanwhile("the index of "+r.Checkout.Top)))
		}
	}
	if err := cmp.Or(copyFile(r.indexFile(), r.turn.path(oldIndex)), context.Cause(ctx)); err != nil {
		return err
	}
	if err := state.Write(r.turn.path(swapFile), s); err != nil {
		return err
	}
	for i := range s.Steps {
		if err := r.do(s, i); err != nil {
			return err
		}
	}
	if err := state.Rename(r.turn.path("index"), r.indexFile()); err != nil {
		return err
	}
	return r.indexLock().Release()
}

// refresh only saves later commands time: a rename changes what Git knows a file by.
func (r *run) refresh(ctx context.Context) {
	before, err := readIndex(r.indexFile())
	if err != nil {
		return
	}
	draft, err := r.git().Draft(r.Checkout.AdminDir, r.turn.path())
	if err != nil || draft.Refresh(ctx) != nil || r.lockIndex() != nil {
		return
	}
	if now, err := readIndex(r.indexFile()); err == nil && bytes.Equal(now, before) {
		_ = state.Rename(draft.IndexFile(), r.indexFile())
	}
}
