package race_test

import (
	"testing"

	"multichat/test/rig"
)

func TestARaceByKeysInASmallWindow(t *testing.T) {
	k := newTrack(t)
	k.agent("good", "hold go; "+fixesAtLast, "", "")
	k.agent("breaker", breaks, fixes)
	k.agent("cheat", cheats, "")
	k.agent("idler")
	k.agent("last", "write price.txt 14 a b c d e f")
	term := k.Terminal(80, 24)
	keys := func(key string, then ...string) {
		t.Helper()
		term.Press(key)
		term.Await(then...)
	}
	term.Await("7 Races")
	k.start("good,breaker,cheat,idler,last")
	term.Await("5 active")
	k.release("go")
	term.Await("The race r is done: good wins.")
	term.Await("TESTS CHANGED")
	keys("7", "› last", "› #1 good", "✓ PASSED", "✗ FAILED", "TESTS CHANGED", "EMPTY", "+5 -1 1 file", "★ good wins")
	keys("Left", "‹ good", "› #2 last")
	keys("c", "-13", "+14")
	keys("Escape", "q quit")
	term.Press("Right", "Right")
	keys("v", "Its failure, as F sends it", "the build is broken")
	keys("Escape", "q quit")
	keys("F", "Sent to breaker, cheat, idler.")
	term.Await("★ breaker wins")
	keys("b", "Tell all of r")
	term.Enter("Anything else?")
	rig.Eventually(t, "the follow-up", func() bool { return k.noted("good.heard") == "Raise the price\nAnything else?\n" })
	k.race(0, "wait", "r")
	term.Await("★ breaker wins")

	keys("Left", "› #2 good")
	keys("I", "Pick good in r?", "It is not the winner")
	k.Write(k.file(k.race(0, "show", "r").of("good"), "price.txt"), "99\n")
	k.await("its new result", func(r report) bool { return r.State == "DONE" && r.of("good").Added == 1 })
	keys("y", "FILES_CHANGED")
	keys("Escape", "q quit")
	keys("x", "Stop the race r?")
	keys("y", "STOPPED", "0 active")
	keys("d", "+99")
	keys("I", "Pick good in r?")
	term.Press("y")
	k.await("the pick from the diff page", func(r report) bool { return r.State == "LANDED" })
	keys("Escape", "good has landed on main")
	rig.Equal(t, "main", k.onMain("price.txt"), "99")
}
