//go:build unix

package dashboard

import (
	"testing"

	"multichat/test/rig"
)

const answerable = "Your keys answer it now"

func TestTheInboxGoesRoundOldestFirst(t *testing.T) {
	w := team(t)
	third := hire(w, "slowly ask last")
	first, done := hire(w, "ask first").rests(), hire(w, "write the notes").rests()
	w.Write(w.Path(w.User, "go"), "")
	third.rests()
	s := open(w, 80, 24)
	s.Await("inbox 3")
	s.Press("4", "C-n")
	s.Await("CHAT-2  ask first · robo", "It asks", "Run make clean?", answerable)
	s.Press("Enter")
	s.Await("Enter again")
	s.escape("It asks")
	s.Await("Nothing to clean up")

	s.Press("C-n", "C-n")
	s.Await("CHAT-3  write the notes · robo", "finished: write the notes", "Follow-up", "IDLE")
	s.Press("C-n")
	s.Await("CHAT-1  slowly ask last", answerable)
	s.Press("C-x")
	third.heard("slowly ask last", "chose esc")
	s.Await("Follow-up")
	s.Press("C-n")
	s.Await("CHAT-2  ask first", answerable)
	first.heard("ask first") // neither Enter nor Esc has reached it
	s.Press("Down", "Enter")
	first.heard("ask first", "chose 2")

	s.Await("Enter sends")
	s.Enter("now the tests\nall 3 of them")
	first.heard("ask first", "chose 2", "now the tests/all 3 of them")
	done.heard("write the notes")
}

func TestAKeyAnswersOnlyTheQuestionThatWasShown(t *testing.T) {
	w := team(t)
	twice, other := hire(w, "ask twice").rests(), hire(w, "confirm it").rests()
	s := open(w, 80, 24)
	s.Await("inbox 2")
	s.Type("\x0e12") // Ctrl-N, and keys that cannot have been for this question
	s.Await("Not sent, to be safe: 2 keys.", answerable)
	twice.heard("ask twice")

	s.Type("11")
	twice.heard("ask twice", "chose 1")
	s.Await("Not sent, to be safe: 1 key.", answerable)
	s.Press("2")
	twice.heard("ask twice", "chose 1", "chose 2")

	s.Await("Follow-up")
	s.Press("C-n")
	s.Await("Which port?", answerable)
	s.Enter("8080 or so")
	other.heard("confirm it", "typed 8080 or so")
}

func TestTheNextSessionComesUpOnceOneIsBackAtWork(t *testing.T) {
	w := team(t)
	done, asking := hire(w, "plan").rests(), hire(w, "ask first").rests()
	s := open(w, 80, 24)
	s.Await("inbox 2")
	s.Press("C-n")
	s.Type("slowly do it")
	s.Await("Enter sends")
	s.Press("Enter")
	s.Await("CHAT-2  ask first", answerable)
	done.heard("plan", "slowly do it")
	asking.heard("ask first")
	rig.Omits(t, s.Screen(), "slowly do it")
}
