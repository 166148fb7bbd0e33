package workspace

import (
	"context"
	"fmt"
	"path/filepath"

	"multichat/engine/state"
	"multichat/gitops"
)

// trackedLinkNotes names the committed links that do not work in the worktree as in the user's checkout.
// To mend one would be a change that the session could commit.
func (w Workspace) trackedLinkNotes(ctx context.Context, git gitops.Git) (notes []string) {
	var back, broken []string
	for _, name := range git.TrackedLinks(ctx, w.AdminDir) {
		end, err := state.RealPath(filepath.Join(w.Path, name))
		if _, isOwn := state.Within(w.Path, end); isOwn || w.Checkout == "" {
			continue
		}
		theirs, theirErr := state.RealPath(filepath.Join(w.Checkout, name))
		_, isInTheirs := state.Within(w.Checkout, theirs)
		switch {
		case err == nil && isInTheirs:
			back = append(back, name)
		case err != nil && theirErr == nil && !isInTheirs:
			broken = append(broken, name)
		}
	}
	if len(back) > 0 {
		notes = append(notes, fmt.Sprintf("A committed link leads into your checkout (%s), so an edit through it changes your files. Commit it with a relative path.", firstFew(back)))
	}
	if len(broken) > 0 {
		notes = append(notes, fmt.Sprintf("A committed link leads out of the repository, and from here to nothing (%s). Have the project's setup provide what it needs.", firstFew(broken)))
	}
	return notes
}
