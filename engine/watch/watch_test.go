package watch

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

const patience = time.Minute

func write(t *testing.T, path string) {
	t.Helper()
	if err := os.WriteFile(path, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done <-chan struct{}) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
}

func TestABusyFolderThatNobodyReadsOfStallsNothing(t *testing.T) {
	busy, quiet := t.TempDir(), t.TempDir()
	seen := make(chan struct{}, 100)
	folders := New(func(c Change) bool {
		if filepath.Dir(c.Path) == quiet {
			seen <- struct{}{}
		}
		return true
	})
	defer folders.Close()
	if !folders.Add(busy) {
		t.Fatal("the folder is not watched")
	}
	for i := range 200 { // more than fsnotify buffers
		write(t, filepath.Join(busy, strconv.Itoa(i)))
	}
	added := make(chan struct{})
	go func() {
		folders.Add(quiet)
		close(added)
	}()
	await(t, "the second folder to be added", added)
	write(t, filepath.Join(quiet, "a"))
	await(t, "a change in the second folder", seen)
	await(t, "the signal", folders.Changed)
	if lacking := folders.Lacking(busy, quiet, "other"); len(lacking) != 1 || lacking[0] != "other" {
		t.Errorf("it lacks %q, want only the one that was not added", lacking)
	}
}
