package racing

import (
	"cmp"
	"context"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/race"
)

// A FollowUp is a prompt for some contestants.
type FollowUp struct {
	To       []string // none for all
	Text     string
	Failures bool // in place of a text, each gets its own
}

// Sent is what became of one contestant's.
type Sent struct {
	Contestant race.Name
	Err        error
}

// keptFollowUps is how many an agent is told again when it has lost its conversation.
const keptFollowUps = 8

// Send puts contestants back to work, with the whole time limit. One that refuses keeps its result.
func (s Steps) Send(ctx context.Context, id race.ID, followUp FollowUp) ([]Sent, error) {
	r, err := s.current(ctx, id)
	if err != nil {
		return nil, err
	}
	release, err := s.Races.Take(ctx, id, race.Sending) // until the prompt is there, a contestant looks as if it had finished
	if err != nil {
		return nil, err
	}
	defer release()
	var texts []string
	if r, err = s.Races.Change(ctx, id, func(r *race.Record) (err error) {
		endSend(r, nil) // of one that was killed
		r.Unsent = &race.Unsent{Phase: r.Phase, Landing: r.Landing}
		if r.Unsent.To, texts, err = s.address(*r, followUp); err != nil {
			return err
		}
		for i, before := range r.Unsent.To {
			c := r.Contestant(before.Name)
			c.Reopen(time.Now())
			c.FollowUps = append(slices.Clone(c.FollowUps[max(len(c.FollowUps)+1-keptFollowUps, 0):]), texts[i])
		}
		reopen(r)
		return nil
	}); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	all := make([]Sent, len(texts))
	each(r.Unsent.To, func(i int, c race.Contestant) { all[i] = Sent{c.Name, s.deliver(ctx, r, c, texts[i])} })
	_, err = s.Races.Change(ctx, id, func(r *race.Record) error { endSend(r, all); return nil })
	release()
	return all, cmp.Or(err, s.wake(r))
}

// endSend puts those back as they were that are not known to have the follow-up, so that none gets it twice. One that has it all the same is seen to work.
func endSend(r *race.Record, all []Sent) {
	unsent, anyHas := r.Unsent, false
	if r.Unsent = nil; unsent == nil {
		return
	}
	for i, before := range unsent.To {
		if c := r.Contestant(before.Name); all != nil && all[i].Err == nil {
			c.Prompted, anyHas = time.Now(), true
		} else if c.Round == before.Round+1 {
			before.Round += 2
			*c = before
		}
	}
	if !anyHas && r.Phase == race.Open && r.Pick == nil {
		r.Phase, r.Landing = unsent.Phase, unsent.Landing
	}
}

// current is a race that is up to date, and can still be changed.
func (s Steps) current(ctx context.Context, id race.ID) (race.Record, error) {
	r, err := s.Races.Read(id)
	if err == nil && r.Picking() && !s.Races.Held(id, race.Picking) {
		s.recoverPick(ctx, r)
		r, err = s.Races.Read(id)
	}
	if err == nil {
		r, _, err = s.look(ctx, r, nil)
	}
	return r, cmp.Or(err, refuseOver(r))
}

// reopen lets a race run again, also after a stop. A judge that failed gets another try.
func reopen(r *race.Record) {
	if r.Phase, r.Landing = race.Open, nil; r.Verdict != nil && r.Verdict.Error != "" {
		r.Verdict = nil
	}
}

// chosen is the contestants that are named, or else all that still have their worktree.
func (s Steps) chosen(r race.Record, names []string) (all []race.Contestant, _ error) {
	if err := refuseOver(r); err != nil {
		return nil, err
	} else if r.Closing {
		return nil, fault.Busy("RACE_RUNNING", "the race %s is being stopped", r.Name).Next("Try again in a moment.")
	}
	for _, name := range names {
		c, err := s.named(r, name)
		if err == nil && c.Away != "" {
			err = noWorktree(c)
		}
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(other race.Contestant) bool { return other.Name == c.Name }) {
			all = append(all, c)
		}
	}
	if len(names) == 0 {
		if all = slices.DeleteFunc(slices.Clone(r.Contestants), func(c race.Contestant) bool { return c.Away != "" }); len(all) == 0 {
			return nil, noWorktree(r.Contestants[0])
		}
	}
	return all, nil
}

func noWorktree(c race.Contestant) error {
	if c.Away == race.Landed {
		return fault.Refused("RACE_OVER", "%s has been landed, and is out of the race", c.Name).Next("If its session is live, prompt it with: multichat send %s", c.Session)
	}
	return fault.Refused("WORKSPACE_MISSING", "the worktree of %s is gone", c.Name).Next("Put its folder back, or if it is in the trash: multichat restore %s", c.Session)
}

func (s Steps) address(r race.Record, followUp FollowUp) (to []race.Contestant, texts []string, _ error) {
	all, err := s.chosen(r, followUp.To)
	for _, c := range all {
		text := followUp.Text
		if followUp.Failures {
			text = failureOf(r, c)
		}
		if text != "" {
			to, texts = append(to, c), append(texts, text)
		}
	}
	if err == nil && to == nil {
		err = fault.Invalid("NO_FAILURE", "none of those contestants has failed").Next("See how they stand with: %s", r.Command("show"))
	}
	return to, texts, err
}

// Recheck has contestants that have a result checked and ranked again, as their files are now.
func (s Steps) Recheck(ctx context.Context, id race.ID, names []string) error {
	if _, err := s.current(ctx, id); err != nil {
		return err
	}
	r, err := s.Races.Change(ctx, id, func(r *race.Record) error {
		all, err := s.chosen(*r, names)
		for _, one := range all {
			if c := r.Contestant(one.Name); c.Result != nil {
				c.Unsteady = 0
				c.Recheck()
			}
		}
		if reopen(r); len(names) == 0 {
			r.Base = nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.wake(r)
}
