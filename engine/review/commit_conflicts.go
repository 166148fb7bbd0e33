package review

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/gitops"
)

// unresolved names the files of a tree, which git can read, whose conflicts nobody has resolved.
// An edited file counts as resolved without git add, since agents often leave that out.
func (t worktree) unresolved(ctx context.Context, git gitops.Git, tree gitops.SHA, changes map[string]gitops.Change) ([]string, error) {
	files := []string{}
	unmerged := slices.DeleteFunc(slices.Clone(t.index), func(e gitops.IndexEntry) bool { return !e.Conflict })
	if t.merging.Head == "" && len(unmerged) == 0 {
		return files, nil
	}
	// A binary file, or one that a side deleted, gets no markers. To take it as it lies would drop a side unseen.
	if left := git.AutoMerge(ctx); left != "" && len(unmerged) > 0 {
		edited, err := git.TreeChanges(ctx, left, tree)
		if err != nil {
			return nil, err
		}
		for _, entry := range unmerged {
			_, missing := os.Lstat(filepath.Join(t.Workspace.Path, entry.Path))
			if _, isEdited := edited[entry.Path]; !isEdited && missing == nil {
				files = append(files, entry.Path)
			}
		}
	}
	var fromTheirs map[string]gitops.Change
	if t.merging.Head != "" {
		var err error
		if fromTheirs, err = git.TreeChanges(ctx, t.merging.Head, tree); err != nil {
			return nil, err
		}
	}
	for path, change := range changes {
		theirs, differs := fromTheirs[path]
		if (differs || t.merging.Head == "") && t.hasNewMarkers(ctx, path, change.Old, theirs.Old) {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// hasNewMarkers passes a file that has markers on purpose, such as a test of a merge tool.
func (t worktree) hasNewMarkers(ctx context.Context, path string, sides ...gitops.Version) bool {
	name := filepath.Join(t.Workspace.Path, path)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	found := markersIn(file)
	for _, side := range sides {
		if len(found) > 0 && side.IsFile() {
			text, _ := t.git.CheckedOut(ctx, side.Object, path) // without it, every marker counts
			known := markersIn(strings.NewReader(text))
			found = slices.DeleteFunc(found, func(line string) bool {
				i := slices.Index(known, line)
				if i >= 0 {
					known = slices.Delete(known, i, i+1)
				}
				return i >= 0
			})
		}
	}
	return len(found) > 0
}

// markersIn lists the lines that open or close a conflict. A row of = alone may be a heading's underline.
func markersIn(text io.Reader) (markers []string) {
	reader := bufio.NewReader(text)
	for atStart := true; ; {
		line, isCut, err := reader.ReadLine()
		if err != nil {
			return markers
		}
		if atStart && len(line) >= 7 && strings.ContainsRune("<|>", rune(line[0])) {
			if rest := strings.TrimLeft(string(line), string(line[:1])); len(line)-len(rest) >= 7 && (rest == "" || rest[0] == ' ') {
				markers = append(markers, string(line))
			}
		}
		atStart = !isCut
	}
}
