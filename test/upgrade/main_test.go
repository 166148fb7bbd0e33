//go:build unix

// Package upgrade fills a home with a released build, and opens it with this one.
package upgrade

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// firstRelease is the commit that wrote format 1.
const firstRelease = "15b22120dd07"

// released is the world with the first release as its multichat.
func released(t *testing.T, w *rig.World) *rig.World {
	t.Helper()
	dir := filepath.Join(filepath.Dir(rig.Binary(t)), "released") // the rig removes it
	binary := filepath.Join(dir, "multichat")
	if w.Exists(binary) {
		return w.WithExecutable(binary)
	}
	run := func(in string, command ...string) error {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = in, append(os.Environ(), "CGO_ENABLED=0")
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w\n%s", command, err, output)
		}
		return nil
	}
	if err := run(rig.Source(), "git", "cat-file", "-e", firstRelease+"^{commit}"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs the whole history: %v", err)
		}
		rig.Lacks(t, "the history, back to "+firstRelease)
	}
	rig.Must(t, run(rig.Source(), "git", "clone", "-q", "--shared", "--no-checkout", ".", dir))
	rig.Must(t, run(dir, "git", "checkout", "-q", "--detach", firstRelease))
	rig.Must(t, run(dir, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, "."))
	return w.WithExecutable(binary)
}

// missing lists what a JSON value had that another lacks. Fields may be added.
func missing(path string, before, after any, exempt ...string) (lost []string) {
	switch before := before.(type) {
	case map[string]any:
		after, _ := after.(map[string]any)
		for name, value := range before {
			if !slices.Contains(exempt, name) {
				lost = append(lost, missing(path+"."+name, value, after[name], exempt...)...)
			}
		}
		return lost
	case []any:
		if after, _ := after.([]any); after != nil && len(after) == len(before) {
			for i := range before {
				lost = append(lost, missing(fmt.Sprintf("%s[%d]", path, i), before[i], after[i], exempt...)...)
			}
			return lost
		}
	}
	if !reflect.DeepEqual(before, after) {
		return []string{fmt.Sprintf("%s was %v, and is %v", path, before, after)}
	}
	return nil
}
