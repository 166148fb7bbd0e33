package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IndexEntry is one line of the index.
type IndexEntry struct {
	Path     string
	Mode     string
	Object   SHA
	Conflict bool
	assumed  bool // assume-unchanged
	skipped  bool // skip-worktree
}

// IsSubmodule reports whether the entry is a commit of another repository.
func (e IndexEntry) IsSubmodule() bool { return e.Mode == "160000" }

// Index lists the index.
func (g Git) Index(ctx context.Context) ([]IndexEntry, error) { return g.listIndex(ctx, "--stage") }

func (g Git) listIndex(ctx context.Context, what string) ([]IndexEntry, error) {
	out, err := g.run(ctx, "ls-files", "-z", "-v", what)
	if err != nil {
		return nil, err
	}
	return parseIndex(out)
}

func parseIndex(out string) ([]IndexEntry, error) {
	var entries []IndexEntry
	for _, line := range splitNUL(out) {
		facts, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(facts)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-files printed an unknown entry: %q", line)
		}
		tag := fields[0]
		entries = append(entries, IndexEntry{
			Path: path, Mode: fields[1], Object: SHA(fields[2]), Conflict: fields[3] != "0",
			assumed: tag == "h" || tag == "s", skipped: tag == "S" || tag == "s",
		})
	}
	return entries, nil
}

// hidden names the entries that git status has been told not to look at. What a
// sparse checkout leaves out is not hidden: it was never there.
func (g Git) hidden(ctx context.Context, index []IndexEntry) []string {
	sparse := slices.ContainsFunc(index, func(e IndexEntry) bool { return e.skipped }) && g.Enabled(ctx, "core.sparseCheckout")
	var paths []string
	for _, entry := range index {
		if entry.skipped && sparse {
			if _, err := os.Lstat(filepath.Join(g.dir, entry.Path)); errors.Is(err, fs.ErrNotExist) {
				continue
			}
		}
		if entry.assumed || entry.skipped {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

func (s Scratch) reveal(ctx context.Context, paths []string) error {
	if err := s.updateIndex(ctx, paths, "--no-assume-unchanged"); err != nil {
		return err
	}
	return s.updateIndex(ctx, paths, "--no-skip-worktree")
}

// Uncommitted names every changed, staged or untracked file of the worktree
// whose root this is, also those behind skip-worktree and assume-unchanged.
func (g Git) Uncommitted(ctx context.Context, adminDir string, index []IndexEntry) ([]string, error) {
	if hidden := g.hidden(ctx, index); len(hidden) > 0 {
		s, err := g.scratch()
		if err != nil {
			return nil, err
		}
		defer s.Close()
		if err := s.copyIndex(adminDir); err != nil {
			return nil, err
		}
		if err := s.reveal(ctx, hidden); err != nil {
			return nil, err
		}
		g = s.Git
	}
	withheld, err := WithheldIn(adminDir) // these are ignored in the session, and nobody is to be told to commit them
	if err != nil {
		return nil, err
	}
	status, err := g.Status(ctx)
	// A file that was taken out of the index is both deleted and untracked.
	changed := slices.Sorted(slices.Values(status.Changed))
	return slices.Concat(status.Conflicts, status.Changed, slices.DeleteFunc(status.New, func(file string) bool {
		_, named := slices.BinarySearch(changed, file)
		return named || withheld.Has(file)
	})), err
}

// FoldersOf is the folders with something of the index in them, "." included.
func FoldersOf(index []IndexEntry) map[string]bool {
	folders := map[string]bool{".": true}
	for _, file := range index {
		for dir := path.Dir(file.Path); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// TrackedLinks lists the symbolic links in the index at adminDir. It runs git only if that file has their mode somewhere.
func (g Git) TrackedLinks(ctx context.Context, adminDir string) (links []string) {
	if index, _ := os.ReadFile(filepath.Join(adminDir, "index")); !bytes.Contains(index, []byte{0, 0, 0xa0, 0}) {
		return nil
	}
	entries, _ := g.Index(ctx) // the answer is only for a note
	for _, entry := range entries {
		if entry.Mode == "120000" {
			links = append(links, entry.Path)
		}
	}
	return links
}
