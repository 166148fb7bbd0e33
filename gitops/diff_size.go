package gitops

import (
	"context"
	"strconv"
	"strings"
)

// Size is how much a patch changes. A binary file has no lines, and a renamed one counts once.
type Size struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
	Files   int `json:"files"`
}

// Lines is how many it adds and removes.
func (s Size) Lines() int { return s.Added + s.Removed }

// OwnChanges gives the paths that the work changes, and the size of its patch.
func (s Study) OwnChanges(ctx context.Context) (changes map[string]Change, size Size, err error) {
	_, from, to, err := s.own(ctx)
	if err != nil {
		return nil, size, err
	}
	if changes, err = s.TreeChanges(ctx, from, to); err != nil || len(changes) == 0 {
		return changes, size, err
	}
	out, err := s.run(ctx, "diff-tree", "-r", "--numstat", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", string(from), string(to), "--")
	for line := range strings.Lines(out) { // Git quotes a name that has a line break
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // a binary file has "-"
			removed, _ := strconv.Atoi(fields[1])
			size = Size{size.Added + added, size.Removed + removed, size.Files + 1}
		}
	}
	return changes, size, err
}
