package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"multichat/engine/state"
	"multichat/gitops"
)

// A keyring is the git-crypt keys of a worktree or a submodule, which it borrows from the user's checkout.
//
// Each key is linked by itself. Through a link to their folder, git-crypt lock in the
// session would delete the user's key, and so would any program that deletes through a junction.
type keyring struct {
	gitDir     string
	repository string   // the common folder, which holds gitDir at one depth in place and in the trash
	lenders    []string // the user's Git folders
}

func (w Workspace) keyring(adminDir string) keyring {
	return keyring{adminDir, w.Repository, w.usersGitDirs()}
}

// usersGitDirs are the Git folder of the user's own checkout, and the one that all worktrees share.
func (w Workspace) usersGitDirs() []string {
	if own, ok := gitops.GitDirOf(w.Checkout); ok && w.Checkout != "" && own != w.Repository {
		return []string{own, w.Repository}
	}
	return []string{w.Repository}
}

// FollowKeys gives the worktree, whose folders are now these, the keys that the user has, and takes back those that
// they have locked away. A key comes only with its files decrypted.
func (w Workspace) FollowKeys(ctx context.Context, adminDir, files string) error {
	k := w.keyring(adminDir)
	had := keysIn(adminDir)
	err := k.follow()
	added := slices.DeleteFunc(keysIn(adminDir), func(name string) bool { return slices.Contains(had, name) })
	if len(added) == 0 {
		return err
	}
	if failure := gitops.Linked(adminDir, files).Decrypt(ctx, added); failure != nil {
		for _, name := range added {
			err = errors.Join(err, state.Remove(k.file(name)))
		}
		return errors.Join(failure, err)
	}
	return err
}

// OwnKeys names the git-crypt keys in a Git folder of the worktree's that were made or unlocked there, and that the user has not.
func (w Workspace) OwnKeys(gitDir string) []string {
	k := w.keyring(gitDir)
	return slices.DeleteFunc(keysIn(gitDir), func(name string) bool {
		sum := sumOf(k.file(name))
		return k.isBorrowed(name) || slices.ContainsFunc(k.lenders, func(lender string) bool { return sum != "" && sumOf(keyFile(lender, name)) == sum })
	})
}

// BorrowsKeys reports whether a Git folder has any key of the user's, and whether each of these key files is among those.
func BorrowsKeys(gitDir string, files []string) (borrows, hasAll bool) {
	k := keyring{gitDir: gitDir}
	var sums []string
	for _, name := range keysIn(gitDir) {
		if k.isBorrowed(name) {
			sums = append(sums, sumOf(k.file(name)))
		}
	}
	return len(sums) > 0, !slices.Contains(sums, "") && !slices.ContainsFunc(files, func(file string) bool { return !slices.Contains(sums, sumOf(file)) })
}

func keysIn(gitDir string) []string {
	names, _ := state.List(gitops.CryptKeysIn(gitDir)) // without a key, git-crypt says what is wrong
	return names
}

func keyFile(gitDir, name string) string { return filepath.Join(gitops.CryptKeysIn(gitDir), name) }

func (k keyring) file(name string) string { return keyFile(k.gitDir, name) }

// receipt tells a hard link from a key that the session made.
func (k keyring) receipt(name string) string { return filepath.Join(k.gitDir, "multichat-key-"+name) }

func (k keyring) isBorrowed(name string) bool {
	if _, err := os.Readlink(k.file(name)); err == nil {
		return true
	}
	sum, err := os.ReadFile(k.receipt(name))
	return err == nil && string(sum) == sumOf(k.file(name))
}

func (k keyring) follow() (err error) {
	for _, name := range keysIn(k.gitDir) {
		if k.isBorrowed(name) && !slices.ContainsFunc(k.lenders, func(lender string) bool { return state.Same(keyFile(lender, name), k.file(name)) }) {
			err = errors.Join(err, state.Remove(k.file(name)))
		}
	}
	for _, lender := range k.lenders {
		for _, name := range keysIn(lender) {
			if _, unusable := os.Stat(keyFile(lender, name)); unusable == nil && !state.Exists(k.file(name)) {
				err = errors.Join(err, k.borrow(keyFile(lender, name), name))
			}
		}
	}
	return err
}

func (k keyring) borrow(key, name string) error {
	link := k.file(name)
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return err
	}
	// By way of the common folder, the link holds in the trash and when the repository moves.
	up, _ := filepath.Rel(filepath.Dir(link), k.repository)
	down, _ := filepath.Rel(k.repository, key)
	for _, target := range []string{filepath.Join(up, down), key} {
		if made := os.Symlink(target, link) == nil; state.Same(link, key) {
			return nil
		} else if made {
			_ = os.Remove(link)
		}
	}
	// Windows allows most users no symbolic link.
	if err := cmp.Or(os.WriteFile(k.receipt(name), []byte(sumOf(key)), 0o600), os.Link(state.Resolved(key), link)); err != nil {
		return fmt.Errorf("git-crypt's key is never copied, and this disk can make no link to it: %w", err)
	}
	return nil
}

// lockedNote says which keys a checkout lacks, if any. theirs is the user's own.
func lockedNote(ctx context.Context, git gitops.Git, gitDir, theirs string) []string {
	lacking := git.LockedKeys(ctx, gitDir)
	if len(lacking) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("git-crypt is locked (key: %s), so its files cannot be decrypted here, and a change to one could be committed in the clear. "+
		"Run git-crypt unlock in %s, then resume this session or start another.", firstFew(lacking), theirs)}
}
