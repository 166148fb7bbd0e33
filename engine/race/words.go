package race

import (
	"fmt"
	"strings"
	"time"

	"multichat/engine/agent"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// Result is how a race has come out, or how far it is, in the words that every face uses.
func (s Summary) Result() string {
	switch {
	case s.Picked != "":
		return string(s.Picked) + " picked"
	case s.refused:
		return string(s.Winner) + " did not land"
	case s.Winner != "":
		return string(s.Winner) + " wins"
	case !s.State.Busy():
		return "no winner"
	}
	return fmt.Sprintf("%d of %d in", s.Results, len(s.With))
}

// Setting is the base and the check, in a sentence.
func (v View) Setting() string {
	from := fmt.Sprintf("From %s for %s in %s", v.BaseSHA.Short(), v.Into, v.ProjectName)
	switch command := plain.Clip(v.CheckCommand, 60); {
	case v.CheckCommand == "":
		return from + ", with no check."
	case v.Base == nil:
		return fmt.Sprintf("%s. The check is: %s", from, command)
	case v.Base.State == session.CheckPassed:
		return fmt.Sprintf("%s, which passes the check: %s", from, command)
	default:
		return fmt.Sprintf("%s, which fails the check: %s", from, command)
	}
}

// CheckWord is its check in a table.
func (e Entry) CheckWord() string {
	switch {
	case e.NotLanded != "":
		return "NOT LANDED"
	case e.TouchedTests:
		return "TESTS CHANGED"
	case e.Check == nil:
		return ""
	}
	return string(e.Check.State)
}

// Change is its size in a table.
func (e Entry) Change() string {
	if e.Files == 0 {
		return ""
	}
	return fmt.Sprintf("+%d -%d, %s", e.Added, e.Removed, plain.Count(e.Files, "file"))
}

// Time is how long it has worked, in a table.
func (e Entry) Time() string {
	worked := time.Duration(e.Seconds) * time.Second
	if worked < time.Minute || worked >= time.Hour {
		return plain.Duration(worked)
	}
	return fmt.Sprintf("%dm%02ds", worked/time.Minute, worked%time.Minute/time.Second)
}

// Gist is its question on one line.
func (e Entry) Gist() string { return agent.Status{Question: e.Question}.Gist() }

// LastWords is the end of its reply, on one line.
func (e Entry) LastWords() string {
	const most = 200
	words := []rune(strings.Join(strings.Fields(e.Reply), " "))
	if len(words) > most {
		return "…" + string(words[len(words)-most:])
	}
	return string(words)
}
