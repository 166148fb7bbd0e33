package advance

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/gitops"
)

// A swap is all that a move does to the checkout. It is on record before its first step.
type swap struct {
	Steps     []step   `json:"steps"`
	Gone      [][]byte `json:"gone"`                // their folders go too, if that leaves them empty
	Respelled [][]byte `json:"respelled,omitempty"` // folders that change in letter case alone
	IndexSum  string   `json:"indexSum"`            // of the new index

	index   []byte // as it was when the swap was planned
	entries []gitops.IndexEntry
}

type stepKind string

const (
	takeOut    stepKind = "out" // to the side, as old/N
	makeFolder stepKind = "folder"
	putIn      stepKind = "in" // from the side's new/PATH
)

// A step is one rename or one new folder, so it has happened or it has not.
type step struct {
	Kind stepKind `json:"kind"`
	Path string   `json:"-"`
	Name []byte   `json:"name"`          // Path on record: a JSON string would spoil one that is not UTF-8
	Sum  string   `json:"sum,omitempty"` // of the file that is put in

	seen fs.FileInfo // the file that is taken out
}

func readSwap(path string) (*swap, error) {
	var s swap
	err := state.Read(path, &s)
	for i := range s.Steps {
		s.Steps[i].Path = string(s.Steps[i].Name)
	}
	return &s, err
}

func (r *run) at(name string) string { return filepath.Join(r.Checkout.Top, name) }

func (r *run) do(s *swap, i int) (err error) {
	step := s.Steps[i]
	place := r.at(step.Path)
	now, missing := os.Lstat(place)
	switch {
	case step.Kind == makeFolder:
		if err = os.Mkdir(place, 0o777); missing == nil && now.IsDir() { // under another spelling
			err = nil
		}
	case step.Kind == putIn && missing != nil:
		err = state.Rename(r.side("new", step.Path), place)
	case step.Kind == takeOut && missing == nil && r.isAsSeen(step, now):
		if err = checkReplaceable(place); err == nil {
			err = state.Rename(place, r.side("old", strconv.Itoa(i)))
		}
	default:
		return changedMeanwhile(place)
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	if err == nil {
		return nil
	}
	if step.Kind == takeOut && !errors.Is(err, syscall.ENOSPC) {
		return fault.Refused("FILE_IN_USE", "cannot replace %s: %w", place, err).Next("Close any program that has it open, or check its folder's permissions. Then try again.")
	}
	return fmt.Errorf("cannot write %s: %w", place, err)
}

func (r *run) isAsSeen(step step, now fs.FileInfo) bool {
	if now.IsDir() {
		return holdsOnly(r.Checkout.Top, step.Path, nil)
	}
	return (now.Mode()^step.seen.Mode())&^fs.ModeIrregular == 0 && now.Size() == step.seen.Size() && now.ModTime().Equal(step.seen.ModTime())
}

// undo takes back the steps that were made, but leaves the paths that are theirs, and
// any that the user has changed since. It may be cut short and run again.
func (r *run) undo(s *swap, theirs map[string]gitops.Change) error {
	var failures error
	edited := map[string]bool{}
	for i, step := range slices.Backward(s.Steps) {
		place, fresh, old := r.at(step.Path), r.side("new", step.Path), r.side("old", strconv.Itoa(i))
		var err error
		switch _, committed := theirs[step.Path]; {
		case committed:
		case step.Kind == makeFolder:
			if info, err := os.Lstat(place); err == nil && info.IsDir() {
				_ = os.Remove(place) // it stays if the user has put something there
			}
		case step.Kind == putIn && !isFound(fresh):
			var now string
			if now, err = sum(place); now == step.Sum {
				err = state.Rename(place, fresh)
			} else if edited[step.Path] = true; !state.Exists(place) {
				err = nil
			}
		case step.Kind == takeOut && state.Exists(old) && !edited[step.Path] && !isFound(place) && state.Exists(filepath.Dir(place)): // in doubt it tries, and so reports
			err = state.Rename(old, place)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// sum stands for a file's bytes and mode, or a link's target.
func sum(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	target, notLink := os.Readlink(path)
	hash := sha256.Sum256([]byte(target))
	if notLink != nil && state.HoldsBytes(info.Mode()) {
		if hash, err = state.Sum(path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%v %.16x", info.Mode()&^fs.ModeIrregular, hash[:]), nil
}

func readIndex(path string) ([]byte, error) {
	data, err := state.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// copyFile keeps the time too, which for an index is part of its meaning.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	data, unread := state.ReadFile(from)
	if err := errors.Join(err, unread); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
