package check

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// files is a workspace at one moment. It is zero outside Git.
type files struct {
	head, tree gitops.SHA
	changes    map[string]gitops.Change // from head
}

func (c *checker) look(ctx context.Context) (f files, _ error) {
	record := c.host.Record()
	if record.Workspace.Base.SHA == "" {
		return f, nil
	}
	git, diff, err := c.worktrees.Files(ctx, record.ID)
	if err != nil {
		return f, err
	}
	git = git.WithEnv(record.Workspace.GitEnv()...)
	snapshot, err := git.Snapshot(ctx, diff)
	if err != nil {
		return f, err
	}
	defer snapshot.Close()
	if f.head, err = git.Commit(ctx, "HEAD"); err != nil {
		return f, err
	}
	changes, err := snapshot.TreeChanges(ctx, f.head, snapshot.Tree)
	f.tree, f.changes = snapshot.Tree, changes
	return f, err
}

// lookAgain returns the files' tree after a check. The result speaks for that tree too if
// the check itself made all the difference, as with a coverage report that nothing ignores.
func (c *checker) lookAgain(ctx context.Context, r run, check *session.Check) gitops.SHA {
	rested := c.host.HasRested(check.Since)
	after, err := c.look(ctx)
	if err != nil || after.tree == r.before.tree {
		return after.tree
	}
	path := filepath.Join(c.host.Folder(), "check-output.json")
	var earlier []string
	_ = state.Read(path, &earlier) // without it, a file that is written again makes the result stale
	output, others := r.before.compare(after, earlier)
	if rested && len(others) == 0 && after.head == r.before.head {
		check.Tree = after.tree
		_ = state.Publish(path, slices.Compact(slices.Sorted(slices.Values(append(earlier, output...)))))
		fmt.Fprintf(r.job.Out, "multichat: the check wrote files that Git does not ignore, and that a commit would take:%s\n", plain.Listed(output))
	} else {
		fmt.Fprintf(r.job.Out, "multichat: files changed while the check ran, so its result is stale:%s\n", plain.Listed(append(others, output...)))
	}
	return after.tree
}

// compare names the files that differ later. Output is those that no commit has, and that are new or were an earlier check's output.
func (f files) compare(later files, earlier []string) (output, others []string) {
	all := map[string]gitops.Change{}
	maps.Copy(all, f.changes)
	maps.Copy(all, later.changes)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		was, existed := f.changes[path]
		_, known := slices.BinarySearch(earlier, path)
		switch {
		case was == later.changes[path]:
		case all[path].Old == gitops.Version{} && (!existed || known):
			output = append(output, path)
		default:
			others = append(others, path)
		}
	}
	return output, others
}
