package advance

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"multichat/engine/state"
)

// IndexLock is Git's own lock on a worktree's index. The file holds a key, so that
// after a kill it is told from anyone else's.
type IndexLock struct {
	AdminDir string
	Key      string
}

// IndexLocked is the path of another's lock that did not go away.
type IndexLocked string

func (l IndexLocked) Error() string { return string(l) + " exists" }

func (l IndexLock) path() string { return filepath.Join(l.AdminDir, "index.lock") }

func (l IndexLock) isHeld() bool {
	text, _ := state.ReadFile(l.path())
	return string(text) == l.Key
}

// Take gives another Git a moment to let go. It leaves a file in scratch, which is the caller's own folder.
func (l IndexLock) Take(scratch string) error {
	if l.isHeld() {
		return nil
	}
	key := filepath.Join(scratch, "key")
	if text, _ := os.ReadFile(key); string(text) != l.Key {
		if err := os.WriteFile(key, []byte(l.Key), 0o666); err != nil {
			return err
		}
	}
	return l.patiently(func() error {
		err := os.Link(key, l.path()) // whole from its first instant
		if err != nil && !errors.Is(err, fs.ErrExist) {
			err = create(l.path(), l.Key) // the disk has no hard links
		}
		return err
	})
}

// AwaitFree is Take for a caller that writes nothing yet, and so must leave no lock if it is killed.
func (l IndexLock) AwaitFree() error {
	return l.patiently(func() error {
		if isFound(l.path()) {
			return fs.ErrExist
		}
		return nil
	})
}

// patiently waits out any error, since Windows denies access to a file that is being deleted.
func (l IndexLock) patiently(try func() error) error {
	err := try()
	for pause := time.Millisecond; err != nil && pause <= patience; pause *= 2 {
		time.Sleep(pause)
		err = try()
	}
	if errors.Is(err, fs.ErrExist) {
		return IndexLocked(l.path())
	}
	return err
}

// Release leaves anyone else's lock alone.
func (l IndexLock) Release() error {
	if !l.isHeld() {
		return nil
	}
	return state.Remove(l.path())
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
