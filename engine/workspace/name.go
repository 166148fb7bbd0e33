package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"multichat/engine/state"
	"multichat/gitops"
)

// SuffixLength is how much of its key a worktree's branch ends with.
const SuffixLength = 6

// Place names the worktree's folder under root, and its branch. key is hex
// digits that no other workspace has. The names are short, for Windows' sake.
func (p *Plan) Place(root, key string, slot int, task string) error {
	if !p.Worktree {
		return nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	root, err := state.RealPath(root)
	if err != nil {
		return err
	}
	folder := cmp.Or(slug(p.Name(), 16), "project") + "-" + key
	p.Path = filepath.Join(root, folder)
	p.AdminDir = filepath.Join(p.Repository, "worktrees", folder)
	p.Branch = gitops.Branch(fmt.Sprintf("%s/%d/%s-%s", p.branchPrefix, slot, cmp.Or(slug(task, 32), "task"), key[:SuffixLength]))
	p.FirstBranch = p.Branch
	return nil
}

// slug keeps the ASCII letters and digits of text, which every file system,
// shell and Git host takes as they are.
func slug(text string, limit int) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	words := strings.FieldsFunc(bare, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	return strings.TrimRight(joined[:min(len(joined), limit)], "-")
}
