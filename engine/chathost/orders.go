package chathost

import (
	"context"

	"multichat/engine/fault"
	"multichat/engine/room"
	"multichat/engine/session"
)

// An order is a command from its arrival on. outcome is set once done is closed.
type order struct {
	room.Order
	interrupt func()
	done      chan struct{}
	outcome   room.Outcome
}

func (o *order) prompt() room.Ticket {
	if o == nil {
		return 0
	}
	return o.Prompt
}

// ready waits for the setup, and for the end of a command that was stopped.
// A session that is ending is never ready, or its turn would go on before a close has stopped it.
func (s *server) ready(ctx context.Context, _ struct{}) (room.Workspace, error) {
	s.look()
	s.mu.Lock()
	again, running := s.setupDue, s.latest != nil && s.latest.Prompt > s.standing.Done
	s.setupDue = false
	s.mu.Unlock()
	if running && s.shell.Context().Err() == nil { // a runner has come back for its outcome
		return s.workspace, nil
	}
	if again {
		s.shell.SetUpAgain()
	}
	if err := s.until(ctx, s.shell.Idle()); err != nil {
		return room.Workspace{}, err
	}
	s.look()
	if record := s.Record(); record.SetupExit != 0 {
		s.mu.Lock()
		s.setupDue = true
		s.mu.Unlock()
		return room.Workspace{}, fault.Failed("SETUP_FAILED", "the project's %s in %s, so the model was not asked", record.SetupFailure(), record.Slot).
			Next("See why with multichat logs %s. Mend the cause or the setting: a retry runs the setup again.", record.Slot)
	}
	return s.workspace, nil
}

func (s *server) until(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-ctx.Done():
	case <-s.shell.Context().Done():
	}
	if s.shell.Context().Err() != nil {
		return session.HasFinished(s.workspace.Session)
	}
	return ctx.Err()
}

// order runs a command unless it has had it before. The command does not end with the connection, so it outlives a runner.
func (s *server) order(ctx context.Context, given room.Order) (room.Outcome, error) {
	if given.Host != s.workspace.Host {
		return room.Outcome{Unknown: true}, nil
	}
	s.look()
	s.mu.Lock()
	o, err := s.accept(given)
	s.mu.Unlock()
	if err == nil {
		err = s.until(ctx, o.done)
	}
	if err != nil {
		return room.Outcome{}, err
	}
	return o.outcome, nil
}

func (s *server) accept(given room.Order) (*order, error) {
	if o, known := s.orders[given.ID]; known && o == nil || given.Prompt <= s.standing.Done {
		return nil, fault.Failed("STOPPED", "the command's turn has gone on, or was stopped")
	} else if known {
		return o, nil
	}
	earlier := s.latest
	ctx, interrupt := context.WithCancel(s.shell.Context())
	o := &order{Order: given, interrupt: interrupt, done: make(chan struct{})}
	if s.orders[given.ID], s.latest = o, o; earlier != nil {
		s.orders[earlier.ID] = nil // the runner has journalled its outcome
	}
	go func() {
		defer close(o.done)
		defer interrupt()
		if earlier != nil {
			<-earlier.done
		}
		ran, err := s.shell.Run(ctx, given.Command, given.Limit)
		o.outcome = room.Outcome{Output: ran.Output, Notes: ran.Notes, ExitCode: ran.ExitCode, Seconds: ran.Seconds}
		if err != nil && s.shell.Context().Err() == nil {
			f := fault.From(err)
			o.outcome.Notes = append(o.outcome.Notes, "multichat: "+f.Error()+". "+f.Hint)
			s.shell.Say("multichat: " + f.Error())
		}
	}()
	return o, nil
}
