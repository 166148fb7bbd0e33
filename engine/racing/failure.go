package racing

import (
	"fmt"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/check"
	"multichat/engine/plain"
	"multichat/engine/race"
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
	switch l := c.Refused(); { // a log that cannot be read leaves the opening
	case c.Result == nil:
	case l != nil && l.FailedCheck():
		text, _ = check.LandingPrompt(*l)
	case l != nil && l.Code == "MERGE_CONFLICT":
		text = fmt.Sprintf("Your work could not be landed: %s\nRun git merge %s, resolve the conflicts, and commit.", l.Error, l.Into)
	case l != nil:
		text = "Your work could not be landed. Find the cause and fix it, and do not bypass any hooks.\n\n" + plain.Output(l.Error)
	case strings.HasPrefix(c.Result.Trouble, cannotLand):
		text = "Your work must end on the branch that you began on, with no merge or rebase under way. " + c.Result.Trouble + "."
	case c.Result.Failed():
		text, _ = check.FailurePrompt(*c.Result.Check)
	case c.Result.BaseTests.Failed():
		text, _ = check.Prompt(fmt.Sprintf("The project's check passes only because you changed or deleted existing tests: %s. Put them back, and make them pass as they were. The check is: %s",
			plain.Join(c.Work.Tests), c.Result.Check.Command), c.Result.BaseTests.Check.Log)
	case c.Work.Sum == "":
		text = "You have changed no file so far. Do the task by changing the files in this folder:\n\n" + r.Task
	case c.End != race.Done && r.Winner() != c.Name:
		text = "You had not finished, and your files are as you left them. Finish the task:\n\n" + r.Task
	}
	text, _ = agent.Prompt(text) // an empty one stays empty
	return text
}
