package race

import (
	"maps"

	"multichat/engine/state"
	"multichat/gitops"
)

// A Viewer is a way to look at a race. Each has its own note, so that an agent's look does not pass for the user's.
type Viewer string

// The viewers.
const (
	CommandLine Viewer = "commands"
	Dashboard   Viewer = "dashboard"
	Client      Viewer = "client"
)

// Shown is what a viewer last saw of a race's results, which is all that its pick may commit.
type Shown struct {
	Winner Name                `json:"winner"`
	Trees  map[Name]gitops.SHA `json:"trees"`
}

func (s *Store) shownPath(id ID, viewer Viewer) string {
	return s.Path(id, "shown-"+string(viewer)+".json")
}

// Shown is another viewer's if this one has seen no result, and zero if none has.
func (s *Store) Shown(id ID, viewer Viewer) (shown Shown) {
	for _, one := range []Viewer{viewer, CommandLine, Dashboard, Client} {
		if state.Read(s.shownPath(id, one), &shown) == nil {
			break
		}
	}
	return shown
}

// NoteShown is for a view that goes to a viewer. A contestant with no result keeps the one that they know.
func (s *Store) NoteShown(v View, viewer Viewer) {
	var before Shown
	_ = state.Read(s.shownPath(v.ID, viewer), &before) // there is none at first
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
		_ = state.Publish(s.shownPath(v.ID, viewer), now) // a pick then asks for another look
	}
}
