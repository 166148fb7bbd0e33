package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/state"
)

// sessionPath is the PATH of a session: a folder that holds nothing but links
// to this executable, then the user's own. The executable's own folder would
// bring its neighbours to the front too, and its file may have any name.
func (s *Store) sessionPath(path string) (string, error) {
	dirs := withoutLinks(path)
	dir, err := linkFolder(s.Home.Path("bin"), append(installedTools(dirs), "multichat"))
	if err != nil {
		return "", fmt.Errorf("putting multichat on the session's PATH: %w", err)
	}
	return strings.Join(append([]string{dir}, dirs...), string(os.PathListSeparator)), nil
}

// linkMark is a file that tells a link folder, whichever home or build made it.
const linkMark = ".multichat-links"

// withoutLinks is a PATH's folders, but for link folders.
func withoutLinks(path string) []string {
	return slices.DeleteFunc(filepath.SplitList(path), IsLinkFolder)
}

// IsLinkFolder reports whether dir holds a session's links to an executable.
func IsLinkFolder(dir string) bool { return state.Exists(filepath.Join(dir, linkMark)) }

// LinkFolder is the link folder in a session's environment.
func LinkFolder(env []string) string {
	for _, pair := range env {
		if path, ok := strings.CutPrefix(pair, "PATH="); ok && path != "" {
			return filepath.SplitList(path)[0]
		}
	}
	return ""
}

// linkFolder returns a folder under bin in which each name runs this executable.
func linkFolder(bin string, names []string) (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	version, err := linkVersion(executable)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(bin, fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, executable, version, names))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := mark(filepath.Join(dir, linkMark)); err != nil {
		return "", err
	}
	for _, name := range names {
		if err := link(executable, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}
