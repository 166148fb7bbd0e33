package commander

import (
	"context"
	"errors"
	"strings"
)

// earlyKill is what was there before the emergency stop had the turn, for its report.
type earlyKill struct {
	tree     bool
	sessions []Session
}

// cutGraceShort kills whatever is being given time to save. The kill that
// follows reports what fails here.
func (s *Switch) cutGraceShort(ctx context.Context) (hadTree bool) {
	r, _ := s.look()
	if r.Stopping || !r.On {
		_ = s.sweepNow(ctx, r)
	}
	_ = s.e.Sessions.KillOrphans()
	return r.On || r.Tree.Key != ""
}

// killAhead does not wait for an Off, which keeps the turn while the sessions
// save. Without the turn it must not write the record.
func (s *Switch) killAhead(ctx context.Context) []Session {
	ending, _ := s.Sessions(ctx)
	s.dismiss(ending)
	if r, _ := s.look(); r.On && r.Supervisor.Alive() {
		_, _ = s.killProcesses(ctx, r)
	}
	s.cutGraceShort(ctx)
	return ending
}

// kill gives the tree no time to finish anything.
func (s *Switch) kill(ctx context.Context, accounts []Account, dryRun bool, early earlyKill) Step {
	r, err := s.look()
	ending, _ := s.Sessions(ctx)
	if len(ending) == 0 {
		ending = early.sessions
	}
	var targets []string
	if len(ending) > 0 {
		targets = append(targets, "its whole process tree, with "+Names(ending))
	} else if r.On || r.Tree.Key != "" || early.tree {
		targets = append(targets, "its whole process tree")
	}
	if !dryRun {
		s.dismiss(ending)
		err = errors.Join(err, s.killTree(ctx, r, ending), s.e.Sessions.KillOrphans())
	}
	// All that runs as a dedicated account is the chat's, even while the switch is Off.
	for _, account := range accounts {
		if account.Name() == "" {
			continue
		}
		if targets = append(targets, "every process of "+account.Name()); !dryRun {
			err = errors.Join(err, account.Sweep(ctx, Tree{}, 0))
		}
	}
	step := newStep(StepKill, r.Account, dryRun, err)
	if err == nil {
		if step.Detail = strings.Join(targets, "; "); len(targets) == 0 {
			step.Outcome, step.Detail = Skipped, "the switch is Off"
		}
	}
	return step
}

func (s *Switch) killTree(ctx context.Context, r record, ending []Session) error {
	r, err := s.killProcesses(ctx, r)
	if err == nil {
		r.Tree = Tree{}
	}
	r.Ended = ending
	r.turnOff(EmergencyStopped, "an emergency stop was made")
	_ = s.save(r) // the lock says Off whatever the record does
	return err
}

// killProcesses returns the record as the supervisor has left it.
func (s *Switch) killProcesses(ctx context.Context, r record) (_ record, err error) {
	if r.On {
		// The tree first: the supervisor's death would have the guard stop it gently.
		_ = s.sweepNow(ctx, r) // the second sweep reports
		err = s.killSupervisor(ctx, r)
		r = s.read() // it may have started another meanwhile
	}
	return r, errors.Join(err, s.sweepNow(ctx, r))
}

func (s *Switch) sweepNow(ctx context.Context, r record) error {
	if r.Tree.Key == "" {
		return nil
	}
	account, err := s.account(r.Account)
	if err != nil {
		return err
	}
	return account.Sweep(ctx, r.Tree, 0)
}
