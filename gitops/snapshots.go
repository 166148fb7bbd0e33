package gitops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Snapshots takes the tree that Snapshot would, again and again, and reads only the files that
// have changed. The objects lie in a folder of its own, which holds little but the latest tree's.
type Snapshots struct {
	// Round counts how often that folder was emptied. An object of an earlier round is gone.
	Round int

	git      Git
	store    Scratch
	location Location

	index  Stamp    // of the worktree's own, when hidden was listed
	hidden []string // see Git.hidden

	first     Stamp // of the index that it met first
	refreshed bool  // see freshIndex

	started bool  // the folder has a copy of that index
	rules   Stamp // of the changed attribute files, which say how a file is stored
	added   []string
	size    int64 // of the folder, after the round's first tree

	head, headTree SHA
	files          Stamp // zero while one of them is too new for its time to tell
	last           Taken
}

// Taken is a worktree's files as a tree.
type Taken struct {
	Tree  SHA
	Clean bool // it is the tree of HEAD, with nothing to read
	// LeftOut are the changed files that were too large or too many. Tree has them as the index does.
	LeftOut []string
	// Stamp changes when any of the files does, left out or not.
	Stamp Stamp
}

// NewSnapshots keeps its objects in folder, which is the caller's to remove. Call Use next.
func NewSnapshots(location Location, folder string) *Snapshots {
	return &Snapshots{store: Scratch{folder: folder}, location: location}
}

// Use gives it the git that works in the worktree's root.
func (s *Snapshots) Use(g Git) {
	s.git = g.with("lfs.storage=" + filepath.Join(s.store.folder, "lfs")) // Git LFS stores each file that it is shown
	s.store.Git = s.git.offline().WithEnv("GIT_OBJECT_DIRECTORY=" + objectsIn(s.store.folder))
}

// Git can read the latest tree, and adds its own objects beside it.
func (s *Snapshots) Git() Git { return s.store.Git }

// Top is the worktree's root.
func (s *Snapshots) Top() string { return s.location.Top }

// Status is Git.Status, with nothing left behind by Git LFS.
func (s *Snapshots) Status(ctx context.Context) (Status, error) {
	defer s.dropLFS()
	if dir := s.freshIndex(ctx); dir != s.location.AdminDir {
		return s.git.WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index")).Status(ctx)
	}
	return s.git.Status(ctx)
}

func (s *Snapshots) dropLFS() { _ = os.RemoveAll(filepath.Join(s.store.folder, "lfs")) }

// Take makes the tree of the files that a status has just described.
func (s *Snapshots) Take(ctx context.Context, status Status, withheld Withheld) (_ Taken, err error) {
	defer func() {
		if err != nil {
			s.started, s.files = false, 0
		}
	}()
	if err := s.followIndex(ctx); err != nil {
		return Taken{}, err
	}
	if status.Head != "" && len(status.New)+len(status.Changed)+len(status.Conflicts)+len(s.hidden) == 0 {
		return s.TakeClean(ctx, status.Head)
	}
	untracked := slices.DeleteFunc(slices.Clone(status.Untracked), withheld.Has)
	c := choose(s.location.Top, slices.Concat(status.Edited, status.Conflicts, s.hidden), untracked, status.Missing)
	s.started = s.started && !s.isOvergrown()
	if s.started && s.files == c.stamp {
		return s.last, nil
	}
	defer s.dropLFS()
	fresh := !s.started || c.rules != s.rules || !isSubset(s.added, c.all())
	if fresh {
		if err := s.start(ctx); err != nil {
			return Taken{}, err
		}
	}
	tree, err := s.write(ctx, c)
	if err != nil {
		return Taken{}, err
	}
	if fresh {
		s.size = sizeOf(s.store.folder)
	}
	s.added, s.rules, s.files, s.last = c.all(), c.rules, c.stamp, Taken{Tree: tree, LeftOut: c.leftOut, Stamp: c.stamp}
	if c.unsure {
		s.files = 0
	}
	return s.last, nil
}

// TakeClean is Take for files that are known to be a commit's.
func (s *Snapshots) TakeClean(ctx context.Context, head SHA) (Taken, error) {
	if s.added != nil || s.Round == 0 || s.isOvergrown() {
		if err := s.empty(); err != nil {
			return Taken{}, err
		}
	}
	if s.started = false; head != s.head {
		tree, err := s.git.Tree(ctx, head)
		if err != nil {
			return Taken{}, err
		}
		s.head, s.headTree = head, tree
	}
	return Taken{Tree: s.headTree, Clean: true}, nil
}

func (s *Snapshots) empty() error {
	s.Round++
	s.started, s.added, s.size = false, nil, 0
	for _, name := range []string{"objects", "index", "index.lock"} { // a killed Git leaves the last
		if err := os.RemoveAll(filepath.Join(s.store.folder, name)); err != nil {
			return err
		}
	}
	return makeObjects(s.store.folder, s.location.CommonDir)
}

// start begins a round, so that no copy stays of a file that has gone, or is now ignored or encrypted.
func (s *Snapshots) start(ctx context.Context) error {
	if err := s.empty(); err != nil {
		return err
	}
	draft := s.store
	if err := draft.copyIndex(s.freshIndex(ctx)); err != nil {
		return err
	}
	s.started = true
	return draft.reveal(ctx, s.hidden)
}

func (s *Snapshots) write(ctx context.Context, c choice) (SHA, error) {
	draft := Scratch{s.store.with("index.skipHash=true").WithEnv("GIT_INDEX_FILE=" + s.store.IndexFile()), s.store.folder}
	if err := draft.updateIndex(ctx, c.missing, "--force-remove"); err != nil {
		return "", err
	}
	// --remove, because a live session may delete a file at any moment.
	if err := draft.updateIndex(ctx, c.files, "--add", "--remove", "--replace"); err != nil {
		return "", err
	}
	for _, repository := range c.nested {
		_ = draft.updateIndex(ctx, []string{repository}, "--add") // a tree cannot name one that has no commit
	}
	tree, err := draft.edit(ctx, "", "write-tree", "--missing-ok")
	return SHA(tree), err
}

func (s *Snapshots) isOvergrown() bool {
	const slack = 4 << 20
	return sizeOf(s.store.folder) > 2*s.size+slack
}

// sizeOf is about the room that a folder takes on the disk.
func sizeOf(folder string) (size int64) {
	const block = 4096
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += max(info.Size(), block)
			}
		}
		return nil
	})
	return size
}

func isSubset(some, sorted []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return !found
	})
}
