package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// A pin is a commit at which the session has put a submodule. It may be in the session's copy alone.
type pin struct {
	path         string
	commit       gitops.SHA
	ours, theirs string // Git folders; theirs is empty if the user has no copy
	isPushed     bool
	isPast       bool // only an earlier commit pins it
	failure      error
}

// sharePins gives the user's submodules the commits that merged pins. That adds objects and changes nothing
// else, so it comes before the branch moves: a post-merge hook may check them out.
func (f work) sharePins(ctx context.Context, git gitops.Git, merged, before gitops.SHA, withHistory bool) ([]pin, error) {
	if !state.Exists(filepath.Join(f.Workspace.Path, ".gitmodules")) {
		return nil, nil
	}
	result, err := git.Gitlinks(ctx, merged)
	if err != nil {
		return nil, err
	}
	pins, err := f.pinsIn(ctx, ".", git, f.head, []gitops.SHA{before, f.Workspace.Base.SHA}, result)
	if err == nil && withHistory {
		pins, err = f.withPastPins(ctx, git, pins)
	}
	for i, p := range pins {
		if p.theirs != "" {
			pins[i].failure = gitops.Bare(p.theirs).Receive(ctx, p.ours, p.commit)
		}
	}
	return pins, err
}

// pinsIn lists what a commit pins and one of the earlier ones does not. With a result, it lists only what that pins too.
func (f work) pinsIn(ctx context.Context, top string, git gitops.Git, commit gitops.SHA, earlier []gitops.SHA, result map[string]gitops.SHA) (pins []pin, err error) {
	links, err := git.Gitlinks(ctx, commit)
	if err != nil || len(links) == 0 {
		return nil, err
	}
	were := make([]map[string]gitops.SHA, len(earlier))
	for i, old := range earlier {
		were[i], _ = git.Gitlinks(ctx, old) // of one that is missing, all count as new
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		var was []gitops.SHA
		for _, old := range were {
			was = append(was, old[name])
		}
		p := pin{path: path.Join(top, name), commit: links[name]}
		if result != nil && result[name] != p.commit || slices.Equal(slices.Compact(was), []gitops.SHA{p.commit}) {
			continue
		}
		if !f.locate(ctx, &p) {
			continue
		}
		deeper, err := f.pinsIn(ctx, p.path, gitops.Bare(p.ours), p.commit, slices.DeleteFunc(was, func(old gitops.SHA) bool { return old == "" }), nil)
		if pins = append(append(pins, p), deeper...); err != nil {
			return nil, err
		}
	}
	return pins, nil
}

// withPastPins adds what an earlier commit of the session's pins, and no later one leads to. A checkout of that commit needs it.
func (f work) withPastPins(ctx context.Context, git gitops.Git, pins []pin) ([]pin, error) {
	links, err := git.Written(ctx, f.head, f.Workspace.Base.SHA)
	for _, link := range links {
		if !link.IsSubmodule() {
			continue
		}
		p := pin{path: link.Path, commit: link.Object, isPast: true}
		isReached := slices.ContainsFunc(pins, func(later pin) bool {
			if later.path != p.path {
				return false
			}
			reached, _ := gitops.Bare(later.ours).IsAncestor(ctx, p.commit, later.commit) // in doubt it is handed over
			return reached
		})
		if !isReached && f.locate(ctx, &p) {
			pins = append(pins, p)
		}
	}
	return pins, err
}

// locate finds a pin's two repositories, and reports whether the session's has the commit.
func (f work) locate(ctx context.Context, p *pin) bool {
	if p.ours = f.storedAt(ctx, p.path); p.ours == "" || !gitops.Bare(p.ours).Has(ctx, p.commit) {
		return false
	}
	p.isPushed = gitops.Bare(p.ours).IsPushed(ctx, p.commit)
	if copies := f.Workspace.UsersCopies(ctx, f.Workspace.AdminDir, p.ours); len(copies) > 0 {
		p.theirs = copies[0]
	}
	return true
}

