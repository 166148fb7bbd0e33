package restricted

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// Work is a finished session of the account, with the account's verdict on it.
type Work struct {
	Session session.ID      `json:"session"`
	Project string          `json:"projectName"`
	Task    string          `json:"task"`
	Verdict cleanup.Verdict `json:"verdict"`
	Code    fault.Code      `json:"code"`
	Reason  string          `json:"reason"`
	Ended   time.Time       `json:"endedAt,omitzero"`
	// Holds names the ignored files of a SAFE one that have no other copy.
	Holds string `json:"holds,omitempty"`
}

// inert is w as it may be shown. A verdict that is not SAFE is KEEP.
func (w Work) inert() Work {
	if w.Verdict != cleanup.Safe {
		w.Verdict = cleanup.Keep
	}
	if _, whole := session.ParseID(string(w.Session)); !whole {
		w.Session = ""
	}
	w.Project, w.Task, w.Reason = plain.Clip(w.Project, 80), plain.Clip(w.Task, 200), plain.Clip(w.Reason, 400)
	w.Code, w.Holds = fault.Code(plain.Clip(string(w.Code), 40)), plain.Clip(w.Holds, 400)
	return w
}

// The rest of this file runs as the account.

// importedRefs is where a clone notes what the user has. Such a ref becomes the
// session's canonical one, so that the usual proofs and cleanup apply.
const importedRefs = "refs/imported/"

// list judges these sessions, or with none named all that have finished.
func (g guest) list(ctx context.Context, ids ...session.ID) ([]Work, error) {
	clones, _ := filepath.Glob(filepath.Join(g.clones(), "*", "*.git"))
	for _, clone := range clones {
		_ = g.follow(ctx, clone) // old refs prove less, never more
	}
	items, err := g.e.Cleanup.Verdicts(ctx, ids...)
	var all []Work
	for _, item := range items {
		w := Work{item.Session, item.Project, item.Task, item.Verdict, item.Code, item.Cause, item.Ended, ""}
		record, _ := g.e.Sessions.Read(item.Session)
		if w.Verdict == cleanup.Safe {
			var failed error
			w.Holds, failed = cleanup.OnlyCopies(ctx, record.Workspace)
			err = errors.Join(err, failed)
		}
		if strings.HasPrefix(string(record.Workspace.CanonicalRef), importedRefs) {
			if w.Verdict == cleanup.Safe {
				w.Code, w.Reason = "IMPORTED", "Its commits have been imported"
			} else if w.Code == "UNMERGED_COMMITS" {
				w.Reason = "It has made commits since it was imported"
			}
		}
		all = append(all, w.inert())
	}
	if len(ids) > 0 || err != nil {
		return all, err
	}
	trash, err := g.e.Cleanup.Trash(ctx)
	for _, entry := range trash {
		if len(entry.OnlyCopies) > 0 {
			all = append(all, Work{entry.Session, entry.Project, entry.Task, cleanup.Keep, "IN_TRASH", "It has the only copy of " + entry.Holds(), entry.Removed, ""}.inert())
		}
	}
	return all, err
}

func (g guest) export(ctx context.Context, name string, out io.Writer) error {
	record, tip, err := g.finished(ctx, name)
	if err != nil {
		return send(out, answer{Problem: fault.Pack(err)})
	}
	w := record.Workspace
	key := keyOf(w.Repository)
	if err := send(out, answer{Export: &export{record.ID, key, w.Branch, tip}}); err != nil {
		return err
	}
	return gitops.CopyAt(w.Repository).Pack(ctx, out, tip, gitops.CopyAt(g.mirror(key)))
}

// finished finds a session that has ended with commits, and the last of them.
func (g guest) finished(ctx context.Context, name string) (session.Record, gitops.SHA, error) {
	_ = g.e.Sessions.Recover(ctx) // one that stays unrecovered counts as live
	record, err := g.e.Sessions.Find(name)
	if err != nil {
		return record, "", fault.From(err).Next("multichat restricted status lists the account's sessions.")
	}
	if presence, err := g.e.Sessions.Presence(record.ID); err != nil || presence.Owned || record.Phase != session.Finished {
		return record, "", fault.Busy("SESSION_LIVE", "%s has not finished", record.ID).Next("Have its chat send exit, or end it with multichat remote off.")
	}
	w := record.Workspace
	tip, err := gitops.CopyAt(w.Repository).Exact(ctx, w.Branch.Ref())
	if !w.Worktree || errors.Is(err, gitops.ErrUnknownRevision) || err == nil && tip == w.Base.SHA {
		return record, "", fault.Failed("NOTHING_TO_IMPORT", "%s has no commits on its branch, or has been cleaned up", record.ID).
			Next("If it left files uncommitted, have a chat resume it (session --resume %s) and commit them.", record.ID)
	}
	return record, tip, err
}

func (g guest) imported(ctx context.Context, name string, tip gitops.SHA) ([]Work, error) {
	id, err := g.e.Sessions.Identify(name)
	if err != nil {
		return nil, err
	}
	if err := g.noteImport(ctx, id, tip); err != nil {
		return nil, err
	}
	return g.list(ctx, id)
}

func (g guest) noteImport(ctx context.Context, id session.ID, tip gitops.SHA) error {
	unlock, err := g.e.Sessions.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := g.e.Sessions.Read(id)
	if err != nil || record.Phase != session.Finished {
		return err
	}
	w := &record.Workspace
	w.CanonicalRef, w.CanonicalDefaulted = gitops.Ref(importedRefs+id), false
	if err := gitops.CopyAt(w.Repository).Pin(ctx, w.CanonicalRef, tip); err != nil {
		return err
	}
	return g.e.Sessions.Save(record)
}
