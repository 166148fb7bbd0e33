package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// Name is a session in a sentence: its Title, which people know it by, and its ID, which commands take.
func (f Facts) Name() string {
	if f.Task == "" && f.ProjectName == "" {
		return string(f.ID)
	}
	f.Task = plain.Clip(f.Task, 60)
	return fmt.Sprintf("\"%s\" (%s)", plain.Line(f.Title()), f.ID)
}

// Ambiguous refuses a name that fits several sessions, and lists them.
func Ambiguous(why string, candidates []Facts) error {
	lines := make([]string, len(candidates))
	for i, f := range candidates {
		lines[i] = fmt.Sprintf("%s in %s, started in %s %s ago", f.Name(), f.ProjectName, f.Slot, plain.Duration(time.Since(f.Started)))
	}
	return fault.Invalid("SESSION_AMBIGUOUS", "%s:%s", why, plain.Listed(lines)).
		Next("Name one by its ID. multichat rename gives it a task of its own.")
}

// withTask lists the sessions with that task, latest first. Those that hold a slot, have a worktree
// or are interrupted hide those that are over and done with, and the preferred hide all others.
func (s *Store) withTask(task string, preferred func(Record) bool) (matches []Facts) {
	if task = strings.TrimSpace(task); task == "" {
		return nil
	}
	current, _ := s.Claimed() // the search of all sessions meets what these cannot list
	worktrees, _ := s.Worktrees()
	marks, _ := s.marks(interruptedIndex)
	for _, m := range marks {
		current = append(current, m.id)
	}
	current = slices.Compact(slices.Sorted(slices.Values(append(current, worktrees...))))
	found := s.readWithTask(current, task)
	if len(found) == 0 || preferred != nil && !slices.ContainsFunc(found, preferred) {
		all, _ := listIDs(s.Home.Path("sessions"))
		if older := s.readWithTask(all, task); len(found) == 0 || slices.ContainsFunc(older, preferred) {
			found = older
		}
	}
	matches = suitable(found, preferred)
	slices.SortFunc(matches, func(a, b Facts) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.ID, b.ID)) })
	return matches
}

func (s *Store) readWithTask(ids []ID, task string) (records []Record) {
	for _, id := range ids {
		record, err := s.readEither(id)
		record.Task = strings.TrimSpace(record.Task)
		// With its agent too, since that is how it is shown, and so how it is copied.
		if err == nil && record.Task != "" && (strings.EqualFold(record.Task, task) || strings.EqualFold(record.Facts().Title(), task)) {
			records = append(records, record)
		}
	}
	return records
}
