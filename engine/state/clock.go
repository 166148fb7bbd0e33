package state

import "time"

// longGap is how far the clock may move between two looks and still be believed.
const longGap = 30 * 24 * time.Hour

// A clock is what the home has seen of the time of day.
type clock struct {
	Seen   time.Time `json:"seen"`
	Jumped time.Time `json:"jumped,omitzero"`
}

// CountFrom is when a wait that began at since, and ends in a deletion, counts
// from. A clock that is set far ahead looks like a long absence, so after either
// every wait begins again.
func (h Home) CountFrom(since time.Time) time.Time {
	var c clock
	_ = Read(h.Path("clock.json"), &c) // without it, no jump is known
	if now := time.Now(); now.Sub(c.Seen).Abs() > time.Hour {
		c = c.at(now)
		_ = Publish(h.Path("clock.json"), c)
	}
	if c.Jumped.After(since) {
		return c.Jumped
	}
	return since
}

func (c clock) at(now time.Time) clock {
	switch gap := now.Sub(c.Seen); {
	case c.Seen.IsZero():
	case gap < -longGap: // it has been put right, or will be
		c.Jumped = time.Time{}
	case gap > longGap && c.Seen.Sub(c.Jumped) > longGap: // not twice running, or a rare user's trash would never expire
		c.Jumped = now
	}
	c.Seen = now
	return c
}
