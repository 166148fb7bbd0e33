package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A reflog is what HEAD's log says of the commits that it has been on.
type reflog struct {
	cloned    []SHA
	rewritten []SHA // last left by an amend or a rebase, which made their successors
}

// readReflog reads the file, since Git shows no log of a HEAD whose branch is deleted.
func readReflog(gitDir string) (log reflog) {
	text, _ := os.ReadFile(filepath.Join(gitDir, "logs", "HEAD"))
	seen := map[string]bool{}
	for _, line := range slices.Backward(strings.Split(string(text), "\n")) {
		move, why, _ := strings.Cut(line, "\t")
		fields := strings.Fields(move)
		if len(fields) < 2 || fields[0] == fields[1] {
			continue
		}
		from, to := fields[0], fields[1]
		if sha, ok := ParseSHA(to); ok && strings.HasPrefix(why, "clone: ") {
			log.cloned = append(log.cloned, sha)
		}
		rewrites := strings.HasPrefix(why, "commit (amend)") || strings.HasPrefix(why, "rebase") || strings.HasPrefix(why, "pull") && strings.Contains(why, "): ")
		if sha, ok := ParseSHA(from); ok && rewrites && !seen[from] {
			log.rewritten = append(log.rewritten, sha)
		}
		seen[from] = true
	}
	return log
}

// Abandoned names the refs that alone hold something besides head: what was
// staged, or a commit that was reset away or left on a detached HEAD. A commit
// that was amended, rebased or made again with the same files lives on in head.
func (r Rescue) Abandoned(ctx context.Context, adminDir string, base, head SHA, isHeld func(SHA) (bool, error)) ([]Ref, error) {
	git := Bare(r.CommonDir).asStored()
	out, err := git.run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(tree)", r.Prefix()+"reflog-*", r.Prefix()+"index")
	if out == "" || err != nil {
		return nil, err
	}
	trees, err := git.run(ctx, "rev-list", "--ignore-missing", "--boundary", "--format=%T", string(head), "^"+string(base), "--")
	if err != nil {
		return nil, err
	}
	rewritten := readReflog(adminDir).rewritten
	var refs []Ref
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) != 3 || slices.Contains(rewritten, SHA(fields[1])) || strings.Contains(trees, fields[2]) {
			continue
		}
		held, err := isHeld(SHA(fields[1]))
		if err != nil {
			return nil, err
		}
		if !held {
			refs = append(refs, Ref(fields[0]))
		}
	}
	return refs, nil
}

// Suspect names the tracked files that may differ from the index: those that Git
// finds changed or missing, and those that it has been told not to look at. It
// opens no submodule.
func (g Git) Suspect(ctx context.Context, index []IndexEntry) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--modified")
	return append(splitNUL(out), g.hidden(ctx, index)...), err
}

// Holders lists the branches, tags and remote-tracking refs that have the commit.
func (g Git) Holders(ctx context.Context, commit SHA) ([]Ref, error) {
	out, err := g.asStored().run(ctx, "for-each-ref", "--format=%(refname)", "--contains", string(commit), "refs/heads", "refs/tags", "refs/remotes")
	var refs []Ref
	for name := range strings.FieldsSeq(out) {
		refs = append(refs, Ref(name))
	}
	return refs, err
}
