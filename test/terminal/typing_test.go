//go:build unix

package terminal_test

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

// feedKeys gives its input once the terminal has left line mode.
func (s *stage) feedKeys(input, script string) rig.Result {
	p := s.Spawn("session", "--", "sh", "-c", "stty -icanon; echo ready; "+script)
	p.AwaitOutput("ready")
	p.Write(input)
	p.CloseInput()
	return p.Wait()
}

func TestAnEndOfInputThatIsLostIsTypedAgain(t *testing.T) {
	s := newStage(t)
	s.feedKeys("", "dd bs=1 count=1 >/dev/null 2>&1; dd bs=1 count=1 >/dev/null 2>&1; exit 5").Exits(5)
}

func TestALineEditorGetsALastLineWithNoEnd(t *testing.T) {
	s := newStage(t)
	bash := rig.Need(t, "bash")
	s.feedKeys("(exit 5)", "exec "+bash+" --norc").Exits(5)
	s.Feed("(exit 5)", "session", "--", bash, "--norc").Exits(5)
	s.Feed(bash+" --norc\n(exit 6)\n", "session", "--", bash, "--norc").Exits(6)
}

func TestALongLineSurvivesAChangeOfMode(t *testing.T) {
	s := newStage(t)
	input := strings.Repeat("x", 30000) + "\n"
	result := s.feedKeys(input, "dd bs=1 count=1 2>/dev/null; sleep 0.2; stty icanon; cat").OK()
	rig.Equal(t, "the length of the output", len(result.Stdout), len("ready\n"+input))
}
