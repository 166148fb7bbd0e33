package commander

import (
	"context"
	"errors"
	"strings"

	"multichat/engine/plain"
)

func (s *Switch) emergency(ctx context.Context, dryRun bool, note func(Step)) {
	if !dryRun {
		s.cutGraceShort(ctx)
		// Held throughout, so that nothing goes On with what is being revoked.
		if release, err := s.takeTurn(ctx); err == nil {
			defer release()
		}
	}
	before, _ := s.look() // the kill reports it
	accounts, err := s.accounts()
	note(s.kill(ctx, accounts, dryRun))
	if err != nil {
		note(Step{Name: StepRevoke, Outcome: Failed, Detail: err.Error()})
	}
	for _, account := range accounts {
		s.disown(ctx, account, before.State == Online && before.Account == account.Name(), dryRun, note)
	}
}

// cutGraceShort ends the wait of an Off that is under way, and has the turn.
// The kill that follows reports whatever fails here.
func (s *Switch) cutGraceShort(ctx context.Context) {
	if r := s.read(); r.Stopping || !r.On {
		_ = s.sweepNow(ctx, r)
	}
	_ = s.e.Sessions.KillOrphans()
}

// disown revokes an account's device, and removes its authorization and history.
// One that was online has a device, whatever a chat has done to its files.
func (s *Switch) disown(ctx context.Context, account Account, wasOnline, dryRun bool, note func(Step)) {
	got, err := ask(ctx, account, order{Job: jobRevoke, Version: s.e.Settings.Current().RemoteVersion, DryRun: dryRun})
	if err == nil && got.Device == "" && wasOnline {
		err = errors.New("it was online, but its authorization is gone, so the server cannot be asked")
	}
	step, device := newStep(StepRevoke, account.Name(), dryRun, err), "this machine's device"
	if got.Device != "" {
		device = "device " + plain.Clip(got.Device, 128)
	}
	switch r, _ := s.look(); {
	case err != nil:
		if got.Device != "" {
			step.Detail = device + ": " + step.Detail
		}
		if !dryRun && !r.On {
			r.Unrevoked = "The server never confirmed that " + device + " is revoked. " + RevokeByHand
			_ = s.save(r) // before its ID is gone
		}
	case got.Device == "":
		step.Outcome, step.Detail = Skipped, strings.TrimSpace("no authorization is saved, so the server was not asked. "+r.Unrevoked)
	case dryRun:
		step.Detail = device
	default:
		step.Detail = "the server confirmed that " + device + " is revoked"
	}
	note(step)
	revoked := step.Outcome == Done
	if step = removal(ctx, account, StepForget, order{Job: jobForget, DryRun: dryRun}); revoked && step.Outcome == Skipped {
		step.Outcome, step.Detail = Done, "the logout removed it"
	}
	note(step)
	note(removal(ctx, account, StepPurge, order{Job: jobPurge, DryRun: dryRun}))
}

func newStep(name StepName, account string, dryRun bool, err error) Step {
	step := Step{Name: name, Account: account, Outcome: Done}
	if err != nil {
		step.Outcome, step.Detail = Failed, err.Error()
	} else if dryRun {
		step.Outcome = Planned
	}
	return step
}

func removal(ctx context.Context, account Account, name StepName, o order) Step {
	got, err := ask(ctx, account, o)
	step := newStep(name, account.Name(), o.DryRun, err)
	if err == nil {
		if step.Detail = plain.Count(got.Count, "file"); got.Count == 0 {
			step.Outcome, step.Detail = Skipped, "there is none"
		}
	}
	return step
}

// kill gives the tree no time to finish anything.
func (s *Switch) kill(ctx context.Context, accounts []Account, dryRun bool) Step {
	r, err := s.look()
	ending, _ := s.Sessions(ctx)
	var targets []string
	if len(ending) > 0 {
		targets = append(targets, "its whole process tree, with "+Names(ending))
	} else if r.On || r.Tree.Key != "" {
		targets = append(targets, "its whole process tree")
	}
	if !dryRun {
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

func (s *Switch) killTree(ctx context.Context, r record, ending []Session) (err error) {
	if r.On {
		// The tree first: the supervisor's death would have the guard stop it gently.
		_ = s.sweepNow(ctx, r) // the second sweep reports
		err = s.killSupervisor(ctx, r)
		r = s.read() // it may have started another meanwhile
	}
	if err = errors.Join(err, s.sweepNow(ctx, r)); err == nil {
		r.Tree = Tree{}
	}
	r.Ended = ending
	r.turnOff(EmergencyStopped, "an emergency stop was made")
	_ = s.save(r) // the lock says Off whatever the record does
	return err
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
