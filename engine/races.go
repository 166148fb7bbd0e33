package engine

import (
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
