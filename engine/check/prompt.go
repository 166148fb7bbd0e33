package check

import (
	"fmt"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/session"
)

// FailurePrompt tells an agent of a check that has failed.
func FailurePrompt(c session.Check) (string, error) {
	return Prompt(fmt.Sprintf("The project's check failed (%s). Its command is: %s", c.Failure, c.Command), c.Log)
}

// LandingPrompt tells an agent of a landing whose check has failed.
func LandingPrompt(l session.Landing) (string, error) {
	return Prompt(fmt.Sprintf("Your work could not be landed: %s. That merge also has any commits of %s that your branch lacks, so if it passes for you, merge %[2]s first.", l.Error, l.Into), l.Log)
}

// Prompt asks an agent to mend what a log shows.
func Prompt(opening, log string) (string, error) {
	lines, err := LastLines(log)
	return fmt.Sprintf("%s\nFind the cause and fix it. The last lines of the log (%s):\n\n%s", opening, log, lines), err
}

// LastLines is as much of a log as an agent needs, and a terminal takes as one prompt.
func LastLines(log string) (string, error) {
	const most, longest = 60, 8 << 10
	tail, err := session.Tail(log, longest)
	lines := strings.Split(strings.TrimSpace(plain.Output(strings.ToValidUTF8(string(tail), "\ufffd"))), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n"), err
}
