package gitops

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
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
	index, err := g.Index(ctx)
	if err != nil {
		return err
	}
	s, err := g.Scratch(d.CommonDir)
	if err != nil {
		return err
	}
	defer s.Close()
	s.Git = s.with("lfs.storage=" + filepath.Join(s.folder, "lfs")) // Git LFS stores each file that it is shown
	if err := s.copyIndex(d.AdminDir); err != nil {
		return err
	}
	if err := s.reveal(ctx, g.hidden(ctx, index)); err != nil {
		return err
	}
	if err := s.updateIndex(ctx, d.Unread, "--skip-worktree"); err != nil {
		return err
	}
	if err := s.addAll(ctx, d.Withheld); err != nil {
		return err
	}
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
