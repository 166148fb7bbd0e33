package racing

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/landing"
	"multichat/engine/race"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
)

// A Choice is a pick, as it is asked for.
type Choice struct {
	Race       race.ID
	Contestant string     // empty for the winner
	Seen       gitops.SHA // in place of what was last shown
	Viewer     race.Viewer
	Squash     bool
	Message    string
}

// Pick lands a contestant, and returns once it has landed or has not. The runner then puts the others away. tell hears of the landing.
func (s Steps) Pick(ctx context.Context, choice Choice, tell func(session.Landing)) error {
	r, err := s.current(ctx, choice.Race)
	if err != nil {
		return err
	}
	c, err := s.choose(r, choice)
	if err == nil && c.Away == "" {
		err = s.refuseChanged(ctx, r, c)
	} else if err == nil && s.readmit(ctx, r, c) {
		s.Races.Revive()
		err = fault.Refused("FILES_CHANGED", "%s was landed, but %s lacks some of its work now", c.Name, r.Into).Next("It is back in the race. Look again, then pick: %s", r.Command("wait"))
	}
	if err != nil {
		return err
	}
	release, taken, err := s.Races.Try(ctx, r.ID, race.Picking)
	if !taken {
		return cmp.Or(err, error(fault.Busy("RACE_LANDING", "another pick of the race %s is under way", r.Name).Next("Wait for it with: %s", r.Command("wait"))))
	}
	defer s.Races.Revive()
	defer release()
	own, _ := s.Sessions.Current()
	if r, err = s.Races.Change(ctx, r.ID, func(r *race.Record) error {
		err := refuseOver(*r)
		if err == nil && r.Contestant(c.Name).Round != c.Round {
			err = changed(*r, c)
		}
		r.Pick, r.Landing = &race.Pick{Contestant: c.Name, Since: time.Now(), From: own}, nil
		return err
	}); err != nil {
		return err
	}
	l := session.Landing{Session: c.Session, State: session.LandingLanded, Landed: true, Into: r.Into, Removed: true, InTrash: s.Cleanup.InTrash(c.Session), Since: time.Now()}
	if c.Away == "" {
		l = s.land(ctx, r, c, choice, tell)
	} else if record, _ := s.Sessions.Read(c.Session); record.HasWorktree() {
		l.Removed, l.Kept = false, "it stayed when it was landed"
	}
	tell(l)
	if err := s.conclude(context.WithoutCancel(ctx), r, l); err != nil {
		return err
	}
	release()
	return s.wake(r)
}

func (s Steps) land(ctx context.Context, r race.Record, c race.Contestant, choice Choice, tell func(session.Landing)) session.Landing {
	if c.Chat != "" && c.End == race.Crashed {
		_, _ = s.Rooms.Stop(ctx, string(r.Room), string(c.Chat)) // it asks whether to retry, and the pick is the answer
	}
	request := landing.Request{Sessions: []session.ID{c.Session}, Commit: true, Seen: []gitops.SHA{c.Work.Tree}, Squash: choice.Squash, Message: choice.Message}
	if request.Limit = max(r.Check.Limit, s.Settings.Current().CheckTimeout.Duration()); r.Check.Given {
		request.Check = r.Check.Command
	}
	var noted sync.Once
	return s.Landings.Land(ctx, request, func(now []session.Landing) {
		if now[0].Landed { // before the session goes, and the proof with it
			noted.Do(func() { _ = s.conclude(context.WithoutCancel(ctx), r, now[0]) }) // the end tries again
		}
		tell(now[0])
	})[0]
}

