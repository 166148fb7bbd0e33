package race

import (
	"maps"

	"multichat/engine/state"
	"multichat/gitops"
)

// Shown is what the user last saw of a race's results, which is all that a pick may commit.
type Shown struct {
	Winner Name                `json:"winner"`
	Trees  map[Name]gitops.SHA `json:"trees"`
}

const shownFile = "shown.json"

// Shown is zero if no result has been shown.
func (s *Store) Shown(id ID) (shown Shown) {
	_ = state.Read(s.Path(id, shownFile), &shown) // the pick still takes only what was checked
	return shown
}

// NoteShown is for a view that goes to the user. A contestant with no result keeps the one that they know.
func (s *Store) NoteShown(v View) {
	before := s.Shown(v.ID)
	now := Shown{before.Winner, map[Name]gitops.SHA{}}
	maps.Copy(now.Trees, before.Trees)
	for _, e := range v.Contestants {
		if e.Rank > 0 {
			now.Trees[e.Name] = e.Tree
		}
	}
	if !v.State.Busy() {
		now.Winner = v.Winner
	}
	if now.Winner != before.Winner || !maps.Equal(now.Trees, before.Trees) {
		_ = state.Publish(s.Path(v.ID, shownFile), now) // a pick then asks for another look
	}
}
