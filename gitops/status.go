package gitops

import (
	"context"
	"fmt"
	"strings"
)

// Status is a worktree as git status sees it. Paths are relative to its root.
type Status struct {
	Head      SHA    // empty before the first commit
	Branch    Branch // empty on a detached HEAD
	Ahead     int    // of the upstream, if there is one
	Behind    int
	New       []string // untracked, or added to the index
	Changed   []string
	Conflicts []string

	// These three are the paths where the files differ from the index.
	Untracked []string // a repository inside ends in a slash
	Edited    []string
	Missing   []string
}

// Status lists every change, whatever the user's settings would hide.
func (g Git) Status(ctx context.Context) (Status, error) {
	out, err := g.run(ctx, "status", "--porcelain=v2", "-z", "--branch", "--ahead-behind",
		"--untracked-files=all", "--ignore-submodules=none", "--no-renames")
	if err != nil {
		return Status{}, err
	}
	return parseStatus(out)
}

func parseStatus(out string) (Status, error) {
	var status Status
	for _, entry := range splitNUL(out) {
		switch kind, rest, _ := strings.Cut(entry, " "); kind {
		case "#":
			status.readHeader(rest)
		case "?":
			status.New, status.Untracked = append(status.New, rest), append(status.Untracked, rest)
		case "u":
			status.Conflicts = append(status.Conflicts, lastField(rest, 10))
		case "1":
			status.readChange(rest)
		default:
			return Status{}, fmt.Errorf("git status printed an unknown entry: %q", entry)
		}
	}
	return status, nil
}

func (s *Status) readChange(entry string) {
	path := lastField(entry, 8)
	if strings.HasPrefix(entry, "A") || strings.HasPrefix(entry, ".A") {
		s.New = append(s.New, path)
	} else {
		s.Changed = append(s.Changed, path)
	}
	switch {
	case len(entry) < 2 || entry[1] == '.':
	case entry[1] == 'D':
		s.Missing = append(s.Missing, path)
	default:
		s.Edited = append(s.Edited, path)
	}
}

func (s *Status) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.oid" && value != "(initial)":
		s.Head = SHA(value)
	case name == "branch.head" && value != "(detached)":
		s.Branch = Branch(value)
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind)
	}
}

func lastField(entry string, count int) string {
	fields := strings.SplitN(entry, " ", count)
	return fields[len(fields)-1]
}
