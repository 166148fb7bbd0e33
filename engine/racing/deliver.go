package racing

import (
	"context"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// deliver gives a follow-up to a contestant, as it was before. A check is stopped first, or its files could not be told from new work.
func (s Steps) deliver(ctx context.Context, r race.Record, c race.Contestant, text string) error {
	if own := s.row(ctx, c).Check; c.End != "" && own != nil && own.State == session.CheckRunning {
		_, _ = s.Job(ctx, c.Session, host.JobRequest{Job: &own.Job, Stop: true, Wait: time.Minute}) // the runner stops it too
	}
	whole := brief(r, append(slices.Clone(c.FollowUps), text))
	if c.Chat != "" {
		return s.deliverToChat(ctx, r, c, text, whole)
	}
	return s.tell(ctx, r, c, text, whole)
}

// tell gives an agent a prompt, and brings it back for that if need be. One that has lost its conversation gets the whole of its work.
func (s Steps) tell(ctx context.Context, r race.Record, c race.Contestant, text, whole string) error {
	_, err := host.Ask[terminal.Receipt](ctx, s.Sessions, c.Session, host.Send, terminal.Message{Text: text}, 0)
	if isGone := fault.Is(err, "SESSION_FINISHED") && !host.MayHaveRun(err); !isGone && !fault.Is(err, "AGENT_EXITED") && s.row(ctx, c).Kind != session.KindExec {
		return err
	}
	record, err := s.Sessions.Read(c.Session)
	if err != nil {
		return err
	}
	if launch := record.Relaunch(); launch != nil && !launch.Remembers() && !terminal.HasQueued(s.Sessions.Folder(c.Session)) {
		text = whole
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
func (s Steps) deliverToChat(ctx context.Context, r race.Record, c race.Contestant, text, whole string) error {
	standing, err := s.Rooms.StandingOf(ctx, r.Room, c.Chat)
	if standing.Approval != nil {
		return fault.Busy("AGENT_ASKS", "%s is at a question: it asks to run %s", c.Name, plain.Clip(plain.Mask(standing.Approval.Command), 200)).
			Next("Answer it first: multichat send %s --key y, or --key n.", c.Session)
	}
	if err == nil && standing.State == room.Blocked {
		_, err = s.Rooms.Stop(ctx, string(r.Room), string(c.Chat))
	}
	if standing.State == room.Blocked || standing.State == room.Settled && standing.Stopped {
		text = whole
	}
	if err == nil && s.row(ctx, c).Kind == session.KindExec { // its slot is lent to a check
		err = s.close(ctx, r, c)
	}
	if err == nil {
		_, err = s.Rooms.Send(ctx, string(r.Room), string(c.Chat), text)
	}
	return err
}
