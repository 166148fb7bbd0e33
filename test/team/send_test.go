package team_test

import (
	"fmt"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestPromptsQueueBehindASilentTurn(t *testing.T) {
	w := newTeam(t)
	m := w.start("paster", "--prompt", "hold on.\r\nAnd a second line")
	rig.Equal(t, "the task", m.Task, "hold on")
	busy := w.await(m, "WORKING")
	rig.Equal(t, "the released state", busy.State, "WORKING")
	rig.Contains(t, w.Run("send", m.ID, "second\x1b[201~\x03").OK().Stdout, "queued")
	third := w.Spawn("send", m.ID, "-", "--wait")
	third.Write("\ufeffthe third\r\nhas two lines\r\n")
	third.CloseInput()
	rig.Eventually(t, "two prompts to be queued", func() bool { return len(w.now(m).Agent.Queued) == 2 })
	w.Run("wait", m.ID, "--timeout", "3").Exits(3, "")
	rig.Equal(t, "after a long silence", w.now(m).Agent.State, "WORKING")

	w.letGo(m)
	rig.Contains(t, third.Wait().OK().Stdout, "is DONE", "did 23 bytes")
	rig.Equal(t, "what it heard", w.heard(m), `started ["--pastes"]
heard "hold on.\nAnd a second line"
heard "second"
heard "the third\nhas two lines"`)
	done := w.now(m)
	rig.Equal(t, "its states", fmt.Sprint(done.Agent.State, " ", done.State, " ", done.NeedsUser, " ", done.Agent.Queued), "DONE FREE false []")
	w.Run("wait", m.ID).OK()
	rig.Equal(t, "after a wait", w.now(m).Agent.State, "DONE")
}

func TestAProgramThatTakesNoPastesGetsOneLine(t *testing.T) {
	w := newTeam(t)
	m := w.rested("own")
	w.Run("send", m.ID, "one\ntwo", "--wait").OK()
	rig.Contains(t, w.heard(m), `heard "one two"`)
	rig.Contains(t, w.Run("send", m.ID, strings.Repeat("long line\n", 2000), "--wait").OK().Stdout, "did 19999 bytes")
}

func TestAnAnswerGoesOnlyToItsQuestion(t *testing.T) {
	w := newTeam(t)
	m := w.start("own", "--prompt", "ask twice")
	first := w.await(m, "NEEDS_YOU")
	rig.Contains(t, first.Agent.Question, "Allow it? [y/N]")
	rig.Equal(t, "needsUser", first.NeedsUser, true)
	w.Run("send", m.ID, "yes please").Exits(3, "AGENT_ASKS")

	rig.Contains(t, w.Run("send", m.ID, "--key", "y", "enter", "--question", first.Agent.QuestionID, "--wait").OK().Stdout, "NEEDS_YOU")
	w.Run("send", m.ID, "--key", "y", "--key", "enter", "--question", first.Agent.QuestionID).Exits(3, "QUESTION_CHANGED")
	rig.Contains(t, w.Run("send", m.ID, "--key", "n", "Enter", "--question", w.now(m).Agent.QuestionID, "--wait").OK().Stdout, "is DONE")
	rig.Equal(t, "what it heard", w.heard(m), "started []\nheard \"ask twice\"\nanswered \"y\"\nanswered \"n\"")
}

func TestAQueuedPromptWaitsOutAQuestion(t *testing.T) {
	w := newTeam(t)
	m := w.start("own", "--prompt", "hold")
	w.await(m, "WORKING")
	for _, text := range []string{"ask", "after it"} {
		w.Run("send", m.ID, text).OK()
	}
	w.letGo(m)
	rig.Equal(t, "the queue", fmt.Sprint(w.await(m, "NEEDS_YOU").Agent.Queued), "[after it]")
	w.Run("send", m.ID, "--key", "n", "enter", "--wait").OK()
	rig.Contains(t, w.heard(m), "answered \"n\"\nheard \"after it\"")
}

func TestAHalfTypedLineIsLeftAlone(t *testing.T) {
	w := newTeam(t)
	m := w.rested("own")
	term := w.Terminal(80, 24, "attach", m.ID)
	term.Await("own>")
	term.Type("my ow")
	term.Await("own> my ow")
	w.Run("send", m.ID, "theirs").Exits(3, "LINE_IN_USE")
	term.Press("C-]")
	term.Wait()
	w.Run("send", m.ID, "theirs").Exits(3, "LINE_IN_USE")
	w.Run("send", m.ID, "--key", "ctrl-u", "--wait").OK()
	w.Run("send", m.ID, "theirs", "--wait").OK()
	rig.Equal(t, "what it heard", w.heard(m), "started []\nheard \"theirs\"")
}

func TestAllReportsForEachSession(t *testing.T) {
	w := newTeam(t)
	w.Run("send", "--all", "anyone?").Exits(2, "NO_AGENT")
	free, busy, asking := w.rested("own"), w.start("own", "--prompt", "hold"), w.start("own", "--prompt", "ask")
	var shell member
	w.Run("session", "--detach", "--json").OK().JSON(&shell)
	w.await(busy, "WORKING")
	w.await(asking, "NEEDS_YOU")
	var reports []struct{ Session, Delivery, Code string }
	w.Run("send", "--all", "touch ran", "--json").Exits(3, "").JSON(&reports)
	rig.Equal(t, "the reports", fmt.Sprint(reports), fmt.Sprintf("[{%s sent } {%s queued } {%s refused AGENT_ASKS} {%s skipped NO_AGENT}]", free.ID, busy.ID, asking.ID, shell.ID))
	rig.Equal(t, "the shell's agent is null", w.now(shell).Agent == nil, true)

	var turns []struct{ Working, TimedOut bool }
	w.Run("wait", busy.ID, asking.ID, "--any", "--json").OK().JSON(&turns)
	rig.Equal(t, "the turns", fmt.Sprint(turns), "[{true false} {false false}]")
	waiter := w.Spawn("send", busy.ID, "another", "--wait")
	rig.Eventually(t, "it to be queued", func() bool { return len(w.now(busy).Agent.Queued) == 2 })
	rig.Contains(t, w.Run("send", busy.ID, "--clear").OK().Stdout, "dropped 2 prompts", "touch ran")
	waiter.Wait().Exits(1, "PROMPT_DROPPED")
	w.letGo(busy)
	w.Run("wait", busy.ID).OK()
	rig.Omits(t, w.heard(busy), "touch ran")

	// By its own name a shell does take a line.
	rig.Contains(t, w.Run("send", shell.ID, "echo $((6*7))", "--wait").OK().Stdout, "42")
	w.Run("send", shell.ID, `read -p "Remove it? [y/N] " answer`, "--wait").OK()
	w.Run("send", shell.ID, "yes, and more").Exits(3, "AGENT_ASKS")
	rig.Equal(t, "the shell ran the prompt", w.Exists(shell.Workspace+"/ran"), false)
}

func TestAWaitEndsWithItsSession(t *testing.T) {
	w := newTeam(t)
	m := w.start("own", "--prompt", "hold")
	w.await(m, "WORKING")
	waiter := w.Spawn("send", m.ID, "never typed", "--wait")
	rig.Eventually(t, "the prompt to be queued", func() bool { return len(w.now(m).Agent.Queued) == 1 })
	w.Run("close", m.ID, "--yes").OK()
	rig.Contains(t, waiter.Wait().Exits(1, "").Stdout, "has ended: closed by the user")
	rig.Contains(t, w.Run("logs", m.ID).OK().Stdout, "this prompt was never sent:\nnever typed")
}

func TestBadMessagesAreRefused(t *testing.T) {
	w := newTeam(t)
	m, chat := w.rested("own"), w.Session()
	for _, c := range []struct {
		want string
		args []string
	}{
		{"USAGE", []string{"send", m.ID}},
		{"USAGE", []string{"send", m.ID, "two", "words"}},
		{"USAGE", []string{"send", "--all", m.ID, "text"}},
		{"the TEXT is empty", []string{"send", m.ID, ""}},
		{"PROMPT_EMPTY", []string{"send", m.ID, " \n"}},
		{"KEY_UNKNOWN", []string{"send", m.ID, "--key", "y", "entre"}},
		{"NO_TERMINAL", []string{"send", chat.ID, "text"}},
		{"NO_AGENT", []string{"session", "--detach", "--prompt", "rm -rf ."}},
		{"NO_AGENT", []string{"session", "--prompt", "rm -rf ."}},
	} {
		w.Run(c.args...).Exits(2, c.want)
	}
	w.Feed(strings.Repeat("x", 300<<10), "send", m.ID, "-").Exits(2, "PROMPT_TOO_LONG")
	w.Run("exec", m.ID, "--", "multichat", "wait", m.ID).Exits(2, "WAIT_FOR_SELF")
	w.Run("wait", chat.ID).OK()
	rig.Equal(t, "what it heard", w.heard(m), "started []")
}
