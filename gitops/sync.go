package gitops

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
)

// Incoming is a branch that is to be merged into a worktree's own.
type Incoming struct {
	Branch Branch
	Tip    SHA
	Base   SHA // a tree to compare both sides with, if not Git's own choice
}

// BeginMerge merges into the index and the files, and stops before the commit, whatever the user's settings for
// git merge say. Conflicts are no error. It overwrites ignored files, so the caller looks for those first.
func (g Git) BeginMerge(ctx context.Context, adminDir string, own Branch, in Incoming, message string) error {
	if in.Base != "" {
		return g.beginMergeFrom(ctx, adminDir, in, message)
	}
	name := string(in.Tip)
	if tip, _ := g.Commit(ctx, string(in.Branch.Ref())); tip == in.Tip { // the name goes into the markers
		name = string(in.Branch.Ref())
	}
	// Unlike -c, this takes a key with = in it, as a branch's name may have.
	_, err := g.WithEnv("MULTICHAT_NO_OPTIONS=").run(ctx, "--config-env=branch."+string(own)+".mergeOptions=MULTICHAT_NO_OPTIONS",
		"merge", "--quiet", "--strategy=ort", "--no-ff", "--no-commit", "--no-autostash", "--no-log", "--no-verify-signatures", "--no-rerere-autoupdate", "-m", message, name)
	if MergingIn(adminDir).Head == "" {
		return cmp.Or(err, error(&Error{Command: "merge", Message: "it began no merge"}))
	}
	return os.WriteFile(filepath.Join(adminDir, "MERGE_MSG"), []byte(message+"\n"), 0o666) // git commit --no-edit would keep Git's comments
}

// beginMergeFrom picks a commit that leads from the base to the tip, since git merge cannot be told a base.
func (g Git) beginMergeFrom(ctx context.Context, adminDir string, in Incoming, message string) error {
	base, err := g.Wrap(ctx, in.Base)
	if err != nil {
		return err
	}
	step, err := g.keep(ctx, in.Tip+"^{tree}", string(in.Branch), base)
	if err != nil {
		return err
	}
	if _, err := g.run(ctx, "cherry-pick", "--no-commit", "--strategy=ort", "--no-rerere-autoupdate", string(step)); err != nil && !exitedWith(err, 1) {
		return err
	} else if status, _ := g.Status(ctx); err != nil && len(status.Conflicts) == 0 { // to go on would pass for a merge that took nothing
		return err
	}
	for _, file := range [][2]string{{"MERGE_MSG", message + "\n"}, {"MERGE_MODE", "no-ff"}, {"MERGE_HEAD", string(in.Tip) + "\n"}} {
		if err := writeWhole(filepath.Join(adminDir, file[0]), []byte(file[1])); err != nil {
			return err
		}
	}
	return nil
}

// Detach checks out a commit, unless that would overwrite a file.
func (g Git) Detach(ctx context.Context, commit SHA) error {
	_, err := g.run(ctx, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", string(commit), "--")
	return err
}
