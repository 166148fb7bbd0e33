package rig

import (
	"encoding/json"
	"fmt"
)

// Status is the value of status --json. It is declared apart from the product's
// own type, so that renaming a promised field fails a test.
type Status struct {
	Capacity int
	Sessions []Row
}

// Port is one of a Row's ports.
type Port struct {
	Name, UsedBy string
	Port         int
	Listening    bool
}

// Row is one session in a Status.
type Row struct {
	ID, Project, Task, State, Activity string
	Workspace, Branch, BaseSha         string
	Slot, Port, PID                    int
	Ports                              []Port
	Resources, Warnings                []string
	Lease, NeedsUser, Git              json.RawMessage
}

// Status runs status --json.
func (w *World) Status() Status {
	w.T.Helper()
	var status Status
	w.Run("status", "--json").OK().JSON(&status)
	return status
}

// AwaitRow waits until status lists the session in a way that pleases want.
func (w *World) AwaitRow(id string, want func(Row) bool) Row {
	w.T.Helper()
	var last Row
	if !within(Patience, func() bool {
		last = Row{}
		for _, row := range w.Status().Sessions {
			if row.ID == id {
				last = row
			}
		}
		return last.ID != "" && want(last)
	}) {
		text, _ := json.Marshal(last)
		w.T.Fatalf("gave up waiting for a change in %s, last seen as %s", id, text)
	}
	return last
}

// AwaitSessions waits until status lists exactly count sessions.
func (w *World) AwaitSessions(count int) []Row {
	w.T.Helper()
	var rows []Row
	Eventually(w.T, fmt.Sprintf("status to list %d sessions", count), func() bool {
		rows = w.Status().Sessions
		return len(rows) == count
	})
	return rows
}
