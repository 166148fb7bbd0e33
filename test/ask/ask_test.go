package ask

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

func TestOneAnswerIsStreamedAndIsAllOfStandardOutput(t *testing.T) {
	more := make(chan struct{})
	w := newWorld(t, func(turn *rig.Turn) {
		turn.Think("let me see")
		turn.Stream("\n\n  first\r")
		if turn.Stall(more) {
			turn.Say("\n\tsecond \x1b[2J\n\n")
		}
	})
	p := w.Spawn("ask", "why?", "--model", "s/alpha", "--system", "Be brief.", "--param", "seed=9007199254740993", "--no-stdin")
	p.AwaitOutput("first")
	close(more)
	result := p.Wait().OK()
	rig.Equal(t, "the output", result.Stdout, "  first\n\tsecond \\x1b[2J\n")
	rig.Contains(t, result.Stderr, "let me see\n", "ask-1", "--continue")
	rig.Omits(t, result.Stderr, "tokens/s", "\x1b")
	rig.Equal(t, "the request", said(w.last())+" "+string(w.last().Fields["seed"]), "Be brief. | why? 9007199254740993")
}

func TestWhatWasPrintedIsNotPrintedTwice(t *testing.T) {
	more := make(chan struct{})
	w := newWorld(t, func(turn *rig.Turn) {
		turn.Stream("hmm\n</think>\n\nThe start")
		if turn.Stall(more) {
			turn.Say(" and the end")
		}
	})
	p := w.Spawn("ask", "q", "-m", "s/alpha", "--no-stdin")
	p.AwaitOutput("The start")
	close(more)
	result := p.Wait().OK()
	rig.Equal(t, "the starts in "+result.Stdout, strings.Count(result.Stdout, "The start"), 1)
	rig.Contains(t, result.Stdout, "The start and the end\n")
	rig.Contains(t, result.Stderr, "was thinking")
}

func TestAFailureHidesNoOtherAnswer(t *testing.T) {
	w := newWorld(t, echo)
	result := w.Run("ask", "q", "-m", "s/alpha, s/broken", "-m", "s/beta").Exits(1, "s/broken: ", "out of order", "room retry")
	rig.Contains(t, result.Stdout, "== s/alpha ==\nalpha on q\n\n== s/broken ==\n(", ")\n\n== s/beta ==\nbeta on q\n")

	var asked struct {
		Room    string
		Answers []struct{ Model, Content, Error string }
	}
	w.Run("ask", "again", "--json").Exits(1).JSON(&asked)
	rig.Equal(t, "the third answer", asked.Answers[2].Model+": "+asked.Answers[2].Content, "s/beta: beta on again")
	rig.Contains(t, asked.Answers[1].Error, "out of order")

	rig.Equal(t, "one of them, continued", w.Run("ask", "-c", "more", "-m", "s/beta").OK().Stdout, "beta on more\n")
	w.Run("ask", "-c", "more", "-m", "s/other").Exits(2, "CHAT_NOT_FOUND", "room chat add")
}

func TestAnAnswerThatIsNotWholeIsSaidToBeSo(t *testing.T) {
	w := newWorld(t, echo)
	rig.Equal(t, "an empty answer", w.Run("ask", "q", "-m", "s/mute").Exits(1, "EMPTY_ANSWER").Stdout, "")
	cut := w.Run("ask", "q", "-m", "s/wordy").OK()
	rig.Equal(t, "a cut answer", cut.Stdout, "half\n")
	rig.Contains(t, cut.Stderr, "cut short")

	late := w.Run("ask", "q", "-m", "s/stuck", "--timeout", "0.1").Exits(3, "ROOM_NOT_SETTLED", "room wait")
	rig.Omits(t, late.Stdout, "ROOM")
	rig.Eventually(t, "the request to go on", func() bool { return strings.Contains(w.room("show", "ask-3").Stdout, "so far") })
	w.room("stop", "ask-3").OK()

	waiting := w.Spawn("room", "broadcast", "ask-3", "again", "--wait", "--no-stdin")
	rig.Eventually(t, "the second draft", func() bool { return strings.Count(w.room("show", "ask-3").Stdout, "so far") == 2 })
	w.room("stop", "ask-3").OK()
	waiting.Wait().Exits(1, "STOPPED")
}

func TestLeavingStopsTheRequestAndKeepsItsText(t *testing.T) {
	w := newWorld(t, echo)
	for i, leave := range []func(*rig.Process){
		func(p *rig.Process) {
			p.AskToStop()
			rig.Equal(t, "the output", p.Wait().Exits(1, "STOPPED").Stdout, "so far\n")
		},
		func(p *rig.Process) { // as head does
			p.CloseOutput()
			rig.Equal(t, "the remarks", p.Wait().OK().Stderr, "")
		},
	} {
		p := w.Spawn("ask", "q", "-m", "s/stuck", "--no-stdin")
		p.AwaitOutput("so far")
		leave(p)
		rig.Eventually(t, "the request to end", func() bool { return w.last().Request.Context().Err() != nil })
		rig.Contains(t, w.room("show", fmt.Sprint("ask-", i+1)).OK().Stdout, "SETTLED", "so far", "stopped")
	}
}