// storedAt is the Git folder of the session's submodule, also after git submodule deinit; empty if it has none.
func (f work) storedAt(ctx context.Context, place string) string {
	if gitDir, ok := gitops.GitDirOf(filepath.Join(f.Workspace.Path, place)); ok {
		return gitDir
	}
	submodules, _ := gitops.Within(f.Workspace.Path).Submodules(ctx) // cleanup keeps what is not found here
	for _, s := range submodules {
		if gitDir := s.StoredIn(f.Workspace.AdminDir); s.Path == place && gitops.IsBare(gitDir) {
			return gitDir
		}
	}
	return ""
}

// keepPins puts the commits that no remote has on a branch in the user's copy, and says what is left for the user to do.
// checkout is where the branch that was merged into is checked out, if anywhere.
func (f work) keepPins(ctx context.Context, pins []pin, into gitops.Branch, checkout string) (notes []string) {
	var behind []string
	for _, p := range pins {
		if note := f.keepPin(ctx, p, into); note != "" {
			notes = append(notes, note)
		}
		if err := f.offerPin(ctx, p); err != nil {
			notes = append(notes, fmt.Sprintf("Not every other session got the submodule %s at %s: %v", p.path, p.commit.Short(), err))
		}
		isNested := slices.ContainsFunc(pins, func(other pin) bool {
			_, inside := state.Within(other.path, p.path)
			return inside && other.path != p.path
		})
		if checkout == "" || isNested || p.isPast {
			continue
		}
		var head gitops.SHA
		gitDir, isFilled := gitops.GitDirOf(filepath.Join(checkout, p.path))
		if isFilled {
			head, _ = gitops.Bare(gitDir).Commit(ctx, "HEAD")
		}
		if head != p.commit && (isFilled || p.theirs != "") { // or it has moved to this path
			behind = append(behind, p.path)
		}
	}
	if len(behind) > 0 {
		notes = append(notes, fmt.Sprintf("As after git merge, your submodules' files have not changed. To follow: %s", workspace.UpdateCommand(checkout, behind...)))
	}
	return notes
}

// offerPin gives the other sessions' copies a commit that no remote has, or they could not follow the branch.
func (f work) offerPin(ctx context.Context, p pin) error {
	rest, inside := state.Within(f.Workspace.AdminDir, p.ours)
	if p.isPushed || p.isPast || !inside {
		return nil
	}
	adminDirs, err := gitops.AdminDirs(f.Workspace.Repository)
	for _, adminDir := range adminDirs {
		if other := filepath.Join(adminDir, rest); gitops.IsBare(other) && !state.Same(other, p.ours) {
			err = cmp.Or(err, gitops.Bare(other).Offer(ctx, p.ours, p.commit))
		}
	}
	return err
}

func (f work) keepPin(ctx context.Context, p pin, into gitops.Branch) string {
	if p.isPushed {
		return ""
	}
	pins := fmt.Sprintf("%s pins the submodule %s at %s, which", into, p.path, p.commit.Short())
	if p.isPast {
		pins = "An earlier commit of " + pins
	}
	branch, theirs := f.Workspace.Branch, gitops.Bare(p.theirs)
	if p.theirs != "" && p.failure == nil {
		if theirs.Keeps(ctx, p.commit) {
			return ""
		}
		if !theirs.CanCreate(ctx, branch, p.commit) { // from an earlier merge, and the user may be on it
			branch = gitops.Branch(fmt.Sprintf("%s-%s", branch, p.commit.Short()))
		}
		if p.failure = theirs.MoveBranch(ctx, branch, "", p.commit, "multichat merge"); p.failure == nil {
			return fmt.Sprintf("%s no remote has. Your copy of it now has that on the branch %s: push it before you push %s.", pins, branch, into)
		}
	}
	why := "you have no copy of that submodule"
	if p.failure != nil {
		why = p.failure.Error()
	}
	return fmt.Sprintf("%s only the session has (%s). Cleanup keeps the session until you push that: %s", pins, why,
		plain.Typed("git", "--git-dir", filepath.ToSlash(p.ours), "push", "origin", fmt.Sprintf("%s:%s", p.commit, f.Workspace.Branch.Ref())))
}
