package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"multichat/engine/classify"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

const (
	// TeardownLimit bounds how long a project's teardown command keeps a slot.
	TeardownLimit = 2 * time.Minute
	// slowEnd is when an owner that is still ending gets a successor to stand by:
	// well inside the second after which Desktop Commander kills it.
	slowEnd = 300 * time.Millisecond
)

// Stopper stops the user's processes: it asks each once, and gives it the time
// that the settings allow.
func (s *Store) Stopper() proc.Stopper {
	return proc.Stopper{Grace: s.Settings.Current().StopGrace.Duration(), Ledger: proc.Ledger(s.Home.Path("stopping"))}
}

func (r Record) members() ([]proc.Process, error) {
	if len(r.Groups) == 0 {
		return nil, nil
	}
	return proc.Members(r.Groups)
}

// BeginEnd says why the session ends, before anything is stopped, so that a
// successor can go on if this process is killed. Only the first call counts.
func (o *Owner) BeginEnd(end End) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.end.Reason != "" {
		return
	}
	// A shutdown reaches a hosted program as well as this process, and the program may be the first to go.
	if end.Reason == Exited && o.record.Hosted() && (o.ctx.Err() != nil || proc.ShuttingDown()) && o.StopReason() == Signalled {
		end = End{Reason: Signalled}
	}
	end.Killed = o.end.Killed
	o.end = end
	o.publishEnd()
	record := o.record
	started := make(chan struct{})
	slow := time.AfterFunc(slowEnd, func() {
		defer close(started)
		o.live.conclude(Activity{Class: classify.Run, Command: ending})
		_ = o.store.startSuccessor(record) // else the next process to look starts one
	})
	o.stopSlow = sync.OnceFunc(func() {
		if !slow.Stop() {
			<-started // on Windows, an exit in mid-start leaves the new process paused for good
		}
	})
}

// conclude shows one last activity.
func (p *publisher) conclude(activity Activity) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now.Activity, p.now.Since = activity, time.Now()
	p.write()
	p.stopped = true
}

// endPath holds the End that an owner has begun. It goes with the scratch folder.
func (s *Store) endPath(id ID) string { return filepath.Join(s.scratchPath(id), "end.json") }

func (o *Owner) publishEnd() {
	_ = os.Mkdir(o.store.scratchPath(o.claim.id), 0o700)
	_ = state.Publish(o.store.endPath(o.claim.id), o.end) // without it, a successor says that the owner died
}

// Stop stops some of the session's processes, and names those that it had to
// kill. While the session ends, its record will name them too. A survivor stays
// a member of its group, and is met again by Finish. bystanders may be nil.
func (o *Owner) Stop(find, bystanders proc.Finder) (killed proc.Killed, ending bool) {
	isEnding := func() bool { return o.end.Reason != "" || o.ctx.Err() != nil }
	stopper := o.store.Stopper()
	stopper.Bystanders = bystanders
	o.mu.Lock()
	if isEnding() {
		stopper.Bystanders = o.record.members
	}
	o.mu.Unlock()
	killed, _ = stopper.Stop(find)

	o.mu.Lock()
	defer o.mu.Unlock()
	if ending = isEnding(); ending && len(killed) > 0 && o.gone.Err() == nil {
		o.end.Killed = o.end.Killed.With(killed)
		o.publishEnd()
	}
	return killed, ending
}

// Gone ends once Finish has stopped the session's processes.
func (o *Owner) Gone() context.Context { return o.gone }

// Finish runs the project's teardown command, stops the session's processes,
// records its end, and gives its slot and port back unless a lease protects
// them. The caller has stopped the running command. exitCode is as for EndBy.
func (o *Owner) Finish(reason Reason, exitCode int) error {
	o.BeginEnd(EndBy(reason, exitCode))
	o.cancel(nil)
	defer o.stopSlow()
	defer o.own()
	defer o.log.Close()
	defer o.live.stop()
	ctx := context.WithoutCancel(o.ctx)
	unlock, err := o.store.Lock(ctx, o.claim.id)
	if err != nil {
		return err
	}
	defer unlock()
	o.mu.Lock()
	record := o.record
	record.End, o.finishing = o.end, true
	o.mu.Unlock()
	record, err = o.store.finish(ctx, record)
	o.mu.Lock()
	o.record = record
	atEnd := o.atEnd
	o.mu.Unlock()
	o.watchers.Wait() // on Windows they keep the worktree open
	if err != nil {
		return err
	}
	o.markGone()
	for _, release := range atEnd {
		release()
	}
	o.live.stop()
	return o.store.release(record, o.claim, o.own)
}

