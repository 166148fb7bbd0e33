package engine

import (
	"cmp"
	"context"

	"multichat/engine/session"
	"multichat/engine/workspace"
)

// Interrupted is a session that was cut off and not ended, and that can be resumed.
type Interrupted struct {
	session.Entry
	Git workspace.Summary `json:"git"`
}

// Interrupted lists them, lowest slot first. One that has no program to bring back counts only while it has unmerged work.
func (e *Engine) Interrupted(ctx context.Context) ([]Interrupted, error) {
	records, err := e.Sessions.CutOff()
	list := []Interrupted{}
	for i, glance := range e.Cleanup.Glances(ctx, records) {
		record := records[i]
		if !record.Hosted() && !glance.HasWork {
			e.Sessions.Unlist(record.ID, record.End.At)
			continue
		}
		entry := record.Entry(e.Cleanup.InTrash)
		entry.Interrupted = true
		list = append(list, Interrupted{entry, glance.Git})
	}
	return list, cmp.Or(context.Cause(ctx), err)
}
