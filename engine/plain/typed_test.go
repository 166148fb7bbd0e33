//go:build unix

package plain

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsATypedCommandBack(t *testing.T) {
	words := []string{"lib", "", "third party/lib", "it's", `a"b\c`, "$HOME `id` it's", "a;b&c*", "~", "été"}
	out, err := exec.Command("sh", "-c", Typed(append([]string{"printf", "%s|"}, words...)...)).Output()
	if want := strings.Join(words, "|") + "|"; string(out) != want || err != nil {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
