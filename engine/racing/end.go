package racing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/state"
)

// Stop has the runner close every contestant's session. Their worktrees and results stay.
func (s Steps) Stop(ctx context.Context, id race.ID) error {
	if _, err := s.current(ctx, id); err != nil {
		return err
	}
	r, err := s.Races.Change(ctx, id, func(r *race.Record) error {
		err := refuseOver(*r)
		r.Phase, r.Closing = race.Halted, true
		halt(r)
		return err
	})
	if err != nil {
		return err
	}
	return s.wake(r)
}

// halt ends the work and the checks of those that have no result.
func halt(r *race.Record) {
	for i := range r.Contestants {
		if c := &r.Contestants[i]; !c.Settled() {
			if c.Recheck(); c.End == "" {
				c.Finish(time.Now(), race.Stopped, "It was stopped with the race")
			}
		}
	}
}

// wrapUp closes the sessions after a stop, and after a pick also moves the others' worktrees to the trash. It can be done twice.
func (run *runner) wrapUp(ctx context.Context, r race.Record) error {
	seen, _ := run.see(ctx, r, nil) // only for the tokens
	each(r.Contestants, func(i int, c race.Contestant) {
		c.Usage = cmp.Or(run.factsOf(c, seen).usage(), c.Usage)
		r.Contestants[i] = run.putAway(ctx, r, c)
	})
	run.shelve(ctx, r.JudgeRoom)
	if r.Phase == race.Picked && !slices.ContainsFunc(r.Contestants, func(c race.Contestant) bool { return c.Chat != "" && c.Kept != "" }) {
		run.shelve(ctx, r.Room)
	}
	_, err := run.Races.Change(ctx, r.ID, func(now *race.Record) error {
		if now.Phase != r.Phase {
			return errOvertaken
		}
		for i, c := range r.Contestants {
			if now.Contestants[i].Round == c.Round { // else it has been landed or discarded meanwhile
				now.Contestants[i] = c
			}
		}
		if now.Closing = false; now.Phase == race.Picked {
			now.Check.Command = plain.Mask(now.Check.Command) // it will not run again, and may hold a secret
		}
		return nil
	})
	return err
}

func (run *runner) putAway(ctx context.Context, r race.Record, c race.Contestant) race.Contestant {
	record, unreadable := run.Sessions.Read(c.Session)
	if r.Phase == race.Picked && r.Pick.Contestant == c.Name { // its landing has seen to it
		if run.Sessions.IsCutOff(record) {
			_ = run.Sessions.Dismiss(c.Session) // else it is listed as interrupted
		}
		if record.HasWorktree() {
			c.Kept = cmp.Or(r.Landing.Kept, "the landing was cut off before it had put it away")
		}
		return c
	}
	var err error
	if r.Pick != nil && r.Pick.From == c.Session {
		err = errors.New("the pick was made from inside it")
	} else {
		err = run.close(ctx, r, c)
	}
	isMissing := record.HasWorktree() && !state.Exists(record.Workspace.Path)
	if isMissing && c.Away == "" {
		c.Away, c.Result = race.Gone, cmp.Or(c.Result, &race.Result{})
	}
	if c.Result == nil && c.Away == "" {
		c.Result = &race.Result{}
		if work, _, err := run.measure(ctx, r, c); err == nil {
			c.Work = work
		} else {
			c.Result.Trouble = "Its work cannot be read: " + clause(err)
		}
	}
	days := run.Settings.Current().Trash
	switch {
	case err != nil || r.Phase != race.Picked || unreadable == nil && !record.HasWorktree():
	case isMissing:
		err = errors.New("its folder is missing, and may only have been moved")
	case days == 0: // a pick never asks, and nothing goes for good unasked
		err = errors.New("trashDays is 0, so a discard could not be undone")
	default:
		_, err = run.Cleanup.Discard(ctx, c.Session, days)
	}
	if c.Kept = ""; err != nil {
		c.Kept = clause(err)
	}
	return c
}

// Delete forgets a race that is at rest. Its sessions and worktrees stay.
func (s Steps) Delete(ctx context.Context, id race.ID) error {
	if _, err := s.Look(ctx, id); err != nil {
		return err
	}
	return s.Races.Delete(ctx, id, func(r race.Record) error {
		if r.Picking() {
			return refuseOver(r)
		} else if r.Due() {
			return fault.Busy("RACE_RUNNING", "the race %s is under way", r.Name).Next("Stop it first with: %s", r.Command("stop"))
		}
		return nil
	})
}
