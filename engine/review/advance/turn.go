// Package advance moves a branch and its checkout on to a commit, all or nothing.
//
// Git writes the new files and the new index off to the side. They are then swapped
// in by renames, which can be undone, and the branch moves last. What is under way
// is on record in the repository, so whoever comes next can take it back.
package advance

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/state"
	"multichat/locks"
)

// Turn is the sole right, among a user's homes, to advance the branches of one repository.
type Turn struct {
	repository string
	note       string // tells the user's other processes where to look
	Release    locks.Release
}

const folderName = "multichat-merge"

// path is in the repository's folder for a move, which exists only while one is on record.
func (t *Turn) path(name ...string) string {
	return filepath.Join(t.repository, folderName, filepath.Join(name...))
}

func lockName(key string) string { return "merge-" + key }

// Take waits for the turn, and settles what an earlier holder left.
func Take(ctx context.Context, home state.Home, repository string) (*Turn, error) {
	key := fmt.Sprintf("%.8x", sha256.Sum256([]byte(repository)))
	t := &Turn{repository: repository, note: home.ClaimPath("merges", key)}
	var err error
	if t.Release, err = home.LockAll(ctx, lockName(key)); err != nil {
		return nil, err
	}
	if err = locks.Await(ctx, t.path(aliveFile)); err == nil {
		err = t.recover(ctx)
	}
	if err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

// Mend settles the moves whose process has died. With none, it costs one look at a folder.
func Mend(ctx context.Context, home state.Home) error {
	keys, err := state.List(home.ClaimPath("merges"))
	if len(keys) == 0 {
		return err
	}
	// A live merge is not waited for, since its hook may be the caller. Another's mending is.
	done, err := home.LockAll(ctx, "mending")
	if err != nil {
		return err
	}
	defer done()
	for _, key := range keys {
		t := &Turn{note: home.ClaimPath("merges", key)}
		// A name with a dot is a note half written. A repository that is out of reach may come back.
		if strings.HasPrefix(key, ".") || state.Read(t.note, &t.repository) != nil || !isFound(t.repository) {
			continue
		}
		if release, free, _ := locks.Try(home.ClaimPath("locks", lockName(key)+".lock")); free {
			if alive, _ := locks.Held(t.path(aliveFile)); !alive {
				err = errors.Join(err, t.recover(ctx))
			}
			release()
		}
	}
	return err
}

// isFound is false in doubt, where state.Exists is true.
func isFound(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
