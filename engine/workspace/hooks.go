package workspace

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strings"

	"multichat/engine/state"
	"multichat/gitops"
)

// hooks makes the commits of a worktree or a submodule run the hooks that the user's do. Where core.hooksPath
// is relative, Git looks for it in each worktree, and says nothing if it is not there.
type hooks struct {
	transfer
	gitDir   string
	env      []string
	redirect func(hooksPath string) error
}

// hookCopiesFile, in the Git folder, has the SHA-256 of each copied hook.
const hookCopiesFile = "multichat-hook-copies.json"

func (p *Plan) bringHooks(ctx context.Context, mark string) []string {
	if p.location.Top == p.Checkout && !gitops.HasHooks(p.location.HooksDir) { // most projects, at no cost
		return nil
	}
	return p.bringHooksFrom(ctx, p.sources(), mark)
}

// bringHooksFrom takes them from the first of these checkouts that has any.
func (w Workspace) bringHooksFrom(ctx context.Context, sources []string, env ...string) []string {
	redirect := func(hooksPath string) error { return gitops.RedirectHooks(w.AdminDir, hooksPath) }
	for _, top := range sources {
		if location, err := gitops.At(top).WithEnv(env...).Locate(ctx); err == nil && location.CommonDir == w.Repository && gitops.HasHooks(location.HooksDir) {
			return hooks{transfer{from: top, to: w.Path, git: w.git().WithEnv(env...)}, w.AdminDir, env, redirect}.bring(ctx)
		}
	}
	return nil
}

func (h hooks) bring(ctx context.Context) []string {
	if err := h.settle(ctx); err != nil {
		return []string{fmt.Sprintf("Commits here may skip the project's Git hooks: %v. Run the project's command that installs them.", err)}
	}
	return nil
}

func (h hooks) settle(ctx context.Context) error {
	theirs := gitops.At(h.from).WithEnv(h.env...)
	setting, err := theirs.HooksPath(ctx)
	folder := gitops.From(h.from, setting)
	if setting == "" || err != nil || !state.Exists(folder) {
		return err
	}
	inner, inside := state.Within(h.from, folder)
	if first, _, _ := strings.Cut(filepath.ToSlash(inner), "/"); !inside || first == ".git" {
		if filepath.IsAbs(setting) {
			return nil
		}
		return h.redirect(folder)
	}
	var files []string
	if inner != "." {
		if files, err = theirs.Untracked(ctx, inner); err != nil {
			return err
		}
	}
	result, err := h.run(ctx, files, &meter{})
	if err == nil {
		err = h.record(result.copied)
	}
	switch isThere := state.Exists(filepath.Join(h.to, inner)); {
	case err != nil:
		return err
	case !isThere && len(files) > 0: // they could be committed, or are another repository's
		return h.redirect(folder)
	case len(result.failures) > 0:
		return result.failures[0]
	case isThere && filepath.IsAbs(setting):
		if err := h.redirect(inner); err != nil {
			return err
		}
	}
	if len(result.exposed) > 0 {
		return fmt.Errorf("the base neither has nor ignores %s", firstFew(result.exposed))
	}
	return nil
}

func (h hooks) record(copied []string) error {
	if len(copied) == 0 {
		return nil
	}
	sums := HookCopies{}
	maps.Copy(sums, HookCopiesIn(h.gitDir))
	for _, name := range copied {
		sums[name] = sumOf(filepath.Join(h.to, name))
	}
	return state.Publish(filepath.Join(h.gitDir, hookCopiesFile), sums)
}

// HookCopies is the hooks that were copied into a checkout, with the SHA-256 that each had.
type HookCopies map[string]string

// HookCopiesIn reads them from the checkout's Git folder. In doubt there are none.
func HookCopiesIn(gitDir string) (copies HookCopies) {
	if state.Read(filepath.Join(gitDir, hookCopiesFile), &copies) != nil {
		return nil
	}
	return copies
}

// Has reports whether a file of the checkout at top is no work of the session's, whatever has become
// of the user's own: a hook as it was copied, or one of those that husky writes anew at each install.
func (c HookCopies) Has(top, name string) bool {
	sum, copied := c[name]
	return copied && sum != "" && sum == sumOf(filepath.Join(top, name)) || strings.HasSuffix("/"+path.Dir(name), "/.husky/_")
}

// sumOf is empty for a file that cannot be read.
func sumOf(file string) string {
	sum, err := state.Sum(file)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum)
}
