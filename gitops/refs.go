package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// SHA is a full object name, SHA-1 or SHA-256, in lower case.
type SHA string

// ParseSHA accepts only a full object name.
func ParseSHA(text string) (SHA, bool) {
	text = strings.ToLower(text)
	return SHA(text), (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Short is enough of a SHA to recognise it.
func (s SHA) Short() string { return string(s[:min(len(s), 10)]) }

// Ref is a full ref name, such as refs/heads/main. Only a full name is safe from
// a tag that is called the same.
type Ref string

// Branch is a local branch's short name.
type Branch string

const (
	branchPrefix = "refs/heads/"
	remotePrefix = "refs/remotes/"
)

// Ref is the branch's full name.
func (b Branch) Ref() Ref { return Ref(branchPrefix + b) }

// Branch is the short name, if r is a local branch.
func (r Ref) Branch() (Branch, bool) {
	name, ok := strings.CutPrefix(string(r), branchPrefix)
	return Branch(name), ok
}

// IsRemote reports whether r is a remote-tracking branch.
func (r Ref) IsRemote() bool { return strings.HasPrefix(string(r), remotePrefix) }

// Short is r as people say it.
func (r Ref) Short() string {
	return strings.TrimPrefix(strings.TrimPrefix(string(r), branchPrefix), remotePrefix)
}

// ErrUnknownRevision is a name that is no commit in the repository.
var ErrUnknownRevision = errors.New("names no commit")

// Revision is a commit, with the ref that named it, if one did.
type Revision struct {
	SHA SHA
	Ref Ref
}

// Resolve finds the commit that a user means by name. A branch wins over a tag
// of the same name, as it does for git switch.
func (g Git) Resolve(ctx context.Context, name string) (Revision, error) {
	if name != "HEAD" {
		ref := Branch(name).Ref()
		if sha, err := g.run(ctx, "show-ref", "--verify", "--hash", string(ref)); err == nil {
			return Revision{SHA: SHA(sha), Ref: ref}, nil
		}
	}
	sha, err := g.Commit(ctx, name)
	if err != nil {
		return Revision{}, err
	}
	full, err := g.run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	if !strings.HasPrefix(full, "refs/") {
		full = ""
	}
	return Revision{SHA: sha, Ref: Ref(full)}, err
}

// Alike lists the refs that are ref or lie under it, in any letter case.
func (g Git) Alike(ctx context.Context, ref Ref) (refs []Ref, err error) {
	out, err := g.run(ctx, "for-each-ref", "--ignore-case", "--format=%(refname)", string(ref), string(ref)+"/**")
	for name := range strings.FieldsSeq(out) {
		refs = append(refs, Ref(name))
	}
	return refs, err
}

// Spelled is the ref under its own name. Where the disk does not tell letter cases apart,
// Git takes Main for main, and git switch Main even leaves HEAD naming it so.
func (g Git) Spelled(ctx context.Context, commonDir string, ref Ref) (Ref, error) {
	if _, err := os.Lstat(filepath.Join(commonDir, "CONFIG")); err != nil || ref == "" {
		return ref, nil
	}
	refs, err := g.Alike(ctx, ref)
	if i := slices.IndexFunc(refs, ref.IsAlike); i >= 0 && !slices.Contains(refs, ref) {
		return refs[i], err
	}
	return ref, err
}

// IsAlike reports whether two names differ in letter case at most.
func (r Ref) IsAlike(other Ref) bool { return strings.EqualFold(string(r), string(other)) }

// Commit is the commit that a revision names, by Git's own rules.
func (g Git) Commit(ctx context.Context, revision string) (SHA, error) {
	out, err := g.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	sha, ok := ParseSHA(out)
	if exitedWith(err, 1) || err == nil && !ok {
		return "", ErrUnknownRevision
	}
	return sha, err
}

// Tip is Commit for a branch that is looked at often. It reads the ref in this
// process, and asks git about what go-git cannot read: reftable and SHA-256.
func (g Git) Tip(ctx context.Context, commonDir string, ref Ref, like SHA) (SHA, error) {
	if _, local := ref.Branch(); len(like) == 40 && (local || ref.IsRemote()) {
		found, err := dotgit.New(osfs.New(commonDir)).Ref(plumbing.ReferenceName(ref))
		if err == nil && found.Type() == plumbing.HashReference && !found.Hash().IsZero() {
			return SHA(found.Hash().String()), nil
		}
	}
	return g.Commit(ctx, string(ref))
}

// LocalName is the branch that goes with a remote-tracking ref: main for origin/main.
func (g Git) LocalName(ctx context.Context, ref Ref) (Branch, error) {
	remotes, err := g.run(ctx, "remote")
	_, name, _ := strings.Cut(ref.Short(), "/")
	for remote := range strings.FieldsSeq(remotes) { // a remote's name may hold a slash
		if rest, ok := strings.CutPrefix(ref.Short(), remote+"/"); ok && len(rest) < len(name) {
			name = rest
		}
	}
	return Branch(name), err
}

// IsAncestor reports whether ancestor is descendant, or in its history.
func (g Git) IsAncestor(ctx context.Context, ancestor, descendant SHA) (bool, error) {
	_, err := g.run(ctx, "merge-base", "--is-ancestor", string(ancestor), string(descendant))
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// CountCommits counts the commits of tip that none of the others has.
func (g Git) CountCommits(ctx context.Context, tip SHA, others ...SHA) (int, error) {
	args := []string{"rev-list", "--count", string(tip)}
	for _, other := range others {
		if other == tip {
			return 0, nil
		}
		args = append(args, "^"+string(other))
	}
	out, err := g.run(ctx, append(args, "--")...)
	if err != nil {
		return 0, err
	}
	count, err := strconv.Atoi(out)
	if err != nil {
		return 0, fmt.Errorf("git rev-list: %w", err)
	}
	return count, nil
}

// DeleteBranch removes a branch only if it is still at the given commit. One
// that has been made an alias of another branch does not take that with it.
func (g Git) DeleteBranch(ctx context.Context, branch Branch, at SHA) error {
	_, err := g.run(ctx, "update-ref", "--no-deref", "-d", string(branch.Ref()), string(at))
	return err
}

// OrNone takes a revision that does not exist for an empty one.
func OrNone(sha SHA, err error) (SHA, error) {
	if errors.Is(err, ErrUnknownRevision) {
		return "", nil
	}
	return sha, err
}
