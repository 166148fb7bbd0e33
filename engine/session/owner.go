package session

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/locks"
)

// Owner is a live session, as the process that runs it holds it. Its methods
// may be called from any goroutine.
type Owner struct {
	store *Store
	claim claim
	own   locks.Release
	notes []string
	fresh bool
	env   []string
	log   *Log

	missing environ.Missing

	ctx      context.Context
	cancel   context.CancelCauseFunc
	gone     context.Context
	markGone context.CancelFunc
	watchers sync.WaitGroup
	live     *publisher
	changed  chan struct{}

	partlyWatched atomic.Bool // file events do not cover the workspace

	addingPort sync.Mutex // taken before mu

	mu        sync.Mutex
	record    Record
	atEnd     []func()
	end       End    // once it has begun
	stopSlow  func() // set with end
	finishing bool   // the record is Finish's from here on
}

// own makes a session live.
func (s *Store) own(ctx context.Context, record Record, c claim, own locks.Release, notes []string, leftOut string) (*Owner, error) {
	isFresh := record.Phase == Creating
	record.Phase = Live
	record.TeardownDue = s.Project(record).Teardown != "" && record.Borrowed == nil
	env, missing, err := s.environment(record)
	if err != nil {
		return nil, err
	}
	log, err := OpenLog(s.LogPath(record.ID))
	if err != nil {
		return nil, err
	}
	if err := s.Save(record); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	notes = append(notes, s.explain(ctx, record, isFresh, missing, leftOut)...)
	o := &Owner{store: s, claim: c, own: own, notes: notes, fresh: isFresh, env: env, missing: missing, log: log, record: record, changed: make(chan struct{}, 1)}
	o.live = s.newPublisher(record, record.Workspace.FirstSummary(isFresh))
	o.ctx, o.cancel = context.WithCancelCause(ctx)
	o.gone, o.markGone = context.WithCancel(context.Background())
	o.watchers.Go(o.expireWhenIdle)
	if record.Workspace.Repository != "" {
		o.watchers.Go(func() { o.summarise(isFresh && record.Workspace.Worktree) })
	}
	return o, nil
}

// Leased reports whether a lease keeps the session's slot beyond its end.
func (o *Owner) Leased() bool { return o.store.Leases(o.claim.id) != LeaseNone }

// Record is the session's record as it stands.
func (o *Owner) Record() Record {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.record
}

// Notes are sentences about the start that the user should read.
func (o *Owner) Notes() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.notes
}

// AddNote adds one.
func (o *Owner) AddNote(note string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.notes = append(o.notes, note)
}

// Dir is where the session's shell or program starts.
func (o *Owner) Dir() string { return o.Record().Workspace.Dir() }

// Folder is the session's private folder, for job logs and the like. Its
// subfolder "scratch" is removed when the session ends.
func (o *Owner) Folder() string { return o.store.Folder(o.claim.id) }

// Scratch is that subfolder, which may not exist yet.
func (o *Owner) Scratch() string { return o.store.scratchPath(o.claim.id) }

func (s *Store) scratchPath(id ID) string { return filepath.Join(s.Folder(id), "scratch") }

// Log is the session's capped log.
func (o *Owner) Log() *Log { return o.log }

// Env is the whole environment for the session's processes. It lacks the key of a backend that was added
// since the start too, unless the project gives that.
func (o *Owner) Env() []string {
	keys := slices.DeleteFunc(o.Settings().KeyVariables(), func(name string) bool { return environ.IsAdded(o.env, name) })
	return withPorts(environ.Without(slices.Clone(o.env), keys...), o.Record().Ports)
}

// GiveDevice points the session's tools at a device that is held for it. Call
// it before the session is given any work.
func (o *Owner) GiveDevice(serial string) {
	o.mu.Lock()
	o.record.Device = serial // saved with its first group
	o.mu.Unlock()
	o.env = environ.With(o.env, "ANDROID_SERIAL", serial)
	o.AddNote("Device: " + serial + " is held for this session, and ANDROID_SERIAL names it.")
}

// ChangeEnv changes that environment. Call it before the session is given any work.
func (o *Owner) ChangeEnv(change func([]string) []string) { o.env = change(o.env) }

// Context ends when the session must: it was signalled, closed or has expired.
func (o *Owner) Context() context.Context { return o.ctx }

// StopReason is why Context ended.
func (o *Owner) StopReason() Reason {
	switch {
	case errors.Is(context.Cause(o.ctx), errExpired):
		return Expired
	case state.Exists(o.store.closingPath(o.claim.id)):
		return Closed
	}
	return Signalled
}

// NewGroup is an empty group with the session's mark. Start its leader, and
// Track it before giving it any work.
func (o *Owner) NewGroup() proc.Group { return proc.NewGroup(o.claim.id.Key()) }

// Track records a group, so that it is stopped however the session ends.
func (o *Owner) Track(group proc.Group) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.finishing {
		return HasFinished(o.claim.id)
	}
	// A group that was recorded before it had a leader is replaced.
	isEarlier := func(g proc.Group) bool {
		return g.Mark == group.Mark && g.Leader.PID == 0 && g.Mark != proc.Marked(o.claim.id.Key()).Mark
	}
	o.record.Groups = append(slices.DeleteFunc(slices.Clone(o.record.Groups), isEarlier), group)
	return o.store.Save(o.record)
}

// SetUpEnded records the exit code of the project's setup command, for every face to show.
func (o *Owner) SetUpEnded(exitCode int) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.record.SetupExit == exitCode {
		return nil
	}
	o.record.SetupExit = exitCode
	o.live.mu.Lock()
	o.live.now.Record.SetupExit = exitCode
	o.live.write()
	o.live.mu.Unlock()
	return o.store.Save(o.record)
}

// Forget drops a group that has no member left. The next save takes it out of the record.
func (o *Owner) Forget(group proc.Group) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.record.Groups = slices.DeleteFunc(slices.Clone(o.record.Groups), func(g proc.Group) bool { return g.Leader == group.Leader && g.Mark == group.Mark })
}

// AtEnd has Finish call release once the session's processes are gone.
func (o *Owner) AtEnd(release func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.atEnd = append(o.atEnd, release)
}

// HasFinished refuses what only a live session can do.
func HasFinished(id ID) error {
	return fault.Invalid("SESSION_FINISHED", "%s has already finished", id).Next("multichat history says how, multichat logs %s has its output, and multichat resume %[1]s brings it back.", id)
}

// Settings are the home's, as they stand.
func (o *Owner) Settings() config.Settings { return o.store.Settings.Current() }

// Project is the user's setup and teardown for the session.
func (o *Owner) Project() config.Project { return o.store.Project(o.Record()) }

// Resumed reports whether the workspace was there before this owner.
func (o *Owner) Resumed() bool { return !o.fresh }
