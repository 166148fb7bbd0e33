package engine

import (
	"context"
	"time"

	"multichat/engine/race"
	"multichat/engine/session"
)

// noteRaces gives the contestants' rows what only their race knows.
func (e *Engine) noteRaces(views []session.View) {
	read := map[race.ID]race.Record{}
	for i := range views {
		v := &views[i]
		if _, known := read[v.Race]; !known && v.Race != "" {
			read[v.Race], _ = e.Races.Read(v.Race) // one that was forgotten has ordinary sessions
		}
		r := read[v.Race]
		if c := r.Contestant(race.Name(v.Contestant)); c != nil {
			v.RaceName, v.TouchedTests = r.Name, c.TouchedTests() && c.Work.Tree == v.Git.Tree
		}
	}
}

// countAsPicked tells a contestant's race that the branch has taken its work, unless that is a pick's doing.
// One that is still at work stays in the race and under its time limit, until it ends.
func (e *Engine) countAsPicked(ctx context.Context, id session.ID) {
	record, err := e.Sessions.Read(id)
	if err != nil || record.Race == "" {
		return
	}
	_, _ = e.Races.Change(context.WithoutCancel(ctx), record.Race, func(r *race.Record) error { // it may have been forgotten
		c := r.Contestant(race.Name(record.Contestant))
		switch {
		case c == nil || r.Phase == race.Picked || r.Pick != nil && r.Pick.Contestant == c.Name:
		case c.End == "":
			c.Merged, c.Uncompared = true, true
		default:
			c.Merged = true
			r.SetAway(c, race.Landed, time.Now())
			r.Landing = nil // a pick that failed is no news now
		}
		return nil
	})
}
