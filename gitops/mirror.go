package gitops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Copy is a bare repository that MultiChat made. Naming its folder outright is
// what lets Git read one that another account owns.
type Copy struct {
	Git
	dir string
}

// CopyAt is the copy in dir, which may not be there yet.
func CopyAt(dir string) Copy { return Copy{At(dir).WithEnv("GIT_DIR=" + dir), dir} }

// shownRefs is what a clone would see: no stash, notes or rescued work.
var shownRefs = []string{"refs/heads/", "refs/tags/", "refs/remotes/"}

// create may be repeated. The copy has no hooks, and never drops an object,
// since other repositories borrow from it.
func (c Copy) create(ctx context.Context, like Git) error {
	if _, err := os.Stat(filepath.Join(c.dir, "made")); err == nil {
		return nil
	}
	format, err := like.run(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template=", "--object-format=" + format},
		{"config", "gc.pruneExpire", "never"}, {"config", "gc.autoDetach", "false"}, {"config", "maintenance.autoDetach", "false"},
	} {
		if _, err := c.run(ctx, args...); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(c.dir, "made"), nil, 0o666)
}

// Mirror brings the copy in line with the checkout at source: its branches,
// tags, HEAD and the name that it commits under. Nothing else of it is copied.
func (c Copy) Mirror(ctx context.Context, source string) error {
	from := At(source)
	if err := c.create(ctx, from); err != nil {
		return err
	}
	args := []string{"-c", "protocol.file.allow=always", "fetch", "--quiet", "--prune", "--no-tags", "--update-shallow", "--no-write-fetch-head", "--no-recurse-submodules", "--", source}
	for _, prefix := range shownRefs {
		args = append(args, "+"+prefix+"*:"+prefix+"*")
	}
	head, err := from.Head(ctx)
	if err != nil {
		return err
	}
	if head == "" {
		args = append(args, "+HEAD:refs/detached")
	}
	// Nobody else would ever pack the copy. 6700 is Git's default.
	if _, err := c.with("gc.auto=6700", "maintenance.auto=true").run(ctx, args...); err != nil {
		return err
	}
	return c.takeAfter(ctx, from)
}

// takeAfter copies HEAD and the committer.
func (c Copy) takeAfter(ctx context.Context, from Git) error {
	for _, key := range []string{"user.name", "user.email"} {
		value, _ := from.run(ctx, "config", "--get", key) // without one, Git says so at the first commit
		if have, _ := c.run(ctx, "config", "--local", "--get", key); value != have {
			if _, err := c.run(ctx, "config", "--", key, value); err != nil {
				return err
			}
		}
	}
	head, err := from.Head(ctx)
	var at SHA
	if head == "" && err == nil {
		at, err = from.Commit(ctx, "HEAD")
	}
	if err != nil {
		return err
	}
	return c.PointHead(ctx, head, at)
}

// Share makes the copy a clone that borrows its objects from mirror, and has
// its refs follow. A ref that was made or moved in the clone is left alone.
func (c Copy) Share(ctx context.Context, mirror Copy) error {
	const seen = "refs/mirrored/"
	if err := c.borrow(ctx, mirror); err != nil {
		return err
	}
	theirs, err := mirror.tips(ctx, shownRefs...)
	ours, oursErr := c.tips(ctx)
	if err := errors.Join(err, oursErr); err != nil {
		return err
	}
	// Deletions go first and apart, since a/b cannot be made while a is there.
	var deletions, updates strings.Builder
	for name, before := range ours {
		if ref, ok := strings.CutPrefix(name, seen); ok && theirs[ref] == "" {
			if fmt.Fprintf(&deletions, "delete %s\n", name); ours[ref] == before {
				fmt.Fprintf(&deletions, "delete %s %s\n", ref, before)
			}
		}
	}
	for ref, now := range theirs {
		if before := ours[seen+ref]; before != now {
			if fmt.Fprintf(&updates, "update %s %s\n", seen+ref, now); ours[ref] == before || ours[ref] == "" {
				fmt.Fprintf(&updates, "update %s %s\n", ref, now)
			}
		}
	}
	for _, batch := range []string{deletions.String(), updates.String()} {
		if batch != "" {
			if _, err := c.withInput(batch).run(ctx, "update-ref", "--no-deref", "--stdin"); err != nil {
				return err
			}
		}
	}
	return c.takeAfter(ctx, mirror.Git)
}

func (c Copy) borrow(ctx context.Context, mirror Copy) error {
	if err := c.create(ctx, mirror.Git); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.dir, "objects", "info", "alternates"), []byte(filepath.ToSlash(mirror.dir)+"/objects\n"), 0o666); err != nil {
		return err
	}
	boundary, err := os.ReadFile(filepath.Join(mirror.dir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.dir, "shallow"), boundary, 0o666)
}

func (c Copy) tips(ctx context.Context, prefixes ...string) (map[string]string, error) {
	out, err := c.run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, prefixes...)...)
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		name, sha, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[name] = sha
	}
	return tips, err
}

// Pin points a ref at a commit.
func (c Copy) Pin(ctx context.Context, ref Ref, at SHA) error {
	_, err := c.run(ctx, "update-ref", "--no-deref", string(ref), string(at))
	return err
}

// Pack writes all that tip has and mirror lacks.
func (c Copy) Pack(ctx context.Context, out io.Writer, tip SHA, mirror Copy) error {
	known, err := mirror.tips(ctx)
	if err != nil {
		return err
	}
	revisions := []string{string(tip)}
	for _, sha := range known {
		revisions = append(revisions, "^"+sha)
	}
	return c.withInput(strings.Join(revisions, "\n")+"\n").stream(ctx, out, "pack-objects", "--quiet", "--revs", "--stdout")
}

// Admit brings tip into the repository from a pack that nobody vouches for, and
// sets no ref. The pack is checked in a scratch repository that sees only
// mirror, so one that is broken leaves nothing, and none can reach further.
func (g Git) Admit(ctx context.Context, pack io.Reader, limit int64, tip SHA, mirror Copy) error {
	scratch, err := g.scratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	gate := CopyAt(scratch.folder)
	if err := gate.borrow(ctx, mirror); err != nil {
		return err
	}
	indexer := gate.Git
	indexer.reader = pack
	if _, err := indexer.run(ctx, "index-pack", "--stdin", "--strict", "--max-input-size="+strconv.FormatInt(limit, 10)); err != nil {
		return err
	}
	const offered = "refs/heads/offered" // a branch, so that only a commit will do
	if err := gate.Pin(ctx, offered, tip); err != nil {
		return err
	}
	_, err = g.run(ctx, "-c", "fetch.fsckObjects=true", "-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-tags", "--no-prune",
		"--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--", scratch.folder, offered)
	return err
}