// choose refuses a contestant that has no result, or one other than the user has seen.
func (s Steps) choose(r race.Record, choice Choice) (c race.Contestant, err error) {
	shown, winner, picked := s.Races.Shown(r.ID, choice.Viewer), r.Winner(), r.Summary().Picked
	switch {
	case choice.Contestant != "":
		c, err = s.named(r, choice.Contestant)
	case picked != "":
		c = *r.Contestant(picked)
	case r.Due():
		err = fault.Busy("RACE_RUNNING", "the race %s has no winner yet", r.Name).Next("Wait for it with: %s\nOr name a contestant that has finished.", r.Command("wait"))
	case winner == "":
		err = fault.Refused("NO_WINNER", "the race %s has no winner", r.Name).Next("Nothing was changed. See why with: %s\nTo land one all the same, name it.", r.Command("show"))
	case shown.Winner != "" && shown.Winner != winner && choice.Seen == "":
		err = fault.Refused("WINNER_CHANGED", "the winner is now %s, and not %s as it was shown", winner, shown.Winner).Next("Nothing was changed. Look again with: %s", r.Command("show"))
	default:
		c = *r.Contestant(winner)
	}
	switch seen := cmp.Or(choice.Seen, shown.Trees[c.Name]); {
	case err != nil || c.Away == race.Landed:
	case picked != "":
		err = fault.Refused("RACE_OVER", "%s has been landed already", picked).
			Next("To put the others away: %s\nTo land this one too: multichat land %s --commit", r.Command("pick"), c.Session)
	case c.Away != "":
		err = noWorktree(c)
	case !c.Settled() && c.End != "" && seen != "":
		err = changed(r, c)
	case !c.Settled() || r.Closing:
		err = fault.Busy("RACE_RUNNING", "%s has no result yet", c.Name).Next("Wait for it with: %s", r.Command("wait"))
	case c.Work.Sum == "":
		err = fault.Refused("NOTHING_TO_LAND", "%s has no work to land. %s", c.Name, cmp.Or(c.Result.Trouble, "It changed nothing")).Next("Nothing was changed. To end the race without a pick: %s", r.Command("stop"))
	case !strings.HasPrefix(string(c.Work.Tree), string(seen)):
		err = changed(r, c)
	}
	return c, err
}

func changed(r race.Record, c race.Contestant) error {
	return fault.Refused("FILES_CHANGED", "the work of %s has changed since it was shown", c.Name).Next("Nothing was committed. Look at its new result, then pick again: %s", r.Command("wait"))
}

// refuseChanged has files checked again that have changed unnoticed, as those of a session that is not live do.
func (s Steps) refuseChanged(ctx context.Context, r race.Record, c race.Contestant) error {
	now, _, err := s.measure(ctx, r, c)
	if err != nil || now.Tree == c.Work.Tree {
		return err
	}
	return errors.Join(changed(r, c), s.Recheck(ctx, r.ID, []string{string(c.Name)}))
}

// conclude records how a pick's landing has ended.
func (s Steps) conclude(ctx context.Context, was race.Record, l session.Landing) error {
	_, err := s.Races.Change(ctx, was.ID, func(r *race.Record) error {
		switch {
		case r.Pick == nil || !r.Pick.Since.Equal(was.Pick.Since):
			return nil
		case !l.Landed:
			if c := r.Contestant(r.Pick.Contestant); l.FailedCheck() || l.FailedCommit() || l.Code == "MERGE_CONFLICT" || l.Code == "DIRTY" {
				c.Refusal, c.RefusedTree = &l, c.Work.Tree
			}
			r.Pick = nil
		case r.Phase != race.Picked:
			r.Phase, r.Closing, r.Contestant(r.Pick.Contestant).Refusal = race.Picked, true, nil
			halt(r)
		}
		r.Landing = &l
		return nil
	})
	return err
}

// hasLanded asks Git, for a pick that may have died between moving the branch and saying so.
func (s Steps) hasLanded(ctx context.Context, id session.ID) (l session.Landing, _ bool) {
	record, err := s.Sessions.Read(id)
	if err != nil || s.MendMerges(ctx) != nil || s.shareOnBranch(ctx, id) != allOfIt {
		return l, false
	}
	l = session.Landing{Session: id, Title: record.Facts().Title(), State: session.LandingLanded, Landed: true, Since: time.Now()}
	l.Into, l.Commit, err = review.Target(ctx, record)
	return l, err == nil
}

// recoverPick is for one whose process has died. In doubt it has not landed, and a second pick finds that out.
func (s Steps) recoverPick(ctx context.Context, r race.Record) {
	id := r.Contestant(r.Pick.Contestant).Session
	l, found := s.landingOf(r)
	if !found || !l.Over() || l.Code == "LAND_INTERRUPTED" {
		if l, found = s.hasLanded(ctx, id); !found {
			l = session.Landing{
				Session: id, Title: string(r.Pick.Contestant), State: session.LandingFailed, Into: r.Into, Since: time.Now(),
				Code: "LAND_INTERRUPTED", Error: "the process that was landing it has ended", Hint: "All contestants are whole. Pick again.",
			}
		}
	}
	if r, err := s.Races.Read(r.ID); err == nil && r.Picking() && l.Since.After(r.Pick.Since) && !s.Races.Held(r.ID, race.Picking) { // it may have ended in good order just now
		_ = s.conclude(ctx, r, l) // the next look tries again
	}
}
