package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// exitMargin leaves the kill, and so its report, to whoever did the asking.
const exitMargin = 500 * time.Millisecond

// A Ledger is a folder with an empty file for each process that has been asked
// to end. Many programs take a second request for "quit without saving", so
// whoever finds the file only waits out the grace, from the file's time.
type Ledger string

const ledgerName = "%d-%d"

func (l Ledger) path(id Identity) string {
	return filepath.Join(string(l), fmt.Sprintf(ledgerName, id.PID, id.Start))
}

// enter reports whether the caller is the first to ask. It is true in doubt.
func (l Ledger) enter(id Identity) bool {
	if l == "" {
		return true
	}
	_ = os.Mkdir(string(l), 0o700)
	file, err := os.OpenFile(l.path(id), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

func (l Ledger) read(id Identity) (asked time.Time, ok bool) {
	if l == "" {
		return asked, false
	}
	info, err := os.Stat(l.path(id))
	if err != nil {
		return asked, false
	}
	return time.Now().Add(-max(0, time.Since(info.ModTime()))), true // the clock may have been set back
}

// Asked narrows find to those that someone has asked to end.
func (l Ledger) Asked(find Finder) Finder {
	return func() ([]Process, error) {
		found, err := find()
		return slices.DeleteFunc(found, func(p Process) bool {
			_, asked := l.read(p.Identity)
			return !asked
		}), err
	}
}

func (l Ledger) tidy() {
	entries, _ := os.ReadDir(string(l))
	for _, entry := range entries {
		var id Identity
		if _, err := fmt.Sscanf(entry.Name(), ledgerName, &id.PID, &id.Start); err != nil {
			continue
		}
		if p, ok := lookup(id.PID); !ok || p.Start != id.Start {
			_ = os.Remove(l.path(id))
		}
	}
}
