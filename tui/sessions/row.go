package sessions

import (
	"slices"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// A row is a session as the keys see it. Of one that has finished, the view has only the facts and the changes.
type row struct {
	session.View
	end       *session.Entry // nil while it has a slot
	standings ops.Standings
}

func (c *controls) liveRow(v session.View) row {
	return row{View: v, standings: ops.StandingsOf(v, c.Sessions())}
}

func finishedRow(e session.Entry) row {
	return row{View: session.View{Facts: e.Facts, Since: e.Ended, Lease: session.LeaseNone}, end: &e}
}

func interruptedRow(one ops.Interrupted) row {
	r := finishedRow(one.Entry)
	r.Git = one.Git
	return r
}

func only(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

func idsOf(rows []row) (ids []string) {
	for _, r := range rows {
		ids = append(ids, string(r.ID))
	}
	return ids
}

func namesOf(rows []row) (names []session.Facts) {
	for _, r := range rows {
		names = append(names, r.named())
	}
	return names
}

func (r row) interrupted() bool         { return r.end != nil && r.end.Interrupted }
func (r row) ours() bool                { return r.ID != "" && r.Account == "" }
func (r row) ofRoom() bool              { return r.Kind == session.KindRoom }
func (r row) running() bool             { return r.PID != 0 }
func (r row) is(state agent.State) bool { return r.Agent != nil && r.Agent.State == state }
func (r row) takesPrompts() bool        { return r.ours() && r.Agent != nil && !r.is(agent.Exited) }
func (r row) closable() bool            { return r.ours() && (r.end == nil || r.interrupted()) }
func (r row) landable() bool            { return r.hasFiles() && r.Worktree }
func (r row) hasQueue() bool            { return r.ours() && r.Agent != nil && len(r.Agent.Queued) > 0 }

func (r row) resumable() bool {
	return r.ours() && (r.interrupted() || r.is(agent.Exited) || r.end != nil && r.end.Resume != "")
}

func (r row) hasFiles() bool {
	return r.ours() && (r.end == nil || r.interrupted() || r.end.Resume != "" && !r.end.Removed)
}

// named is the facts by which it is named.
func (r row) named() session.Facts {
	if r.end != nil {
		return pane.Finished(r.Facts)
	}
	return r.Facts
}

func (r row) title() kit.Line { return pane.SessionTitle(r.named()) }
func (r row) mention() string { return pane.Mention(r.named()) }
