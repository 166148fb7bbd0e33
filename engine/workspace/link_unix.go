//go:build unix

package workspace

import (
	"os"
	"path/filepath"
)

// makeLink makes a link whose target is relative to its folder.
func makeLink(root *os.Root, name, target string, _ bool) error {
	return root.Symlink(target, filepath.FromSlash(name))
}
