package review

import (
	"context"
	"slices"

	"multichat/engine/fault"
	"multichat/gitops"
)

// refuseClearSecrets keeps what was committed while git-crypt was locked off the branch, from where it would be pushed.
func (f work) refuseClearSecrets(ctx context.Context, into gitops.SHA, squash bool) error {
	w := f.Workspace
	git := w.Git()
	if !git.UsesCrypt(ctx, w.AdminDir) {
		return nil
	}
	written, err := git.Written(ctx, f.head, w.Base.SHA, into)
	if err != nil {
		return err
	}
	if squash { // which takes only the last version of each
		final, err := git.Index(ctx)
		if err != nil {
			return err
		}
		kept := map[gitops.SHA]bool{}
		for _, entry := range final {
			kept[entry.Object] = true
		}
		written = slices.DeleteFunc(written, func(entry gitops.IndexEntry) bool { return !kept[entry.Object] })
	}
	exposed, err := git.InTheClear(ctx, written)
	if err != nil || len(exposed) == 0 {
		return err
	}
	return fault.Refused("CRYPT_CLEAR", "the session committed %s in the clear, though git-crypt should encrypt it", exposed[0].Path).
		Next("With git-crypt unlocked, run git add --renormalize on it in the session and commit. Then merge with --squash, which leaves the clear version behind.")
}
