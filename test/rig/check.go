package rig

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// Patience is how long anything is waited for. It is only ever spent on a failure.
// Under Wine on a busy machine, one race takes most of a minute.
const Patience = 2 * time.Minute

const requireVariable = "MULTICHAT_TEST_REQUIRE_TOOLS"

// Need returns the path of a program. If it is absent the test is skipped, or
// fails where the tools are required.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lacks(t, program)
	}
	return path
}

// NeedNewGit returns a git that has reftable and relative worktrees.
func NeedNewGit(t testing.TB) string {
	t.Helper()
	git := Need(t, cmp.Or(os.Getenv("MULTICHAT_TEST_NEW_GIT"), "git"))
	if usage, _ := exec.Command(git, "worktree", "add", "-h").CombinedOutput(); !strings.Contains(string(usage), "relative-paths") {
		Lacks(t, "git 2.48 or newer (MULTICHAT_TEST_NEW_GIT)")
	}
	return git
}

// Lacks ends a test that cannot run without what it names.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv(requireVariable) != "" {
		t.Fatalf("needs %s, and %s is set", what, requireVariable)
	}
	t.Skipf("needs %s", what)
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	if !within(Patience, done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

func within(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

// Contains fails the test unless text has every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Omits fails the test if text has any of the parts.
func Omits(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
