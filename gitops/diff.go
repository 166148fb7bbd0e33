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
	Form DiffForm
	// Unread are tracked paths for which the index is to be believed.
	Unread   []string
	Withheld Withheld

	prefix string // a submodule's path, with a slash
}

// Diff writes the patch that turns the base into the files as they are,
// untracked ones included unless they are withheld. It writes nothing to the
// repository, and being plumbing it runs no diff driver and heeds no taste in
// the user's settings.
func (g Git) Diff(ctx context.Context, out io.Writer, d Diff) error {
	s, err := g.staged(ctx, d)
	if err != nil {
		return err
	}
	defer s.Close()
	format := [...][]string{ExactPatch: {"--patch", "--binary"}, ReadablePatch: {"--patch"}, DiffStat: {"--stat", "--summary"}}[d.Form]
	renames := "--find-renames"
	if d.prefix != "" { // the lines of a rename take no prefix
		renames = "--no-renames"
	}
	err = s.stream(ctx, out, slices.Concat(
		[]string{"-c", "core.quotePath=false"},
		[]string{"diff-index", "--cached", renames, "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"},
		format, []string{"--src-prefix=a/" + d.prefix, "--dst-prefix=b/" + d.prefix, string(d.Base), "--"})...)
	if err != nil {
		return err
	}
	return g.diffSubmodules(ctx, out, d)
}
