package gitops

import (
	"context"
	"io"
	"slices"
)

// DiffForm is how a comparison is written.
type DiffForm int

const (
	ExactPatch    DiffForm = iota // for git apply
	ReadablePatch                 // it only names the binary files
	DiffStat
)

// Diff is a comparison of a worktree's files with a commit.
type Diff struct {
	Location
	Base SHA
	// Targets are the refs whose commits are not the worktree's work, though it has merged them or been rebased on them.
	Targets []Ref
	Head    SHA // where Git cannot tell it, as in the trash
	Form    DiffForm
	// Unread are tracked paths for which the index is to be believed.
	Unread   []string
	Withheld Withheld

	prefix string // a submodule's path, with a slash
}

// Work is files, and what they were made from.
type Work struct {
	Ground Ground `json:"ground"`
	Tree   SHA    `json:"tree"`
}

// A Study is a worktree's present work, held in a scratch folder. The caller closes it.
type Study struct {
	Scratch
	Work
	worktree Git
	diff     Diff
	lineage  lineage
}

// Study writes nothing to the repository.
func (g Git) Study(ctx context.Context, d Diff) (s Study, err error) {
	s = Study{worktree: g, diff: d}
	if s.lineage, err = g.lineage(ctx, d); err != nil {
		return s, err
	}
	if s.Ground, err = s.lineage.ground(ctx, g, s.lineage.heads...); err != nil {
		return s, err
	}
	snapshot, err := g.Snapshot(ctx, d)
	s.Scratch, s.Tree = snapshot.Scratch, snapshot.Tree
	return s, err
}

// Diff writes the patch of the worktree's own work: its files as they are, untracked
// ones included unless they are withheld. It writes nothing to the repository, and
// being plumbing it runs no diff driver and heeds no taste in the user's settings.
func (g Git) Diff(ctx context.Context, out io.Writer, d Diff) error {
	s, err := g.Study(ctx, d)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.WriteOwn(ctx, out, out)
}

// WriteOwn writes the patch of the work to out, and then that of the submodules' files to inner.
func (s Study) WriteOwn(ctx context.Context, out, inner io.Writer) error {
	floor, from, to, err := s.own(ctx)
	if err != nil {
		return err
	}
	if err := s.writePatch(ctx, out, from, to); err != nil {
		return err
	}
	return s.diffSubmodules(ctx, inner, floor)
}

// own gives the tree of the ground, and the two between which the work lies.
func (s Study) own(ctx context.Context) (floor, from, to SHA, err error) {
	if floor, err = s.floor(ctx, s.Ground); err != nil || floor != s.Tree {
		return floor, floor, s.Tree, err
	}
	from, to, err = s.mergedWork(ctx)
	return floor, from, to, err
}

// mergedWork is for a worktree that has nothing but its ground. If that is because its work
// was merged and has come back to it, this gives the work as it was last committed.
func (s Study) mergedWork(ctx context.Context) (from, to SHA, err error) {
	present := s.Tree
	last, found := s.lineage.lastWork()
	if !found {
		return present, present, nil
	}
	ground, err := s.lineage.ground(ctx, s.Git, last.SHA)
	if err == nil {
		from, err = s.floor(ctx, ground)
	}
	if err != nil || s.lineage.taken[last.SHA] {
		return from, last.Tree, err
	}
	if squashed, err := s.merger().Replay(ctx, from, last.Tree, present); err != nil || !squashed.Clean || squashed.Tree != present {
		return present, present, err
	}
	return from, last.Tree, nil
}

func (s Study) writePatch(ctx context.Context, out io.Writer, from, to SHA) error {
	d := s.diff
	format := [...][]string{ExactPatch: {"--patch", "--binary"}, ReadablePatch: {"--patch"}, DiffStat: {"--stat", "--summary"}}[d.Form]
	renames := "--find-renames"
	if d.prefix != "" { // the lines of a rename take no prefix
		renames = "--no-renames"
	}
	return s.stream(ctx, out, slices.Concat(
		[]string{"-c", "core.quotePath=false"},
		[]string{"diff-tree", "-r", renames, "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"},
		format, []string{"--src-prefix=a/" + d.prefix, "--dst-prefix=b/" + d.prefix, string(from), string(to), "--"})...)
}
