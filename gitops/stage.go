package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Draft is a copy of a worktree's index, as the file "index" in folder. Git changes
// the copy, so it takes no lock of the user's and a kill leaves none behind.
func (g Git) Draft(adminDir, folder string) (Scratch, error) {
	s := Scratch{Git: g, folder: folder}
	err := s.copyIndex(adminDir)
	return s, err
}

// LeftDraft is the draft that another process has left in folder.
func (g Git) LeftDraft(folder string) Scratch {
	s := Scratch{Git: g, folder: folder}
	s.Git = s.WithEnv("GIT_INDEX_FILE=" + s.IndexFile())
	return s
}

// Stage takes a draft from one commit to another as a fast-forward would, but
// writes the files that change under the folder files, and none in the worktree.
func (s Scratch) Stage(ctx context.Context, step Step, files string, before []IndexEntry) error {
	away, err := s.filteringFromHere(ctx)
	if err != nil {
		return err
	}
	away = away.In(files).WithEnv("GIT_WORK_TREE=" + files)
	return s.keepingAge(func() error {
		if _, err := (Scratch{away, s.folder}).edit(ctx, "", "read-tree", "-m", "-u", string(step.From), string(step.To)); err != nil {
			return err
		}
		return s.keepSkipped(ctx, before)
	})
}

// filteringFromHere starts the filters in this worktree wherever their files go,
// since one may be a script of the project's, or need a key that lies there.
func (g Git) filteringFromHere(ctx context.Context) (Git, error) {
	out, err := g.run(ctx, "config", "-z", "--get-regexp", `^filter\..*\.(smudge|clean|process)$`)
	if exitedWith(err, 1) {
		return g, nil
	}
	g = g.WithEnv("MULTICHAT_CHECKOUT=" + g.dir)
	for _, setting := range splitNUL(out) {
		if key, command, _ := strings.Cut(setting, "\n"); !strings.Contains(key, "=") {
			if command != "" {
				command = `cd "$MULTICHAT_CHECKOUT" || exit; GIT_WORK_TREE=$MULTICHAT_CHECKOUT; ` + command
			}
			g = g.with(key + "=" + command)
		}
	}
	return g, err
}

// keepSkipped keeps out of a sparse checkout what its patterns would have brought back in.
func (s Scratch) keepSkipped(ctx context.Context, before []IndexEntry) error {
	skipped := map[IndexEntry]bool{}
	for _, entry := range before {
		if entry.skipped {
			entry.skipped = false
			skipped[entry] = true
		}
	}
	if len(skipped) == 0 {
		return nil
	}
	after, err := s.Index(ctx)
	var paths []string
	for _, entry := range after {
		if skipped[entry] {
			paths = append(paths, entry.Path)
		}
	}
	return cmp.Or(err, s.updateIndex(ctx, paths, "--skip-worktree"))
}

// keepingAge gives the draft its time back after an edit that could not see the
// worktree. Git trusts the entries that are older than the index, so a newer one
// would hide an edit that was made in the same second as its entry.
func (s Scratch) keepingAge(edit func() error) error {
	info, err := os.Stat(s.IndexFile())
	if errors.Is(err, fs.ErrNotExist) {
		return edit()
	}
	if err == nil {
		err = edit()
	}
	if err != nil {
		return err
	}
	return os.Chtimes(s.IndexFile(), info.ModTime(), info.ModTime())
}

// IndexFile is where a draft is.
func (s Scratch) IndexFile() string { return filepath.Join(s.folder, "index") }

// Refresh notes in a draft which files are unchanged, so that Git need not read them again.
func (s Scratch) Refresh(ctx context.Context) error {
	_, err := s.edit(ctx, "", "update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
	return err
}

// TakeBack undoes those of the changes that a draft has.
func (s Scratch) TakeBack(ctx context.Context, changes map[string]Change) error {
	index, err := s.Index(ctx)
	if err != nil {
		return err
	}
	now := ByPath(index)
	var removals, additions strings.Builder
	var skipped []string
	for path, change := range changes {
		switch entry := now[path]; {
		case entry.Conflict || entry.Version() != change.New:
		case change.Old == Version{}:
			fmt.Fprintf(&removals, "0 %s\t%s\x00", change.New.Object, path)
		default:
			fmt.Fprintf(&additions, "%s %s\t%s\x00", change.Old.Mode, change.Old.Object, path)
			if entry.skipped {
				skipped = append(skipped, path)
			}
		}
	}
	if _, err := s.edit(ctx, removals.String()+additions.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return s.updateIndex(ctx, skipped, "--skip-worktree")
}

// Version is the file as the index has it.
func (e IndexEntry) Version() Version { return Version{e.Mode, e.Object} }

// ByPath is an index for looking things up in.
func ByPath(index []IndexEntry) map[string]IndexEntry {
	entries := make(map[string]IndexEntry, len(index))
	for _, entry := range index {
		entries[entry.Path] = entry
	}
	return entries
}
