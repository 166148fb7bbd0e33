package gitops

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WriteSince writes the patch from other work to this. Both are first moved onto all that
// either was done on, so that the commits of others, which only one of them has, do not show.
// The other's objects must be at hand: see Borrow and Unpack.
func (s Study) WriteSince(ctx context.Context, out io.Writer, other Work) (err error) {
	trees := []SHA{other.Tree, s.Tree}
	if !slices.Equal(other.Ground, s.Ground) {
		both, err := s.Latest(ctx, slices.Concat(s.Ground, other.Ground))
		if err != nil {
			return err
		}
		common, err := s.floor(ctx, both)
		if err != nil {
			return err
		}
		for i, work := range []Work{other, s.Work} {
			if trees[i], err = s.moved(ctx, work, common); err != nil {
				return err
			}
		}
	}
	return s.writePatch(ctx, out, trees[0], trees[1])
}

func (s Study) moved(ctx context.Context, work Work, onto SHA) (SHA, error) {
	floor, err := s.floor(ctx, work.Ground)
	if err != nil {
		return "", err
	}
	merge, err := s.favouring().Replay(ctx, floor, work.Tree, onto)
	if err != nil {
		return "", err
	}
	return s.settle(ctx, merge, work.Tree)
}

// floor is the tree of a ground.
func (s Study) floor(ctx context.Context, ground Ground) (SHA, error) {
	commit := ground[0]
	for _, next := range ground[1:] {
		merge, err := s.favouring().mergeAny(ctx, commit, next)
		if err != nil {
			return "", err
		}
		tree, err := s.settle(ctx, merge, next)
		if err == nil {
			commit, err = s.Wrap(ctx, tree, commit, next)
		}
		if err != nil {
			return "", err
		}
	}
	return s.Git.Tree(ctx, commit)
}

// mergeAny takes histories that have nothing in common too.
func (g Git) mergeAny(ctx context.Context, ours, theirs SHA) (Merge, error) {
	if base, err := g.MergeBase(ctx, ours, theirs); err != nil {
		return Merge{}, err
	} else if base != "" {
		return g.MergeTree(ctx, ours, theirs)
	}
	nothing, err := g.run(ctx, "mktree")
	if err != nil {
		return Merge{}, err
	}
	trees, err := g.run(ctx, "rev-parse", string(ours)+"^{tree}", string(theirs)+"^{tree}")
	if err != nil {
		return Merge{}, err
	}
	onto, to, _ := strings.Cut(trees, "\n")
	return g.Replay(ctx, SHA(nothing), SHA(to), SHA(onto))
}

// settle gives the files that are still in conflict, such as binary ones, as the winner has them.
func (s Study) settle(ctx context.Context, merge Merge, winner SHA) (SHA, error) {
	if len(merge.Conflicts) == 0 {
		return merge.Tree, nil
	}
	return s.Mix(ctx, winner, merge.Tree, func(path string) bool { return !slices.Contains(merge.Conflicts, path) })
}

// merger works in the scratch folder, since a merge driver is given its files in the worktree's root.
func (s Study) merger() Git {
	return s.In(s.folder).WithEnv("GIT_WORK_TREE=" + s.folder).with("merge.renormalize=false")
}

// favouring lets the second side win the lines that both changed. Git 2.39's merge-tree has no option for that.
func (s Study) favouring() Git {
	return s.merger().with("merge.default=multichat", "merge.multichat.driver=git merge-file --quiet --theirs %A %O %B || exit 1")
}

// Borrow puts another study's objects at hand, for as long as that is open.
func (s Study) Borrow(other Study) error {
	file, err := os.OpenFile(filepath.Join(s.folder, "objects", "info", "alternates"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(filepath.ToSlash(other.folder) + "/objects\n")
	return errors.Join(err, file.Close())
}

// Pack writes the objects that the work has and its ground lacks. With them it outlasts an amended commit.
func (s Study) Pack(ctx context.Context, out io.Writer) error {
	changes, err := s.run(ctx, "diff-tree", "-r", "-t", "-z", "--no-renames", string(s.Ground[0]), string(s.Tree), "--")
	if err != nil {
		return err
	}
	objects := []string{string(s.Tree)}
	for words := splitNUL(changes); len(words) >= 2; words = words[2:] {
		if fields := strings.Fields(words[0]); len(fields) == 5 && version(fields[1], fields[3]).IsFile() { // or a folder
			objects = append(objects, fields[3])
		}
	}
	return s.withInput(strings.Join(objects, "\n")+"\n").stream(ctx, out, "pack-objects", "--stdout", "--quiet", "--window=0", "--compression=1")
}

// Unpack puts what Pack wrote at hand.
func (s Study) Unpack(ctx context.Context, pack io.Reader) error {
	s.reader = pack
	_, err := s.run(ctx, "index-pack", "--stdin")
	return err
}
