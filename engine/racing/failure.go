package racing

import (
	"fmt"

	"multichat/engine/agent"
	"multichat/engine/check"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
)

// Failure is the prompt that a contestant would be sent as its own failure, if any.
func (s Steps) Failure(id race.ID, name string) (string, error) {
	r, err := s.Races.Read(id)
	if err != nil {
		return "", err
	}
	c, err := s.named(r, name)
	if err != nil {
		return "", err
	}
	return failureOf(r, c), nil
}

// failureOf is a prompt that tells a contestant why it cannot win. It is empty if nothing keeps it from that.
func failureOf(r race.Record, c race.Contestant) (text string) {
	switch r.SetbackOf(c) { // a log that cannot be read leaves the opening
	case race.NoSetback:
	case race.DidNotLand:
		text = refusalOf(*c.Refused())
	case race.CannotLand:
		text = "Your work must end on the branch that you began on, with no merge or rebase under way. " + c.Result.Trouble + "."
	case race.FailsCheck:
		text, _ = check.FailurePrompt(*c.Result.Check)
	case race.FailsBaseTests:
		text, _ = check.Prompt(fmt.Sprintf("The project's check passes only because you changed or deleted existing tests: %s. Put them back, and make them pass as they were. The check is: %s",
			plain.Join(c.Work.Tests), c.Result.Check.Command), c.Result.BaseTests.Check.Log)
	case race.ChangedNothing:
		text = "You have changed no file so far. Do the task by changing the files in this folder:\n\n" + brief(r, nil)
	case race.DidNotFinish:
		text = "Your files are as you left them. Finish the task:\n\n" + brief(r, nil)
	}
	if text != "" {
		text, _ = agent.Prompt(cutShort(c.End) + text) // its parts are bounded
	}
	return text
}

func refusalOf(l session.Landing) string {
	switch {
	case l.FailedCheck():
		text, _ := check.LandingPrompt(l)
		return text
	case l.Code == "MERGE_CONFLICT":
		return fmt.Sprintf("Your work could not be landed: %s\nRun git merge %s, resolve the conflicts, and commit.", l.Error, l.Into)
	}
	return "Your work could not be landed. Find the cause and fix it, and do not bypass any hooks.\n\n" + plain.Output(l.Error)
}

// cutShort is empty for one that finished.
func cutShort(end race.State) string {
	return map[race.State]string{
		race.Crashed:  "You crashed before you had finished. ",
		race.TimedOut: "Your time ran out before you had finished. ",
		race.Stopped:  "You were stopped before you had finished. ",
	}[end]
}
