//go:build unix

package ask

import (
	"regexp"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAskingARealLlamaServerFromATerminal(t *testing.T) {
	w := newWorld(t, echo)
	w.Run("backend", "add", "llama", rig.Llama(t)).OK()
	w.Run("ask", "q", "-m", "llama/tinny").Exits(2, `did you mean "llama/tiny"`)
	fiveTokens := []string{"-m", "llama/tiny", "--param", "max_tokens=5", "--param", "ignore_eos=true"}
	first := w.Feed("some text", append([]string{"ask", "Read this"}, fiveTokens...)...).OK()
	rig.Equal(t, "five letters in "+first.Stdout, regexp.MustCompile(`^[a-z]{5}\n$`).MatchString(first.Stdout), true)

	term := w.Terminal(100, 20, "ask", "--continue", "And now?")
	rig.Omits(t, term.Await("cut short", " in, 5 out"), "silent", "Attached")
	w.Feed(strings.Repeat("long ", 20000), "ask", "Read this").Exits(1, "CONTEXT_FULL")
}
