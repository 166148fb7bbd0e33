package cleanup

import (
	"context"
	"path/filepath"
	"time"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// A Glance is what a finished session's workspace holds. It is for show: nothing is removed on its word.
type Glance struct {
	Git workspace.Summary `json:"git"`
	// HasWork is whether anything is uncommitted or unmerged. In doubt it is.
	HasWork bool `json:"hasWork"`
}

type keptGlance struct {
	Glance
	Signs  uint64        `json:"signs"`
	Looked time.Time     `json:"looked"`
	Pause  time.Duration `json:"pause"`
}

// Glances runs Git only in the workspaces where Git has written since the last glance by any
// process. An edit leaves no such sign, so a glance also expires: the later, the more it cost.
func (c *Cleaner) Glances(ctx context.Context, records []session.Record) []Glance {
	const costFactor, shortest, longest = 10000, time.Minute, 10 * time.Minute
	return sideBySide(records, func(record session.Record) Glance {
		path := filepath.Join(c.sessions.Folder(record.ID), "glance.json")
		now := keptGlance{Signs: signs(record, []gitops.Ref{record.Workspace.CanonicalRef}), Looked: time.Now()}
		var last keptGlance
		if state.Read(path, &last) == nil && last.Signs == now.Signs && !hasPassed(last.Looked, last.Pause) {
			return last.Glance
		}
		if now.Glance = glance(ctx, record); ctx.Err() == nil {
			now.Pause = min(max(costFactor*time.Since(now.Looked), shortest), longest)
			_ = state.Publish(path, now) // it only saves work
		}
		return now.Glance
	})
}

func glance(ctx context.Context, record session.Record) Glance {
	git := record.Workspace.Summarise(ctx)
	if w := record.Workspace; !git.Clean() || git.Ahead == 0 && !w.Switched() || !w.Worktree {
		return Glance{git, !git.Clean()}
	}
	// Commits that were squashed or picked into the canonical branch still count as ahead.
	if judge(gather(ctx, record, (*facts).lookAtHead, (*facts).lookAtCommits, (*facts).lookAtFirstBranch)).verdict() == Safe {
		return Glance{git.WithAhead(0), false}
	}
	return Glance{git, true}
}
