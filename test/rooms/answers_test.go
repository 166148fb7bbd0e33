package rooms

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAnswersAreRegeneratedEditedAndExportedByPrompt(t *testing.T) {
	w := newWorld(t, "a", "b")
	w.serve(echo)
	first := w.room("broadcast", "r", "why", "--wait").OK()
	rig.Equal(t, "what a script reads", first.Stdout, "== Chat 1 (s/a) ==\na on why\n\n== Chat 2 (s/b) ==\nb on why\n")
	rig.Contains(t, first.Stderr, "first word", "tokens/s", "11 in, 7 out")
	rig.Equal(t, "the regenerated", w.room("regenerate", "r", "2", "--wait").OK().Stdout, "== Chat 2 (s/b) ==\nb on why\n")
	w.room("edit-prompt", "r", "how", "--chat", "1").OK()
	rig.Contains(t, w.room("wait", "r").OK().Stdout, "a on how", "(to an earlier prompt: why)\nb on why")
	rig.Contains(t, w.room("show", "r").OK().Stdout, "You (replaced):\n  why", "a on why", "11 in, 7 out")

	compiled := w.room("compile", "r").OK()
	rig.Omits(t, compiled.Stdout, "why", "Left out")
	rig.Contains(t, compiled.Stderr, "Left out: Chat 2 (has no answer to it).")
	rig.Contains(t, w.room("show", "r").OK().Stdout, "Left out: Chat 2")

	doc := w.room("export", "r", "--by", "prompt").OK().Stdout
	rig.Equal(t, "copies of the prompt", strings.Count(doc, "\nwhy\n"), 1)
	rig.Contains(t, doc, "## Prompt 1: You,", "### Chat 2: s/b (replaced)", "## Prompt 2: You,", "In all: 22 in, 14 out", "Left out: Chat 2")
	var export struct {
		Prompts []struct {
			Prompt  message
			Answers []chat
		}
	}
	w.room("export", "r", "--by", "prompt", "--json").OK().JSON(&export)
	rig.Equal(t, "the answers to the first", len(export.Prompts[0].Answers), 3)
	rig.Equal(t, "the second", export.Prompts[1].Prompt.Content+": "+export.Prompts[1].Answers[0].history(), "how: a on how")
	w.room("export", "r", "--by", "model").Exits(2, "USAGE")
}

func TestAStoppedOrEmptyAnswerIsNeverTakenForAnAnswer(t *testing.T) {
	w := newWorld(t, "a")
	w.room("send", "r", "1", "why").OK()
	w.next().say("because")
	w.settled()
	w.room("regenerate", "r").OK()
	w.next().Stream("half of")
	w.until("the text", func(r shown) bool { return len(r.Chats[0].Live.Messages) > 1 })
	w.room("stop", "r").OK()
	waited := w.room("wait", "r").OK().Stdout
	rig.Contains(t, waited, "half of", "stopped; the model will not see it")
	rig.Omits(t, waited, "because")

	w.room("regenerate", "r").OK()
	w.next().say("")
	w.room("wait", "r").Exits(1, "EMPTY_ANSWER")
	w.serve(echo)
	compiled := w.room("compile", "r").OK().Stdout
	rig.Contains(t, compiled, "Answer: because")
	rig.Omits(t, compiled, "half of")
}

func TestATurnThatRanACommandCannotBeTakenBack(t *testing.T) {
	w := newWorld(t)
	w.room("create", "r", "--model", "s/a", "--project", w.Repo("shop"), "--allow-commands").OK()
	w.room("send", "r", "1", "hello").OK()
	w.next().say("hi")
	w.settled()
	w.room("edit-prompt", "r", "look").OK()
	w.next().use("shell", `{"command":"git status"}`)
	w.next().refuse(400, "")
	w.room("wait", "r").Exits(1, "ROOM_BLOCKED")
	w.room("edit-prompt", "r", "other").Exits(2, "TURN_RAN_COMMANDS")
	w.room("retry", "r").OK()
	w.next().say("clean")
	rig.Contains(t, w.room("wait", "r").OK().Stdout, "$ git status", "clean")
	w.room("regenerate", "r").Exits(2, "TURN_RAN_COMMANDS")
	rig.Contains(t, w.room("show", "r").OK().Stdout, "SESSION", "CHAT-1", "[exit code 0]")
}

func TestAFailedAnswerKeepsItsTextAndTheOldOneStands(t *testing.T) {
	w := newWorld(t, "a")
	w.room("send", "r", "1", "why").OK()
	w.next().say("because")
	w.settled()
	w.room("regenerate", "r").OK()
	c := w.next()
	c.Stream("nearly all of")
	c.Finish("error")
	c.hangUp()
	w.room("wait", "r").Exits(1, "ROOM_BLOCKED", "broke off in its answer", "the old answer of Chat 1 stands")
	rig.Contains(t, w.room("show", "r").OK().Stdout, "nearly all of")
	w.room("send", "r", "1", "next", "--wait").Exits(1, "BLOCKED by an earlier prompt")
	w.room("stop", "r").OK()
	rig.Contains(t, w.room("show", "r").OK().Stdout, "nearly all of")
	w.room("send", "r", "1", "more").OK()
	rig.Equal(t, "the request", w.next().sent(), "user: why | assistant: because | user: more")
	w.room("stop", "r").OK()
}

func TestAnEditTakesNewAttachmentsAndACompileTheChatsParameters(t *testing.T) {
	w := newWorld(t, "a")
	w.room("chat", "edit", "r", "1", "--param", "store=False", "--param", "top_p=.5").OK()
	w.Feed("old diff", "room", "broadcast", "r", "review").OK()
	w.next().say("fine")
	w.settled()
	rig.Contains(t, w.Feed("new diff", "room", "edit-prompt", "r", "review again").OK().Stderr, "Attached stdin")
	c := w.next()
	rig.Contains(t, c.sent(), "new diff")
	rig.Omits(t, c.sent(), "old diff")
	c.say("better")
	w.settled()

	compiling := w.Spawn("room", "compile", "r")
	c = w.next()
	rig.Equal(t, "the parameters", string(c.Fields["store"])+" "+string(c.Fields["top_p"]), "false 0.5")
	c.say("both")
	compiling.Wait().OK()
}
