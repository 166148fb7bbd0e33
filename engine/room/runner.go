package room

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/locks"
)

// tend shows a room's stalled lanes to adopt, under the lock, and sweeps its queue.
func (s *Store) tend(ctx context.Context, id ID, adopt func(*held, *lane) error) error {
	var spent []*prompt
	err := s.eachRoom(ctx, []ID{id}, func(h *held) error {
		lanes, err := h.lanes()
		if err != nil {
			return err
		}
		spent = h.spent(lanes)
		for _, l := range lanes {
			if l.stalled() && !h.Archived {
				err = errors.Join(err, adopt(h, l))
			}
		}
		return err
	})
	return errors.Join(err, s.sweep(id, spent))
}

// wake starts a runner if the room has work that nobody is doing. A runner gives
// up a lane only under the room's lock, on finding nothing to do, so a prompt is
// either seen by it or finds the lane free.
func (s *Store) wake(ctx context.Context, id ID) error {
	// The work is queued by now, so the caller's leaving must not strand it.
	ctx = context.WithoutCancel(ctx)
	defer s.tellSessions(ctx, id)
	return s.startIfStalled(ctx, id, func(*Chat) bool { return s.Patient })
}

// HasKeys is whether this process has the variables that a chat's backend needs, which a runner would inherit.
func (s *Store) HasKeys(id ID, chat ChatID) bool {
	r, err := readRecord(s.dir(id))
	return err == nil && r.chat(chat) != nil && !s.lacksKeys(r.chat(chat))
}

// lacksKeys is false for nil, which is the chat of a room's compiles.
func (s *Store) lacksKeys(chat *Chat) bool {
	if chat == nil {
		return false
	}
	name, _ := chat.Model.Split()
	return slices.ContainsFunc(s.settings.Current().Backends, func(b config.Backend) bool {
		return b.Is(name) && slices.ContainsFunc(b.Variables(), func(variable string) bool { return os.Getenv(variable) == "" })
	})
}

// Wake starts the runner for work that a Patient store has queued.
func (s *Store) Wake(ctx context.Context, id ID) error {
	return s.startIfStalled(context.WithoutCancel(ctx), id, func(*Chat) bool { return false })
}

// startIfStalled leaves the fresh work of some chats to the runner that another process is starting.
func (s *Store) startIfStalled(ctx context.Context, id ID, leaves func(*Chat) bool) error {
	stalled := false
	err := s.tend(ctx, id, func(h *held, l *lane) error {
		stalled = stalled || !leaves(h.chat(l.id)) || min(time.Since(l.Time), time.Since(l.queue[len(l.queue)-1].Time)).Abs() > startGrace
		return nil
	})
	if !stalled {
		return err
	}
	s.revived.Store(id, time.Now())
	if err := s.start(id); err != nil {
		return fault.Failed(codeRunner, "the work is queued, but nothing could be started to run it: %w", err).
			Next("Do not send it again: any room command tries to start it.")
	}
	return nil
}

const codeRunner fault.Code = "RUNNER_FAILED"

// startGrace is how long a runner has to start before another is tried.
const startGrace = 2 * time.Second

// Revive restarts the queues whose runner has died. With none queued it costs
// one listing of an empty folder.
func (s *Store) Revive() {
	// A paused process that holds a room's lock must not hold up an unrelated command.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, id := range s.roomsWithWork() {
		s.revive(ctx, id)
	}
}

func (s *Store) revive(ctx context.Context, id ID) {
	if last, ok := s.revived.Load(id); !ok || time.Since(last.(time.Time)) > startGrace {
		// A runner without the key would fail the turn, if it came before the sender's.
		_ = s.startIfStalled(ctx, id, func(chat *Chat) bool { return s.Patient || s.lacksKeys(chat) }) // the work stays queued for the next try
	}
}

// A runner drives the lanes of one room.
type runner struct {
	store *Store
	room  ID
	sent  chan struct{} // a chat has queued a prompt for another
}

// Run drives every chat of a room that has work and no runner, and returns when
// none of them has any left.
func (s *Store) Run(ctx context.Context, id ID) (failed error) {
	r := &runner{store: s, room: id, sent: make(chan struct{}, 1)}
	ended := make(chan error)
	driving := 0
	adopt := func(h *held, l *lane) error {
		release, err := h.adopt(l)
		if err != nil {
			return err
		}
		if first := r.nextTurn(h, l); first == nil {
			release()
		} else {
			driving++
			go func() { ended <- r.drive(ctx, first, release) }()
		}
		return nil
	}
	for look := true; ; {
		// After a failure to write, taking the lane again would only spin.
		if look && failed == nil {
			failed = s.tend(ctx, id, adopt)
		}
		if driving == 0 {
			return failed
		}
		select {
		case <-r.sent:
			look = true
		case err := <-ended:
			driving--
			look, failed = driving == 0, errors.Join(failed, err)
		}
	}
}

// maxKills is for a turn with a journal, which loses at most one request to each.
const maxKills = 5

// adopt takes a lane. A try that is still in flight there was a dead runner's.
func (h *held) adopt(l *lane) (locks.Release, error) {
	release, free, err := locks.Try(h.store.laneLock(h.ID, l.id))
	if !free {
		return nil, cmp.Or(err, errors.New("another runner has taken the chat"))
	}
	if l.Front.Began.IsZero() {
		return release, nil
	}
	l.Front.Began, l.Front.Adopted = time.Time{}, true
	switch l.Front.Kills++; {
	case h.Project == nil && l.Front.Kills > 1:
		l.fail(fault.Failed("TURN_INTERRUPTED", "the process that ran this turn was ended twice before it had an answer").Next("Retry to run it again."))
	case l.Front.Kills >= maxKills:
		l.fail(fault.Failed("TURN_INTERRUPTED", "the process that ran this turn was ended %d times in one step", maxKills).Next("Retry to go on from there."))
	}
	if err := l.save(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// drive runs a lane's queue until it is empty or blocked.
func (r *runner) drive(ctx context.Context, next *turn, release locks.Release) error {
	defer release()
	for id := next.chat.ID; next != nil; {
		if err := next.run(ctx); err != nil {
			return err
		}
		next = nil
		err := r.store.eachRoom(ctx, []ID{r.room}, func(h *held) error {
			l, err := h.lane(id)
			if err != nil {
				return err
			}
			if next = r.nextTurn(h, l); next == nil {
				release()
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
