package advance

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/gitops"
)

// recover settles a move whose process has died.
func (t *Turn) recover(ctx context.Context) error {
	r := &run{turn: t}
	switch err := state.Read(t.path(runFile), r); {
	case errors.Is(err, fs.ErrNotExist):
		return t.forget()
	case err != nil:
		return r.unsettled(err)
	}
	r.follow()
	if _, err := r.settle(context.WithoutCancel(ctx), true); err != nil {
		return r.unsettled(err)
	}
	return nil
}

// follow finds the checkout of a repository that has been moved since.
func (r *run) follow() {
	if r.hasCheckout() {
		if inside, err := filepath.Rel(r.Repository, r.Checkout.AdminDir); err == nil {
			r.Checkout.AdminDir = filepath.Join(r.turn.repository, inside)
		}
		if r.Checkout.Top == filepath.Dir(r.Repository) {
			r.Checkout.Top = filepath.Dir(r.turn.repository)
		}
	}
	r.Repository = r.turn.repository
}

func (r *run) unsettled(cause error) error {
	return fault.Failed("MERGE_UNFINISHED", "a merge in %s was cut short, and cannot be taken back yet: %w", cmp.Or(r.Checkout.Top, r.turn.repository), cause).
		Next("Mend that. The next multichat command then puts the checkout back as it was.")
}

func (t *Turn) forget() error {
	if err := os.RemoveAll(t.path()); err != nil {
		return err
	}
	return state.Remove(t.note)
}

// settle ends a run, however far it came. The branch alone says which way: if that has
// not moved, nothing else may have.
func (r *run) settle(ctx context.Context, cutShort bool) (moved bool, err error) {
	if cutShort { // a git of the run's may still be at work
		if err := proc.Stop(proc.Marked(r.Key).Members, time.Second); err != nil {
			return false, err
		}
	}
	if err := r.clearRefLocks(); err != nil {
		return false, err
	}
	if moved, err = r.hasMoved(ctx); err != nil {
		return false, err
	}
	if r.hasCheckout() {
		if err := r.settleCheckout(ctx, moved); err != nil {
			return moved, err
		}
	}
	if err := state.Remove(r.turn.path(runFile)); err != nil {
		return moved, err
	}
	if r.release != nil { // Windows removes no file that is open
		r.release()
	}
	return moved, r.turn.forget()
}

func (r *run) hasMoved(ctx context.Context) (bool, error) {
	if r.done {
		return true, nil
	}
	git := gitops.Bare(r.Repository)
	tip, err := git.Exact(ctx, r.Branch.Ref())
	if errors.Is(err, gitops.ErrUnknownRevision) {
		return false, nil
	}
	if err != nil || tip == r.From || tip == r.To {
		return tip == r.To, err
	}
	if kinds, err := git.Kinds(ctx, []string{string(r.To)}); err != nil || len(kinds) == 0 {
		return false, err
	}
	return git.IsAncestor(ctx, r.To, tip)
}

func (r *run) settleCheckout(ctx context.Context, moved bool) error {
	s, err := readSwap(r.turn.path(swapFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) || !state.Exists(r.Checkout.AdminDir):
	case err != nil:
		return err
	case moved:
		r.tidyFolders(s)
	default:
		if err := r.takeBack(ctx, s); err != nil {
			return err
		}
	}
	if err := cmp.Or(state.Remove(r.turn.path(swapFile)), r.indexLock().Release()); err != nil {
		return err
	}
	return os.RemoveAll(r.side())
}

func (r *run) takeBack(ctx context.Context, s *swap) error {
	if _, err := os.Stat(r.Checkout.Top); err != nil {
		return err
	}
	if err := r.lockIndex(); err != nil {
		return err
	}
	// What the user has committed since is theirs, even if the merge wrote it.
	var theirs map[string]gitops.Change
	head, err := r.git().Commit(ctx, "HEAD")
	if err == nil && head != r.From {
		theirs, err = r.git().ChangedFiles(ctx, r.From, head)
	}
	if err != nil {
		return err
	}
	if err := r.undo(s, theirs); err != nil {
		return err
	}
	now, _ := sum(r.indexFile())
	before, _ := sum(r.turn.path(oldIndex))
	switch {
	case now == before || before == "":
		return nil
	case now == s.IndexSum && head == r.From:
		return state.Rename(r.turn.path(oldIndex), r.indexFile())
	}
	return r.unstage(ctx, theirs)
}

// unstage takes the move out of an index that the user has changed since.
func (r *run) unstage(ctx context.Context, theirs map[string]gitops.Change) error {
	if kinds, err := r.git().Kinds(ctx, []string{string(r.To)}); err != nil || len(kinds) == 0 {
		return err // git gc has taken the commit, so what is staged can only stay
	}
	changes, err := r.git().ChangedFiles(ctx, r.From, r.To)
	if err != nil {
		return err
	}
	earlier, err := r.git().WithEnv("GIT_INDEX_FILE=" + r.turn.path(oldIndex)).Index(ctx)
	if err != nil {
		return err
	}
	staged := gitops.ByPath(earlier)
	maps.DeleteFunc(changes, func(name string, c gitops.Change) bool {
		_, committed := theirs[name]
		return committed || staged[name].Version() == c.New
	})
	_ = os.Remove(r.turn.path("index.lock")) // of a git of this run's that was killed
	draft, err := r.git().Draft(r.Checkout.AdminDir, r.turn.path())
	if err == nil {
		err = draft.TakeBack(ctx, changes)
	}
	if err != nil {
		return err
	}
	return state.Rename(draft.IndexFile(), r.indexFile())
}
