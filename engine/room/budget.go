package room

import (
	"cmp"
	"fmt"
	"time"

	"multichat/engine/plain"
)

// A Budget is what a turn of a chat with a workspace may spend, or has spent.
type Budget struct {
	Steps   int     `json:"steps"`   // answers that call a tool
	Seconds float64 `json:"seconds"` // in requests and commands, and so not in waits for the user
	Tokens  int     `json:"tokens"`  // in and out, over all requests
}

func usualBudget() Budget { return Budget{Steps: 250, Seconds: 2 * 60 * 60, Tokens: 20_000_000} }

func (b Budget) time() time.Duration { return time.Duration(b.Seconds * float64(time.Second)) }

func (b Budget) check() error {
	return cmp.Or(checkRange("a turn's limit of steps", b.Steps, 1, 2000), checkRange("a turn's limit of seconds", int(b.Seconds), 1, 7*24*60*60),
		checkRange("a turn's limit of tokens", b.Tokens, 1, All))
}

// spentIn reckons four bytes to a token where a server does not count them.
func spentIn(turn []Message) (spent Budget) {
	size := 0
	for i, m := range turn {
		size += sizeOf(turn[i : i+1])
		if spent.Seconds += m.Seconds; m.Role == RoleAssistant {
			spent.Steps++
			spent.Tokens += cmp.Or(m.Usage.Input+m.Usage.Output, size/4)
		}
	}
	return spent
}

// met says which limit a turn has come to, if any.
func (b Budget) met(spent Budget) string {
	var limit, flag string
	switch {
	case spent.Steps > b.Steps:
		limit, flag = plain.Count(b.Steps, "step"), "steps"
	case spent.Seconds >= b.Seconds:
		limit, flag = plain.Duration(b.time())+" of time", "time"
	case spent.Tokens >= b.Tokens:
		limit, flag = plain.Count(b.Tokens, "token"), "tokens"
	default:
		return ""
	}
	return fmt.Sprintf("The turn was ended at its limit of %s. Send a prompt to go on, or raise the limit with room edit --turn-%s.", limit, flag)
}
