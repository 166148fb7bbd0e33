package session

import (
	"cmp"
	"fmt"
	"strings"

	"multichat/engine/forecast"
	"multichat/gitops"
)

// A Conflict is what a merge of a session's present work would stop at.
type Conflict struct {
	With  string   `json:"with"` // a session's ID, or the canonical ref
	Files []string `json:"files"`
}

// showForecast fills in what a session has found out about itself.
func (v *View) showForecast(now news) {
	v.forecast, v.stashes = now.Forecast, now.Stashes
	v.Merged, v.ConflictsUnknown = now.Forecast.Merged, now.Forecast.Unknown
	if check := v.Check; check != nil && now.Git.Tree == "" && now.Edited.After(check.Since) {
		v.Check = check.At("other")
	}
	if now.Pending {
		v.ConflictsUnknown = "they are being worked out again"
	}
}

// warnOfConflicts gives each conflict to both of its sessions. It goes by the one that has seen the other's latest work.
func warnOfConflicts(views []View) {
	between := map[[2]int][]string{}
	for i := range views {
		view := &views[i]
		if target := view.forecast.Target; target != nil {
			view.addConflict(string(view.CanonicalRef), gitops.Ref(target.With).Short(), target.Files)
		}
		for _, clash := range view.forecast.Rivals {
			if j := liveRival(views, clash); j >= 0 && clash.Version >= views[j].forecast.Version {
				between[[2]int{i, j}] = clash.Files
				if _, found := between[[2]int{j, i}]; !found {
					between[[2]int{j, i}] = clash.Files
				}
			}
		}
	}
	for i := range views {
		view := &views[i]
		for j := 0; j < len(views) && len(between) > 0; j++ {
			if files, found := between[[2]int{i, j}]; found {
				view.addConflict(string(views[j].ID), views[j].Slot.String(), files)
			}
		}
		for _, clash := range view.forecast.Rivals {
			if clash.Finished && liveRival(views, clash) < 0 {
				view.addConflict(clash.With, "the finished "+clash.With, clash.Files)
			}
		}
		if why := view.forecast.Unknown; why != "" {
			view.Warnings = append(view.Warnings, "not all conflicts are known: "+why)
		}
	}
}

func liveRival(views []View, clash forecast.Clash) int {
	for i := range views {
		if string(views[i].ID) == clash.With && views[i].PID != 0 {
			return i
		}
	}
	return -1
}

func (v *View) addConflict(with, name string, files []string) {
	v.Conflicts = append(v.Conflicts, Conflict{with, append([]string{}, files...)})
	v.Warnings = append(v.Warnings, fmt.Sprintf("will conflict with %s in %s", name, cmp.Or(firstFew(files), "a renamed folder")))
}

func firstFew(files []string) string {
	const named = 3
	if len(files) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:named], ", "), len(files)-named)
	}
	return strings.Join(files, ", ")
}

// warnOfStashes warns the sessions whose entries lie in one stash, where a plain git stash pop takes whichever is on top.
func warnOfStashes(views []View) {
	for i := range views {
		view := &views[i]
		var others []Slot
		for j := 0; j < len(views) && view.stashes > 0; j++ {
			if other := &views[j]; j != i && other.stashes > 0 && other.place.Repository == view.place.Repository && !view.races(other.Facts) {
				others = append(others, other.Slot)
			}
		}
		if others != nil {
			view.Warnings = append(view.Warnings, "has entries in the shared stash, as well as "+joinSlots(others))
		}
	}
}
