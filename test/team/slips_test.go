package team_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"multichat/test/rig"
)

var gemini = rig.Program(runtime.GOOS, "./test/team/testdata/gemini", "gemini")

func newSlipper(t *testing.T) (team, member) {
	w := newTeam(t)
	w.Set("agents", []map[string]any{{"name": "slipper", "command": []string{gemini(t)}}})
	return w, w.rested("slipper")
}

func TestAPromptGetsPastABusyAgentsSlips(t *testing.T) {
	t.Parallel()
	for _, slip := range []string{"newline", "flicker", "late", "slow", "stuck"} {
		t.Run(slip, func(t *testing.T) {
			w, m := newSlipper(t)
			// Its last line has no word to know it by.
			prompt := slip + " is the slip\n```"
			rig.Contains(t, w.Run("send", m.ID, prompt, "--wait").OK().Stdout, "is DONE")
			rig.Equal(t, "what it heard", w.heard(m), fmt.Sprintf("heard %q", prompt))
		})
	}
}

func TestAPasteThatAQuestionTookIsTypedAgain(t *testing.T) {
	w, m := newSlipper(t)
	w.Run("send", m.ID, "asks first").OK()
	w.await(m, "NEEDS_YOU")
	w.Run("send", m.ID, "--key", "n").OK()
	w.await(m, "DONE")
	rig.Equal(t, "what it heard", w.heard(m), "answered \"n\"\nheard \"asks first\"")
}

func TestAPromptThatIsNotTakenIsReportedAndLogged(t *testing.T) {
	t.Parallel()
	for _, slip := range []string{"lost", "kept"} {
		t.Run(slip, func(t *testing.T) {
			w, m := newSlipper(t)
			w.Run("send", m.ID, slip+" words", "--wait").Exits(1, "PROMPT_NOT_TAKEN")
			rig.Contains(t, strings.ReplaceAll(w.Run("logs", m.ID).Stdout, "\r", ""), "never sent:\n"+slip+" words")
			w.Run("send", m.ID, "the next one", "--wait").OK()
			rig.Equal(t, "what it heard", w.heard(m), `heard "the next one"`)
		})
	}
}

func TestWhatSomeoneTypesBehindAPromptIsNotSent(t *testing.T) {
	w, m := newSlipper(t)
	term := w.Terminal(100, 30, "attach", m.ID)
	term.Await("Type your message")
	sending := w.Spawn("send", m.ID, "late words", "--wait")
	w.await(m, "WORKING")
	term.Type(" and half a thought")
	sending.Wait().Exits(1, "PROMPT_NOT_TAKEN")
	term.Await("late words and half a thought")
	w.Run("send", m.ID, "barging in").Exits(3, "LINE_IN_USE")
}
