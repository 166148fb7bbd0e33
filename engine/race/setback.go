package race

import "strings"

// A Setback is what keeps a contestant from winning or landing, and that it can mend itself.
type Setback int

// The setbacks, the most pressing first.
const (
	NoSetback Setback = iota
	DidNotLand
	CannotLand
	FailsCheck
	FailsBaseTests
	ChangedNothing
	DidNotFinish
)

// Unlandable begins the Trouble of work that a pick could not commit.
const Unlandable = "It could not be landed as it is: "

// SetbackOf is NoSetback too for one that has no result or no worktree.
func (r Record) SetbackOf(c Contestant) Setback {
	switch {
	case c.Result == nil || c.Away != "":
	case c.Refused() != nil:
		return DidNotLand
	case strings.HasPrefix(c.Result.Trouble, Unlandable):
		return CannotLand
	case c.Result.Failed():
		return FailsCheck
	case c.Result.BaseTests.Failed():
		return FailsBaseTests
	case r.classOf(c) == empty:
		return ChangedNothing
	case c.End != Done && r.Winner() != c.Name:
		return DidNotFinish
	}
	return NoSetback
}
