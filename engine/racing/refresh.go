package racing

import (
	"context"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/race"
	"multichat/engine/session"
)

// Refresh finds the changes that no session's row tells of: an edit where no session is live or after a stop, a return to the branch, and a landing undone.
// That takes Git, so a face that polls gets it only now and then.
func (s Steps) Refresh(ctx context.Context, id race.ID) {
	r, err := s.Races.Read(id) // the look that follows reports what is wrong
	if err != nil || r.Phase != race.Open && r.Phase != race.Halted || r.Closing || r.Picking() || r.Unsent != nil {
		return
	}
	s.Races.NowAndThen(id, func() {
		each(r.Contestants, func(_ int, c race.Contestant) {
			if c.Away == race.Landed {
				s.readmit(ctx, r, c)
			} else if c.Result != nil && c.Away == "" && c.Unsteady < mostUnsteady {
				s.refresh(ctx, r, c)
			}
		})
	})
}

// A share is how much of a session's work its branch has.
type share int

const (
	unknownShare share = iota
	notAllOfIt
	allOfIt
)

func (s Steps) shareOnBranch(ctx context.Context, id session.ID) share {
	record, err := s.Sessions.Read(id)
	if err != nil {
		return unknownShare
	}
	switch _, lacking, err := s.Review.Preview(ctx, record); {
	case len(lacking) > 0 || fault.Is(err, "MERGE_CONFLICT"):
		return notAllOfIt
	case err != nil:
		return unknownShare
	}
	return allOfIt
}

// readmit puts a landed contestant back in the race if the branch lacks some of its work: that has grown, or the merge was undone.
func (s Steps) readmit(ctx context.Context, r race.Record, c race.Contestant) (isBack bool) {
	if record, _ := s.Sessions.Read(c.Session); !record.HasWorktree() || s.shareOnBranch(ctx, c.Session) != notAllOfIt {
		return false
	}
	_, _ = s.Races.Change(ctx, r.ID, func(r *race.Record) error { // the next look tries again
		fresh := r.Contestant(c.Name)
		if fresh.Round != c.Round || r.Pick != nil {
			return errOvertaken
		}
		if r.SetAway(fresh, "", time.Now()); r.Phase == race.Open {
			fresh.Recheck()
		}
		return nil
	})
	return true
}

func (s Steps) refresh(ctx context.Context, r race.Record, c race.Contestant) {
	var isFreed bool
	if strings.HasPrefix(c.Result.Trouble, race.Unlandable) {
		still, err := s.hindrance(ctx, c, c.Work)
		isFreed = still == "" && err == nil
	}
	if presence, _ := s.Sessions.Presence(c.Session); presence.Owned && r.Phase == race.Open && !isFreed {
		return
	}
	now, _, err := s.measure(ctx, r, c)
	if err != nil || now.Tree == c.Work.Tree && !isFreed {
		return
	}
	_, _ = s.Races.Change(ctx, r.ID, func(r *race.Record) error { // the next look tries again
		fresh := r.Contestant(c.Name)
		if fresh.Round != c.Round || r.Pick != nil {
			return errOvertaken
		}
		if fresh.Recheck(); r.Phase == race.Halted {
			fresh.Work, fresh.Result = now, &race.Result{Outcome: race.Outcome{Trouble: "Its files have changed since the race was stopped, and have not been checked"}}
		}
		return nil
	})
}
