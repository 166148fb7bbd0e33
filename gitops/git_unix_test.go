//go:build unix

package gitops

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestACancelledGitLeavesNoLock(t *testing.T) {
	dir := t.TempDir()
	git := At(dir).WithEnv("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if err := os.WriteFile(filepath.Join(dir, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := git.Seed(t.Context()); err != nil {
		t.Fatal(err)
	}
	// The hook runs while Git holds the lock, and lasts as long as Git does.
	hook := "#!/bin/sh\n[ $1 = prepared ] || exit 0\ntouch begun\nwhile kill -0 $PPID; do sleep 0.05; done\n"
	hooks := filepath.Join(dir, ".git", "hooks")
	if err := errors.Join(os.Mkdir(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "reference-transaction"), []byte(hook), 0o700)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(dir, "begun")); err == nil {
				cancel()
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := git.run(ctx, "branch", "new"); ctx.Err() == nil {
		t.Fatalf("git ended by itself: %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(dir, ".git", "refs", "heads", "*.lock")); len(left) > 0 {
		t.Fatalf("left behind: %v", left)
	}
}