func TestAnAskGoesOnWithItsHistoryAndItsModel(t *testing.T) {
	w := newWorld(t, echo)
	w.Run("ask", "q").Exits(2, "AGENT_SELECTION_REQUIRED", "--model")
	w.Run("ask", "-c", "q").Exits(2, "NOTHING_TO_CONTINUE")
	w.Run("ask", "-m", "s/alpha").Exits(2, "PROMPT_EMPTY")
	w.Run("ask", "why", "not", "-m", "s/alpha").Exits(2, "in quotes")
	w.Run("ask", "q", "-m", "s/alpha", "--param", "model=x").Exits(2, "cannot be a parameter")
	w.Run("ask", "q", "-m", "").Exits(2, "MODEL_INVALID")
	rig.Equal(t, "the rooms after refusals", w.rooms("--all"), "")

	w.Feed("\uFEFFone\r\n", "ask", "-m", "s/alpha", "--param", "top_k=3").OK()
	w.Run("ask", "-c", "two", "-m", "s/broken").Exits(1, "out of order")
	rig.Equal(t, "after a failure", w.Run("ask", "-c", "three", "-m", "s/beta").OK().Stdout, "beta on three\n")
	rig.Equal(t, "the history", said(w.last())+" "+string(w.last().Fields["top_k"]), "one | alpha on one | three 3")
	rig.Contains(t, w.room("show", "ask-1").OK().Stdout, "two", "out of order")

	rig.Equal(t, "a new ask", w.Run("ask", "four").OK().Stdout, "beta on four\n")
	rig.Equal(t, "its request", said(w.last())+string(w.last().Fields["top_k"]), "four")
	w.Run("ask", "--room", "ask-1", "five").OK()
	w.room("broadcast", "ask-1", "six", "--wait").OK()
	rig.Contains(t, said(w.last()), "three | five | beta on five | six")
}

func TestOlderAsksLeaveTheListAndLoseNothing(t *testing.T) {
	w := newWorld(t, echo)
	w.room("create", "ask-3").OK()
	w.Run("ask", "the failed one", "-m", "s/broken").Exits(1)
	w.Run("ask", "the good one", "-m", "s/alpha").OK()
	for range 5 {
		w.Run("ask", "filler").OK()
	}
	rig.Equal(t, "the list", w.rooms(), "ask-8 ask-7 ask-6 ask-5 ask-4 ask-3")
	rig.Equal(t, "the asks", w.rooms("--asks"), "ask-8 ask-7 ask-6 ask-5 ask-4 ask-2 ask-1")
	rig.Contains(t, w.room("list", "--asks").OK().Stdout, "ask-2: the good one")
	rig.Contains(t, w.room("show", "ASK-1").OK().Stdout, "SETTLED", "the failed one", "out of order")
	w.room("create", "ask-2").Exits(2, "NAME_TAKEN")

	w.room("edit", "ask-2", "--name", "kept").OK()
	w.room("delete", "ask-8", "--confirm", "ask-8").OK()
	rig.Equal(t, "the list after a rename and a removal", w.rooms(), "ask-7 ask-6 ask-5 ask-4 kept ask-1 ask-3")
	w.Run("ask", "-c", "q").Exits(2, "NOTHING_TO_CONTINUE")
}

func TestAQuestionChangesNoRoomOfItsOwn(t *testing.T) {
	w := newWorld(t, echo)
	w.room("create", "r", "--model", "s/alpha", "--system", "With care.").OK()
	w.Run("ask", "q", "--room", "r", "--system", "Be brief.").Exits(2, "USAGE", "room edit")
	w.Run("ask", "q", "--room", "r", "--param", "seed=1").Exits(2, "USAGE")
	w.Run("ask", "q", "--room", "r", "--model", "s/beta").Exits(2, "CHAT_NOT_FOUND")
	rig.Equal(t, "the answer", w.Run("ask", "q", "--room", "r").OK().Stdout, "alpha on q\n")
	rig.Equal(t, "the request", said(w.last()), "With care. | q")
}

func TestGoingOnSaysWhatTheModelDoesNotSee(t *testing.T) {
	w := newWorld(t, echo)
	w.Run("ask", "first", "-m", "s/broken").Exits(1)
	rig.Contains(t, w.Run("ask", "-c", "second", "-m", "s/alpha").OK().Stderr, `s/alpha does not see "first"`)
	rig.Omits(t, w.Run("ask", "-c", "third").OK().Stderr, "does not see")

	w.room("edit", "ask-1", "--name", "kept").OK()
	hint := w.Run("ask", "q", "-m", "s/mute").Exits(1).Stderr
	rig.Contains(t, hint, "multichat room regenerate ask-2 s/mute --wait")
}

func TestAFileGetsOnlyTheAnswerWithItsMarksOfDirection(t *testing.T) {
	w := newWorld(t, func(turn *rig.Turn) {
		turn.Stream("musing\n")
		time.Sleep(400 * time.Millisecond)
		turn.Say("</think>\n\n\u200fשלום \u202e")
	})
	path := w.Write("answer.txt", "")
	file, err := os.Create(path)
	rig.Must(t, err)
	defer file.Close()
	asking := w.Command("ask", "q", "-m", "s/alpha")
	asking.Stdout = file
	rig.Must(t, asking.Run())
	rig.Equal(t, "the file", w.Read(path), "\u200fשלום \\u202e\n")
}