// finish does all of a session's end but the release. It may be repeated.
func (s *Store) finish(ctx context.Context, record Record) (_ Record, err error) {
	if record.TeardownDue && s.Leases(record.ID) == LeaseNone {
		defer s.tearDown(ctx, &record)()
		if err := s.Save(record); err != nil {
			return record, errors.Join(err, s.stopAll(&record, s.Stopper()))
		}
	}
	changed := record.Phase != Finished || len(record.Groups) > 0
	if err := s.stopAll(&record, s.Stopper()); err != nil {
		return record, err
	}
	if record.Phase == Live && record.Owner != proc.Self() {
		s.Abandoned(record.ID)
	}
	if record.Phase == Creating {
		if err := record.Workspace.Undo(ctx, s.Home); err != nil {
			return record, fmt.Errorf("removing its half-made worktree: %w", err)
		}
		record.Workspace = workspace.Workspace{Project: record.Workspace.Project, Origin: record.Workspace.Origin}
	}
	if record.Phase != Finished {
		record.End.At = time.Now()
	}
	if record.Check != nil && record.Check.State == CheckRunning {
		record.Check = nil
	}
	killed := record.End.Killed
	if was := record.Borrowed; was != nil {
		record.Kind, record.Program, record.Started, record.End, record.Borrowed = was.Kind, was.Program, was.Started, was.End, nil
		if s.Leases(record.ID) == LeaseNone { // else the borrowed ones are kept, and its programs must be told those
			record.Slot, record.Port, record.Ports = was.Slot, was.Port, was.Ports
		}
	}
	if record.Phase, record.Groups = Finished, nil; changed {
		err = s.Save(record)
	}
	if _ = os.RemoveAll(s.scratchPath(record.ID)); err != nil {
		return record, err
	}
	if changed {
		s.LogKilled(record.ID, killed)
	}
	// Last, since the time in their names is only settled by the save.
	return record, errors.Join(s.noteCutOff(record), mark(s.historyPath(record)))
}

// LogKilled adds a report of kills, if there were any, to a session's log.
func (s *Store) LogKilled(id ID, killed proc.Killed) {
	if len(killed) == 0 {
		return
	}
	if log, err := OpenLog(s.LogPath(id)); err == nil {
		fmt.Fprintln(log, "multichat:", plain.Line(killed.Report()))
		_ = log.Close()
	}
}

// tearDown runs the teardown command, or waits for the one that a process
// started before it was killed.
func (s *Store) tearDown(ctx context.Context, record *Record) (release func()) {
	release = func() {}
	if record.TearingDown.Alive() {
		for end := time.Now().Add(TeardownLimit); record.TearingDown.Alive() && time.Now().Before(end); {
			time.Sleep(standbyCheck)
		}
	} else {
		release = s.Teardown(ctx, *record)
		if saved, err := s.Read(record.ID); err == nil && saved.TearingDown != record.TearingDown {
			record.Groups = saved.Groups // with the command's own
		}
	}
	record.TeardownDue, record.TearingDown = false, proc.Identity{}
	return release
}

// stopAll stops a session's processes, and notes in its end which were killed.
func (s *Store) stopAll(record *Record, stopper proc.Stopper) error {
	if len(record.Groups) == 0 {
		return nil
	}
	record.Owner.KillHalfMade()
	stopper.Bystanders = record.members
	err := record.stop(stopper, record.members)
	if err != nil || record.portsAreFree() {
		return err
	}
	err = record.stop(stopper, record.listeners)
	// One that was dying already has lost its mark, and closes its socket last.
	for pause := time.Millisecond; pause < 200*time.Millisecond && !record.portsAreFree(); pause *= 2 {
		time.Sleep(pause)
	}
	return err
}

func (r *Record) stop(stopper proc.Stopper, find proc.Finder) error {
	killed, err := stopper.Stop(find)
	if len(killed) > 0 {
		r.End.Killed = r.End.Killed.With(killed)
	}
	return err
}

// listeners finds a server that made itself a daemon, which is still the
// session's if it has one of its ports.
func (r Record) listeners() ([]proc.Process, error) {
	return proc.Marked(r.ID.Key()).Listeners(r.PortNumbers()...)
}

// stopProcesses is for a session that never began, in which only Git has run.
func stopProcesses(record Record) error { return proc.Stop(record.members, 400*time.Millisecond) }

// release gives a finished session's slot and port back, unless a lease needs them.
func (s *Store) release(record Record, c claim, own func()) error {
	if s.Leases(c.id) != LeaseNone {
		return nil
	}
	if record.TeardownDue { // its last lease has closed this instant
		own()
		return s.startSuccessor(record)
	}
	_ = record.Workspace.Unprotect(string(c.id)) // a lock that stays only keeps more
	own()                                        // Windows cannot delete an open file
	return s.vacate(c)
}
