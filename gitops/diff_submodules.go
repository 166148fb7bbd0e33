package gitops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// diffSubmodules goes on with the files of each submodule that is checked out. What a remote
// has is no work of the worktree's, and shows only as the submodule's new commit.
func (s Study) diffSubmodules(ctx context.Context, out io.Writer, floor SHA) error {
	g, d := s.worktree, s.diff
	submodules, _ := g.Submodules(ctx) // the diff is how a damaged .gitmodules gets seen
	if len(submodules) == 0 {
		return nil
	}
	pinned, err := s.Gitlinks(ctx, floor)
	if err != nil {
		return err
	}
	for _, sub := range submodules {
		files := filepath.Join(g.dir, sub.Path)
		gitDir, ok := GitDirOf(files)
		if _, err := os.Lstat(filepath.Join(files, ".git")); !ok && err == nil { // in the trash, its link leads nowhere
			gitDir = sub.StoredIn(d.AdminDir)
			ok = IsBare(gitDir)
		}
		if !ok {
			continue
		}
		git := Linked(gitDir, files)
		head, err := OrNone(git.Commit(ctx, "HEAD"))
		if err != nil {
			return err
		}
		inner := Diff{Location: Location{CommonDir: commonOf(gitDir), AdminDir: gitDir}, Base: pinned[sub.Path], Form: d.Form, prefix: d.prefix + sub.Path + "/"}
		if head == "" {
			continue
		} else if inner.Base != head && (!git.Has(ctx, inner.Base) || git.IsPushed(ctx, head)) {
			inner.Base = head
		}
		if err := git.diffSubmodule(ctx, out, inner); err != nil {
			return err
		}
	}
	return nil
}

func (g Git) diffSubmodule(ctx context.Context, out io.Writer, d Diff) error {
	index, err := g.Index(ctx)
	if err != nil {
		return err
	}
	for _, entry := range index {
		if !entry.IsSubmodule() || entry.Conflict {
			continue
		}
		if _, sound := GitDirOf(filepath.Join(g.dir, entry.Path)); !sound {
			d.Unread = append(d.Unread, entry.Path)
		}
	}
	if d.Form != DiffStat {
		return g.Diff(ctx, out, d)
	}
	var stat bytes.Buffer // it takes no prefix
	if err := g.Diff(ctx, &stat, d); err != nil || stat.Len() == 0 {
		return err
	}
	_, err = fmt.Fprintf(out, "In %s:\n%s", d.prefix, &stat)
	return err
}
