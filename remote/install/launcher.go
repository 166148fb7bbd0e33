// Package install adds the dashboard to the user's desktop and terminal, and
// takes it away again. Each entry is one file, and none starts anything by itself.
package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// Entry is one way to open the dashboard.
type Entry struct {
	Kind string `json:"kind"`
	Path string `json:"path"`

	write func(path string, command []string) error
}

// Add writes this system's entries, which open the dashboard of one home.
func Add(home state.Home) ([]Entry, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if strings.Contains(executable, string(filepath.Separator)+"go-build") {
		return nil, fault.Invalid("NOT_INSTALLED", "this program is in Go's build cache, where it will not stay").
			Next("Run go install . first, then multichat setup.")
	}
	all, err := entries()
	for _, entry := range all {
		err := os.MkdirAll(filepath.Dir(entry.Path), 0o755)
		if err == nil {
			err = entry.write(entry.Path, []string{executable, "--home", home.Dir})
		}
		if fault.Is(err, "SETUP_FAILED") {
			return nil, err
		}
		if err != nil {
			return nil, fault.Failed("SETUP_FAILED", "cannot write the %s %s: %w", entry.Kind, entry.Path, err).
				Next("Check that folder's permissions. multichat setup --remove undoes what was added.")
		}
	}
	return all, err
}

// Remove deletes the entries, and returns those that were there.
func Remove() ([]Entry, error) {
	all, err := entries()
	removed := []Entry{}
	for _, entry := range all {
		if failure := os.Remove(entry.Path); failure == nil {
			removed = append(removed, entry)
		} else if !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
		if dir := filepath.Dir(entry.Path); filepath.Base(dir) == name {
			_ = os.Remove(dir) // only if it is empty
		}
	}
	return removed, err
}

const name = "MultiChat"
