package racing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"multichat/engine/agent"
	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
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
	var chosen []race.Contestant
	var texts []string
	was, err := s.Races.Change(ctx, id, func(r *race.Record) (err error) {
		if chosen, texts, err = s.address(*r, followUp); err != nil {
			return err
		}
		for i, before := range chosen {
			c := r.Contestant(before.Name)
			c.Reopen(time.Now())
			c.FollowUps = append(slices.Clone(c.FollowUps[max(len(c.FollowUps)+1-keptFollowUps, 0):]), texts[i])
		}
		reopen(r)
		return nil
	})
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	all := make([]Sent, len(chosen))
	each(chosen, func(i int, c race.Contestant) { all[i] = Sent{c.Name, s.deliver(ctx, was, c, texts[i])} })
	_, err = s.Races.Change(ctx, id, func(r *race.Record) error {
		for i, before := range chosen {
			if c := r.Contestant(before.Name); all[i].Err != nil && c.Round == before.Round+1 {
				before.Round += 2
				*c = before
			}
		}
		return nil
	})
	release()
	return all, cmp.Or(err, s.wake(r))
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
	return fault.Refused("WORKSPACE_MISSING", "the worktree of %s has been removed", c.Name).Next("If it is in the trash, bring it back with: multichat restore %s", c.Session)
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

// Failure is the prompt that a contestant would be sent as its own failure, if any.
func (s Steps) Failure(id race.ID, name string) (string, error) {
	r, err := s.Races.Read(id)
	if err != nil {
		return "", err
	}
	c, err := s.named(r, name)
	if err != nil {
		return "", err
	}
	return failureOf(r, c), nil
}

// failureOf is a prompt that tells a contestant why it cannot win. It is empty if nothing keeps it from that.
func failureOf(r race.Record, c race.Contestant) (text string) {
	switch l := r.Landing; { // a log that cannot be read leaves the opening
	case c.Result == nil:
	case l != nil && l.Session == c.Session && l.FailedCheck():
		text, _ = check.LandingPrompt(*l)
	case c.Result.Failed():
		text, _ = check.FailurePrompt(*c.Result.Check)
	case c.Result.BaseTests.Failed():
		text, _ = check.Prompt(fmt.Sprintf("The project's check passes only because you changed or deleted existing tests: %s. Put them back, and make them pass as they were. The check is: %s",
			plain.Join(c.Work.Tests), c.Result.Check.Command), c.Result.BaseTests.Check.Log)
	case c.Work.Sum == "":
		text = "You have changed no file so far. Do the task by changing the files in this folder:\n\n" + r.Task
	case c.End != race.Done:
		text = "You had not finished, and your files are as you left them. Finish the task:\n\n" + r.Task
	}
	text, _ = agent.Prompt(text) // an empty one stays empty
	return text
}

// deliver gives a prompt to a contestant, as it was before, and brings its agent back for that if need be.
func (s Steps) deliver(ctx context.Context, r race.Record, c race.Contestant, text string) error {
	if c.Chat != "" {
		return s.deliverToChat(ctx, r, c, text)
	}
	_, err := host.Ask[terminal.Receipt](ctx, s.Sessions, c.Session, host.Send, terminal.Message{Text: text}, 0)
	if isGone := fault.Is(err, "SESSION_FINISHED") && !host.MayHaveRun(err); !isGone && !fault.Is(err, "AGENT_EXITED") && s.row(ctx, c).Kind != session.KindExec {
		return err
	}
	record, err := s.Sessions.Read(c.Session)
	if err != nil {
		return err
	}
	if launch := record.Relaunch(); launch != nil && !launch.Remembers() && !terminal.HasQueued(s.Sessions.Folder(c.Session)) {
		text = brief(r, append(slices.Clone(c.FollowUps), text))
	}
	for range 3 { // a check that is being stopped may borrow the slot once more
		if err = s.close(ctx, r, c); err == nil {
			err = s.resume(ctx, c, text)
		}
		if !fault.Is(err, "SESSION_LIVE") {
			break
		}
	}
	return err
}

// deliverToChat drops a turn that has failed, since the prompt would wait behind it. Its model has then never seen that.
func (s Steps) deliverToChat(ctx context.Context, r race.Record, c race.Contestant, text string) error {
	standing, err := s.Rooms.StandingOf(ctx, r.Room, c.Chat)
	if err == nil && standing.State == room.Blocked {
		_, err = s.Rooms.Stop(ctx, string(r.Room), string(c.Chat))
	}
	if standing.State == room.Blocked || standing.State == room.Settled && standing.Stopped {
		text = brief(r, append(slices.Clone(c.FollowUps), text))
	}
	if err == nil && s.row(ctx, c).Kind == session.KindExec { // its slot is lent to a check
		err = s.close(ctx, r, c)
	}
	if err == nil {
		_, err = s.Rooms.Send(ctx, string(r.Room), string(c.Chat), text)
	}
	return err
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
		reopen(r)
		return err
	})
	if err != nil {
		return err
	}
	return s.wake(r)
}
