package advance

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/gitops"
)

const (
	// patience is how long another git is given to let go of a lock.
	patience = time.Second
	// promptly is how soon a git that is waiting for the order has made its locks.
	promptly = 500 * time.Millisecond
)

func locked(cause error) error {
	return fault.Busy("CHECKOUT_BUSY", "another Git has a lock in the repository: %w", cause).
		Next("Wait for it, or if no Git is running delete the lock file. Then try again.")
}

func (r *run) indexLock() IndexLock { return IndexLock{r.Checkout.AdminDir, r.Key} }

func (r *run) lockIndex() error {
	err := r.indexLock().Take(r.turn.path())
	if _, taken := errors.AsType[IndexLocked](err); taken {
		return locked(err)
	}
	return err
}

// clearRefLocks removes the locks of the run's own git, if that was killed. Git does not
// sign them. They are known by the run's commit in the branch's lock, or else by having
// been made the moment they were asked for, and not having changed since.
func (r *run) clearRefLocks() error {
	stamp, err := os.Stat(r.turn.path(stampFile))
	if err != nil {
		return nil
	}
	paths := gitops.TransactionLocks(r.Repository, r.Checkout.AdminDir, r.Branch)
	holder := lockText(paths[0])
	if holder != "" && holder != r.To {
		return nil
	}
	if holder == "" && slices.ContainsFunc(paths, state.Exists) { // a live git's lock of that very moment is gone by then
		time.Sleep(min(time.Until(stamp.ModTime().Add(promptly+patience)), promptly+patience))
	}
	// The branch's goes last, since it vouches for the others.
	for _, path := range append(paths[1:], paths[0]) {
		info, err := os.Stat(path)
		if text := lockText(path); err != nil || text != "" && text != r.From && text != r.To {
			continue
		}
		if age := info.ModTime().Sub(stamp.ModTime()); age >= 0 && (holder == r.To || age < promptly) {
			if err := state.Remove(path); err != nil {
				return err
			}
		}
	}
	return state.Remove(r.turn.path(stampFile))
}

func lockText(path string) gitops.SHA {
	text, _ := os.ReadFile(path)
	return gitops.SHA(strings.TrimSpace(string(text)))
}
