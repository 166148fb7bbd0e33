package session

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/forecast"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// forecastFolder holds what a session offers the others to merge with. A live
// session's owner writes it, and a finished one's is written under its Lock.
func (s *Store) forecastFolder(id ID) string { return s.Home.Path("forecasts", string(id)) }

func (s *Store) forecaster(record Record) *forecast.Forecaster {
	f := forecast.New(string(record.ID), record.Workspace, s.forecastFolder(record.ID))
	f.Race = string(record.Race)
	return f
}

// rivalsSign is written when a session ends, or a finished one's worktree comes or goes.
func (s *Store) rivalsSign() string { return s.Home.Path("forecasts", "changed") }

// dropForecast removes what a session that is not live has offered, and has the live ones look again.
func (s *Store) dropForecast(id ID) {
	_ = os.RemoveAll(s.forecastFolder(id)) // the sweep below gets what stays
	if claims, err := s.claims(); err == nil && len(claims) == 0 {
		ids, _ := listIDs(s.Home.Path("forecasts"))
		for _, other := range ids {
			if release, free, _ := s.tryLock(other); free { // or it may be resuming
				if _, claimed, err := s.claimOf(other); !claimed && err == nil {
					_ = os.RemoveAll(s.forecastFolder(other))
				}
				release()
			}
		}
	}
	_ = os.WriteFile(s.rivalsSign(), []byte(id), 0o600) // with no folder, nobody is watching
}

func (s *Store) tryLock(id ID) (locks.Release, bool, error) { return locks.Try(s.lockPath(id)) }

// liveRivals are the offers of the other sessions that have an owner, and finished the IDs of the rest that have a worktree.
func (s *Store) liveRivals(self ID) (rivals []forecast.Rival, finished []ID) {
	claims, _ := s.claims() // advisory, like the rest of the index
	finished, _ = s.Worktrees()
	for _, c := range claims {
		if c.id != self && !s.isOwned(c) {
			continue
		}
		finished = slices.DeleteFunc(finished, func(id ID) bool { return id == c.id })
		if work, err := forecast.Offered(s.forecastFolder(c.id)); err == nil && c.id != self {
			rivals = append(rivals, forecast.Rival{Work: work, Session: string(c.id), Folder: s.forecastFolder(c.id)})
		}
	}
	return rivals, finished
}

// finishedIn is the latest of the finished sessions in a repository. known remembers each one's record.
func (s *Store) finishedIn(repository string, ids []ID, known map[ID]ended) []ID {
	const most = 32
	for id := range known {
		if !slices.Contains(ids, id) {
			delete(known, id)
		}
	}
	ids = slices.DeleteFunc(ids, func(id ID) bool {
		if _, ok := known[id]; !ok {
			if record, err := s.Read(id); err == nil && record.Phase == Finished {
				known[id] = ended{record.End.At, record.Workspace.Repository == repository}
			}
		}
		return !known[id].here
	})
	slices.SortStableFunc(ids, func(a, b ID) int { return known[b].at.Compare(known[a].at) })
	return ids[:min(len(ids), most)]
}

type ended struct {
	at   time.Time
	here bool
}

// A receipt says what a finished session's offer was made from.
type receipt struct {
	Signs []string     `json:"signs"`
	Stamp gitops.Stamp `json:"stamp"`
	Made  time.Time    `json:"made"`
}

func (s *Store) receiptPath(id ID) string { return filepath.Join(s.forecastFolder(id), "receipt.json") }

// isOffered reports whether a finished session's offer is up to date, and no older than since.
func (s *Store) isOffered(id ID, since time.Time) bool {
	var r receipt
	return state.Read(s.receiptPath(id), &r) == nil && r.Made.After(since) && gitops.StampOf(r.Signs...) == r.Stamp
}

// offerFor makes a finished session's offer, since it has no process of its own. It fails while someone else has the session.
func (s *Store) offerFor(ctx context.Context, id ID, since time.Time) bool {
	release, free, _ := s.tryLock(id)
	if !free {
		return false
	}
	defer release()
	record, err := s.Read(id)
	if presence, unknown := s.Presence(id); err != nil || unknown != nil || presence.Owned || !record.HasWorktree() {
		return false
	}
	if s.isOffered(id, since) {
		return true
	}
	w := record.Workspace
	f := s.forecaster(record)
	signs := slices.Concat(f.Signs(ctx), gitops.RefFiles(w.Repository, w.Branch.Ref()),
		[]string{s.recordPath(id), w.Path, filepath.Join(w.AdminDir, "HEAD"), filepath.Join(w.AdminDir, "index")})
	r := receipt{signs, gitops.StampOf(signs...), time.Now()}
	f.Offer(ctx, f.Inspector.Inspect(ctx))
	return ctx.Err() == nil && state.Publish(s.receiptPath(id), r) == nil
}

// finishedRivals are the offers of finished sessions. It makes those that are due, but
// only for a moment, and tells how many it made and how many are left.
func (s *Store) finishedRivals(ctx context.Context, ids []ID, since time.Time) (rivals []forecast.Rival, made, left int) {
	const moment = 250 * time.Millisecond
	began := time.Now()
	for _, id := range ids {
		switch {
		case s.isOffered(id, since):
		case (made == 0 || time.Since(began) < moment) && s.offerFor(ctx, id, since):
			made++
		default:
			left++
		}
		if work, err := forecast.Offered(s.forecastFolder(id)); err == nil {
			rivals = append(rivals, forecast.Rival{Work: work, Session: string(id), Folder: s.forecastFolder(id), Finished: true})
		}
	}
	return rivals, made, left
}
