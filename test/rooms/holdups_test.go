package rooms

import (
	"net/http"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (c *call) busy(status int, seconds string) {
	c.Writer.Header().Set("Retry-After", seconds)
	c.Fail(status, `{"error":{"message":"come back later"}}`)
	c.hangUp()
}

func TestABusyServerIsTriedAgainInPlainSight(t *testing.T) {
	w := newWorld(t, "a")
	asking := w.Spawn("room", "broadcast", "r", "why", "--wait")
	w.next().busy(http.StatusTooManyRequests, "2")
	rig.Eventually(t, "the retry to show", func() bool { return strings.Contains(w.room("show", "r").OK().Stdout, "Retry 1 of 4") })
	w.next().busy(529, "0.01")
	w.next().busy(http.StatusServiceUnavailable, "0.01")
	echo(w.next())
	done := asking.Wait().OK()
	rig.Contains(t, done.Stdout, "a on why", "answered at try 4")
	rig.Equal(t, "the notes of the first retry", strings.Count(done.Stderr, "Chat 1: Retry 1 of 4"), 1)

	asking = w.Spawn("room", "broadcast", "r", "again", "--wait")
	for range 5 {
		w.next().busy(http.StatusTooManyRequests, "0.01")
	}
	asking.Wait().Exits(1, "ROOM_BLOCKED", "tried 5 times")
}

func TestNothingIsTriedAgainOnceAnAnswerHasBegun(t *testing.T) {
	w := newWorld(t, "a")
	asking := w.Spawn("room", "broadcast", "r", "why", "--wait")
	c := w.next()
	c.Stream("half")
	c.Frame(`{"error":{"code":429,"message":"come back later"}}`)
	c.hangUp()
	asking.Wait().Exits(1, "ROOM_BLOCKED", "come back later")
	rig.Equal(t, "further requests", len(w.calls), 0)
}

func TestAnEmptyOrStoppedAnswerIsNeverSentBack(t *testing.T) {
	w := newWorld(t, "a")
	w.room("broadcast", "r", "one").OK()
	w.next().say("")
	w.room("wait", "r").Exits(1, "EMPTY_ANSWER")
	w.room("broadcast", "r", "two").OK()
	w.next().Stream("half of")
	w.until("the text", func(r shown) bool { return len(r.Chats[0].Live.Messages) > 1 })
	w.room("stop", "r").OK()
	w.room("broadcast", "r", "three").OK()
	rig.Equal(t, "the request", w.next().sent(), "user: three")
	w.room("stop", "r").OK()
}

func TestAWaitSaysWhichCommandItWaitsFor(t *testing.T) {
	w := newWork(t)
	asking := w.Spawn("room", "broadcast", "r", "go", "--wait")
	c := w.next()
	for _, command := range []string{"touch one", "touch two"} {
		c.use("shell", shell(command))
		rig.Eventually(t, "the note", func() bool { return strings.Contains(asking.Stderr(), "$ "+command) })
		w.room("wait", "r", "--timeout", "100ms").Exits(3, "ROOM_NOT_SETTLED", `"Chat 1" still waits for the user to approve`)
		told := asking.Stderr()
		hint, _, _ := strings.Cut(told[strings.LastIndex(told, "To run it: multichat "):], "\n")
		w.Run(strings.Fields(hint)[4:]...).OK()
		c = w.next()
	}
	c.say("touched")
	rig.Equal(t, "the notes", strings.Count(asking.Wait().OK().Stderr, "waits for your approval"), 2)
}
