package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// warnOfCollisions adds a warning to sessions that are in each other's way.
func (s *Store) warnOfCollisions(views []View) {
	changers := map[repositoryFile][]int{}
	files := make([][]string, len(views))
	changing := map[string]int{} // sessions with changes, by repository
	inFolder := map[string][]Slot{}
	for _, view := range views {
		if view.files > 0 {
			changing[view.place.Repository]++
		}
		if folder := view.folder(); folder != "" {
			inFolder[folder] = append(inFolder[folder], view.Slot)
		}
	}
	for i, view := range views {
		if view.files > 0 && changing[view.place.Repository] > 1 {
			files[i], _ = s.changes.read(view.Slot, s.filesPath(view.ID)) // advisory, like the rest of the index
		}
		for _, file := range files[i] {
			key := repositoryFile{view.place.Repository, file}
			changers[key] = append(changers[key], i)
		}
	}
	for i := range views {
		view := &views[i]
		sharers := slices.DeleteFunc(slices.Clone(inFolder[view.folder()]), func(slot Slot) bool { return slot == view.Slot })
		if len(sharers) > 0 {
			view.Warnings = append(view.Warnings, "works in place in the same project as "+joinSlots(sharers))
		}
		view.Warnings = append(view.Warnings, sameFileWarnings(views, i, files[i], changers, sharers)...)
	}
}

type repositoryFile struct{ repository, path string }

// sameFileWarnings names together only the sessions that share the same files with this one.
func sameFileWarnings(views []View, self int, files []string, changers map[repositoryFile][]int, sharers []Slot) (warnings []string) {
	shared := make([][]string, len(views))
	for _, file := range files {
		for _, other := range changers[repositoryFile{views[self].place.Repository, file}] {
			if other != self && !views[self].races(views[other].Facts) && !slices.Contains(sharers, views[other].Slot) {
				shared[other] = append(shared[other], file)
			}
		}
	}
	for i, common := range shared {
		var rivals []Slot
		for j := i; j < len(shared) && common != nil; j++ {
			if slices.Equal(shared[j], common) {
				rivals, shared[j] = append(rivals, views[j].Slot), nil
			}
		}
		if rivals != nil {
			warnings = append(warnings, fmt.Sprintf("%s also changed %s", joinSlots(rivals), firstFew(common)))
		}
	}
	return warnings
}

// folder is the same for sessions that work on the very same files.
func (v View) folder() string { return cmp.Or(v.place.AdminDir, v.place.Path) }

func joinSlots(slots []Slot) string {
	names := make([]string, len(slots))
	for i, slot := range slots {
		names[i] = slot.String()
	}
	return strings.Join(names, ", ")
}
