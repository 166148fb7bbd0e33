package gitops

import (
	"context"
	"strings"
)

// CommittedFiles lists the files changed by the commits of tip that none of the
// others has. A file may be named more than once.
func (g Git) CommittedFiles(ctx context.Context, tip SHA, others ...SHA) ([]string, error) {
	args := []string{"log", "-z", "--format=", "--name-only", "--no-renames", "--no-relative", "--no-show-signature", string(tip)}
	for _, other := range others {
		args = append(args, "^"+string(other))
	}
	out, err := g.run(ctx, append(args, "--")...)
	return splitNUL(out), err
}

// Untracked lists the untracked files that match the gitignore patterns in the
// file at path. A nested repository is one name that ends in a slash.
func (g Git) Untracked(ctx context.Context, patternFile string) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patternFile)
	return splitNUL(out), err
}

// IgnoredFiles lists every untracked file that is ignored, one by one.
func (g Git) IgnoredFiles(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	return splitNUL(out), err
}

// Ignored returns those of the paths that the repository ignores.
func (g Git) Ignored(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// The leading ./ keeps a name that starts with a colon from being read as magic.
	out, err := g.withInput("./"+strings.Join(paths, "\x00./")+"\x00").run(ctx, "check-ignore", "-z", "--stdin")
	if exitedWith(err, 1) {
		return nil, nil
	}
	ignored := splitNUL(out)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, err
}

// Tracked lists the files in the index.
func (g Git) Tracked(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z")
	return splitNUL(out), err
}
