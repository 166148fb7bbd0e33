package gitops

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Snapshot is a worktree's files as they are, as a tree that only its scratch folder has.
type Snapshot struct {
	Scratch
	Tree SHA
}

// Snapshot takes what Diff compares. It writes nothing to the repository. The caller closes it.
func (g Git) Snapshot(ctx context.Context, d Diff) (Snapshot, error) {
	s, err := g.staged(ctx, d)
	if err != nil {
		return Snapshot{}, err
	}
	tree, err := s.edit(ctx, "", "write-tree", "--missing-ok")
	if err != nil {
		s.Close()
	}
	return Snapshot{s, SHA(tree)}, err
}

// staged has a copy of the index with all of the files added. The caller closes it.
func (g Git) staged(ctx context.Context, d Diff) (s Scratch, err error) {
	index, err := g.Index(ctx)
	if err != nil {
		return s, err
	}
	if s, err = g.Scratch(d.CommonDir); err != nil {
		return s, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	s.Git = s.with("lfs.storage=" + filepath.Join(s.folder, "lfs")) // Git LFS stores each file that it is shown
	if err := s.copyIndex(d.AdminDir); err != nil {
		return s, err
	}
	if err := s.reveal(ctx, g.hidden(ctx, index)); err != nil {
		return s, err
	}
	if err := s.settleUnreadable(ctx, index); err != nil {
		return s, err
	}
	if err := s.updateIndex(ctx, d.Unread, "--skip-worktree"); err != nil {
		return s, err
	}
	return s, s.addAll(ctx, d.Withheld)
}

// settleUnreadable takes the incoming commit for each submodule that is in conflict and cannot be
// asked for its own, as in the trash. Git would refuse to add any file.
func (s Scratch) settleUnreadable(ctx context.Context, index []IndexEntry) error {
	var entries strings.Builder
	var paths []string
	for _, entry := range index {
		if !entry.IsSubmodule() || !entry.Conflict {
			continue
		}
		dir := filepath.Join(s.dir, entry.Path)
		_, sound := GitDirOf(dir)
		if info, err := os.Lstat(dir); !sound && err == nil && info.IsDir() {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", entry.Mode, entry.Object, entry.Path) // the last wins
			paths = append(paths, entry.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	if _, err := s.edit(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return s.updateIndex(ctx, paths, "--skip-worktree")
}

func (s Scratch) addAll(ctx context.Context, withheld Withheld) error {
	if _, err := s.edit(ctx, "", "add", "--update", "--sparse"); err != nil {
		return err
	}
	out, err := s.edit(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	var files []string
	for _, path := range splitNUL(out) {
		if repository, nested := strings.CutSuffix(path, "/"); nested {
			_ = s.updateIndex(ctx, []string{repository}, "--add") // a patch cannot name one that has no commit
		} else if !withheld.Has(path) {
			files = append(files, path)
		}
	}
	// --remove, because a live session may delete a file at any moment.
	return s.updateIndex(ctx, files, "--add", "--remove", "--replace")
}
