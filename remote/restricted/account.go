package restricted

import (
	"context"
	"errors"
	"time"

	"multichat/engine/config"
	"multichat/engine/state"
	"multichat/locks"
	"multichat/remote/commander"
)

// account is the restricted account as the switch uses it.
type account struct {
	r       *Remote
	rec     record
	refusal error
}

func (a account) Name() string   { return a.rec.Account }
func (a account) Refusal() error { return a.refusal }

func (a account) Start(_ context.Context, key string) (commander.Link, error) {
	c, err := a.rec.start(key, order{Job: jobGuard})
	if err != nil {
		return commander.Link{}, err
	}
	dismiss := func() {}
	return commander.Link{
		Orders: c.in, Reports: c.out,
		Close: func() {
			c.close()
			dismiss()
		},
		Attend: func() error {
			stop, err := a.r.startLender(c.close)
			if err == nil {
				dismiss = stop
			}
			return err
		},
	}, nil
}

// Sweep ends every process of the account, and takes no word of the guard's on which those are.
func (a account) Sweep(ctx context.Context, tree commander.Tree, grace time.Duration) error {
	if grace == 0 {
		endTree(tree.Key)
	}
	_ = a.r.sweep(ctx, a.rec, grace) // the lender starts one more, so only the last sweep counts
	err := a.r.stopLender(ctx)
	endTree(tree.Key)
	return errors.Join(err, a.r.sweep(ctx, a.rec, 0))
}

// sweep has the account end its own processes, as the user may not. A chat can
// kill the sweeper, so it is tried again and checked from outside.
func (r *Remote) sweep(ctx context.Context, rec record, grace time.Duration) error {
	if grace > 0 {
		r.endSessions(ctx, rec, grace)
	}
	release, err := r.take(ctx, "sweep") // two would kill each other
	if err != nil {
		return err
	}
	defer release()
	for range 4 {
		try, cancel := context.WithTimeout(ctx, grace+15*time.Second)
		_, err = rec.ask(try, order{Job: jobSweep, Grace: grace})
		cancel()
		if err = confirmSwept(rec.site, err); err == nil {
			break
		}
		grace = 0
	}
	return err
}

// endSessions gives the account's sessions time to end before a sweep. Two would
// stop each other, and an emergency stop must not wait, so it has a lock of its own.
func (r *Remote) endSessions(ctx context.Context, rec record, grace time.Duration) {
	release, err := r.take(ctx, "saving")
	if err != nil {
		return
	}
	defer release()
	saving := 2*r.e.Settings.Current().StopGrace.Duration() + grace
	ctx, cancel := context.WithTimeout(ctx, 2*grace+saving)
	defer cancel()
	_, _ = rec.ask(ctx, order{Job: jobSweep, Grace: grace, Saving: saving}) // the sweep ends what is left
}

// quiesce ends what runs of the account with no lender to attend it. It follows
// any job that ran Git in the clones, whose hooks may have started anything.
func (r *Remote) quiesce(ctx context.Context, rec record) error {
	if lending, err := locks.Held(r.lenderLock()); lending || err != nil {
		return err
	}
	return r.sweep(context.WithoutCancel(ctx), rec, 0)
}

func (a account) Allowed(config.Settings) ([]string, error) {
	return []string{a.rec.path("home", ".multichat", "workspaces")}, nil
}

func (a account) Sessions(context.Context, commander.Tree) ([]commander.Session, error) {
	var sessions []commander.Session
	for _, v := range a.r.published().Views {
		sessions = append(sessions, commander.Session{ID: v.ID, Slot: v.Slot, Project: v.ProjectName, Task: v.Task})
	}
	return sessions, nil
}

func (a account) LastSession(context.Context) time.Time {
	if len(a.r.published().Views) > 0 {
		return time.Now()
	}
	var last table
	_ = state.Read(a.r.path(tableFile), &last) // with none there never was one
	return last.Emptied
}
