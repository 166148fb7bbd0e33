package room

import (
	"slices"

	"multichat/locks"
)

// State is where a chat or a room stands.
type State string

const (
	Running State = "RUNNING"
	Blocked State = "BLOCKED"
	Pending State = "PENDING"
	Settled State = "SETTLED"
)

// Busy is whether work goes on without the user.
func (s State) Busy() bool { return s == Running || s == Pending }

// A lane is a queue with its transcript: a chat's, or that of the room's compiles.
type lane struct {
	mark
	id         ChatID
	transcript transcript
	queue      []*prompt // with the one in flight
	driven     bool      // a runner holds its lock; known only with a queue
}

// compiler is the lane of compiles, which so get what turns have: they outlive
// whoever asked, stream, and can be stopped.
const compiler ChatID = "compile"

func (s *Store) laneLock(room ID, chat ChatID) string {
	return s.home.Path("locks", string(room)+"."+string(chat)+".lock")
}

func (h *held) lane(id ChatID) (l *lane, err error) {
	l = &lane{id: id, transcript: transcriptIn(h.dir, id)}
	if l.mark, err = h.store.markOf(l.transcript); err != nil {
		return nil, err
	}
	for _, p := range h.prompts {
		if p.Serial > l.Done && (p.Serial <= l.Cleared[0] || p.Serial > l.Cleared[1]) && slices.Contains(p.Targets, id) {
			l.queue = append(l.queue, p)
		}
	}
	if l.queue = withoutReplaced(l.queue); len(l.queue) == 0 {
		return l, nil
	}
	if l.Front.Prompt != l.queue[0].Serial {
		l.Front = front{Prompt: l.queue[0].Serial}
	}
	// Probes and takes all happen under the room's lock, so they never meet.
	l.driven, err = locks.Held(h.store.laneLock(h.ID, id))
	return l, err
}

// lanes are the chats' in order, and then the compiler's.
func (h *held) lanes() ([]*lane, error) {
	lanes := make([]*lane, 0, len(h.Chats)+1)
	for _, chat := range append(slices.Clone(h.Chats), Chat{ID: compiler}) {
		l, err := h.lane(chat.ID)
		if err != nil {
			return nil, err
		}
		lanes = append(lanes, l)
	}
	return lanes, nil
}

func (l *lane) state() State {
	switch {
	case len(l.queue) == 0:
		return Settled
	case l.driven && !l.Front.Began.IsZero():
		return Running
	case l.Front.Error != "":
		return Blocked
	}
	return Pending
}

// stalled is whether the lane has work and nobody to do it.
func (l *lane) stalled() bool { return l.state() == Pending && !l.driven }

func (l *lane) save() error { return l.transcript.add(entry{mark: l.mark}) }

func stateOf(lanes []*lane) State {
	for _, state := range []State{Running, Blocked, Pending} {
		if slices.ContainsFunc(lanes, func(l *lane) bool { return l.state() == state }) {
			return state
		}
	}
	return Settled
}

func (h *held) state() (State, error) {
	if len(h.prompts) == 0 {
		return Settled, nil
	}
	lanes, err := h.lanes()
	return stateOf(lanes), err
}
