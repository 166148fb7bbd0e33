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

	"multichat/engine/state"
	"multichat/locks"
)

// Turn is the sole right to advance the branches of one repository. Its lock lies in
// the repository, so that it holds between homes.
type Turn struct {
	repository string
	note       string // tells the user's other processes where to look
	Release    locks.Release
}

const folderName = "multichat-merge"

func (t *Turn) lockFile() string { return filepath.Join(t.repository, folderName, "turn") }

// path is in the folder that exists only while a move is under way.
func (t *Turn) path(name ...string) string {
	return filepath.Join(t.repository, folderName, "move", filepath.Join(name...))
}

// Take waits for the turn, and settles what an earlier holder left.
func Take(ctx context.Context, home state.Home, repository string) (*Turn, error) {
	t := &Turn{repository: repository, note: home.ClaimPath("merges", fmt.Sprintf("%.8x", sha256.Sum256([]byte(repository))))}
	if err := os.MkdirAll(filepath.Dir(t.lockFile()), 0o777); err != nil {
		return nil, err
	}
	if file, err := os.OpenFile(t.lockFile(), os.O_CREATE|os.O_RDONLY, 0o666); err == nil { // for all who share the repository
		file.Close()
	}
	var err error
	if t.Release, err = locks.Take(ctx, t.lockFile()); err != nil {
		return nil, err
	}
	if err := t.recover(ctx); err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

// Mend settles the moves whose process has died. With none, it costs one look at a folder.
func Mend(ctx context.Context, home state.Home) error {
	names, err := state.List(home.ClaimPath("merges"))
	if len(names) == 0 {
		return err
	}
	// A live merge is not waited for, since its hook may be the caller. Another's mending is.
	done, err := home.LockAll(ctx, "mending")
	if err != nil {
		return err
	}
	defer done()
	for _, name := range names {
		t := &Turn{note: home.ClaimPath("merges", name)}
		if state.Read(t.note, &t.repository) != nil {
			continue
		}
		// A repository that is out of reach may come back.
		if release, free, _ := locks.Try(t.lockFile()); free {
			err = errors.Join(err, t.recover(ctx))
			release()
		}
	}
	return err
}
