package engine

import (
	"context"
	"fmt"
	"os"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// guardCrypt stops the two git-crypt commands that would reach from a worktree into the user's checkout.
// lock takes the filters out of the shared settings, and unlock writes through the link to their key.
func (e *Engine) guardCrypt(ctx context.Context, args []string) (done bool, _ error) {
	if len(args) == 0 || args[0] != "lock" && args[0] != "unlock" {
		return false, nil
	}
	here, _ := os.Getwd()
	if _, inside := state.Within(e.Home.Workspaces, here); !inside {
		return false, nil
	}
	if args[0] == "lock" {
		return false, fault.Refused("CRYPT_SHARED", "git-crypt lock here would stop encryption in every checkout of this repository").
			Next("A session's commits are encrypted as it is. To lock the repository, run that in your own checkout.")
	}
	location, err := gitops.At(here).Locate(ctx)
	if err != nil {
		return false, err
	}
	switch borrows, hasAll := workspace.BorrowsKeys(location.AdminDir, args[1:]); {
	case !borrows:
		return false, nil
	case hasAll: // as a setup that was written for a plain worktree asks
		fmt.Fprintln(os.Stderr, "multichat: this workspace is unlocked already, with the key of your checkout.")
		return true, nil
	}
	return false, fault.Refused("CRYPT_SHARED", "this workspace uses the git-crypt key of your checkout, which git-crypt unlock could overwrite").
		Next("It is unlocked already. To add a key, run that in your own checkout.")
}
