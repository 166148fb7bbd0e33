package room

import (
	"context"
	"slices"
	"time"

	"multichat/engine/fault"
)

// Progress is told, now and then, how many chats are still being waited for, and what holds any up. It may be nil.
type Progress func(busy int, holdups []Holdup)

// A Holdup is a chat at work that waits for something other than its model: the user's Approval, or else the time to retry.
type Holdup struct {
	Chat     Chat
	Approval *Approval
	Retrying string
}

// holdup looks for a retry only if asked, since that reads all of the answer so far.
func (h *held) holdup(l *lane, retries bool) (holdup Holdup, is bool) {
	chat := h.chat(l.id)
	if chat == nil {
		chat = &Chat{ID: l.id, Name: "The compile"}
	}
	if holdup = (Holdup{Chat: *chat, Approval: l.waiting()}); retries {
		holdup.Retrying = l.live().Retrying
	}
	return holdup, holdup.Approval != nil || holdup.Retrying != ""
}

// lateness is the error of a wait whose time has run out.
func lateness(timeout time.Duration, holdups []Holdup) error {
	for _, holdup := range holdups {
		if asked := holdup.Approval; asked != nil {
			return fault.Busy(CodeNotSettled, "after %s, %q still waits for the user to approve a command", timeout, holdup.Chat.Name).
				Next("Read it and answer in the dashboard's inbox, or see: multichat wait %s", holdup.Chat.Session)
		}
	}
	return fault.Busy(CodeNotSettled, "the room is still at work after %s", timeout).Next("Its work goes on. Wait again, or stop it.")
}

// await returns once no lane that matters is running or pending. It restarts a
// dead runner meanwhile. A timeout of 0 is none, and one that runs out gives
// CodeNotSettled.
func (s *Store) await(ctx context.Context, room string, timeout time.Duration, matters func(*lane) bool, progress Progress) (id ID, err error) {
	const (
		patience  = 30 * time.Second
		lookGrace = 5 * time.Second // so that even the shortest wait sees that a room has settled
		quick     = time.Second / 2 // a wait that is over by then has nothing to explain
	)
	if timeout < 0 {
		return "", fault.Invalid(codeRange, "the timeout is %s", timeout).Next("Use a time above 0, or none.")
	}
	waiting := ctx
	if timeout > 0 {
		late := lateness(timeout, nil)
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeoutCause(ctx, timeout, late)
		defer cancel()
		ctx, cancel = context.WithTimeoutCause(ctx, timeout+lookGrace, late)
		defer cancel()
	}
	began := time.Now()
	for driven := began; ; room = string(id) {
		var busy, stalled int
		var holdups []Holdup
		err := s.with(ctx, room, func(h *held) error {
			id = h.ID
			lanes, err := h.lanes()
			for _, l := range lanes {
				if l.state().Busy() && matters(l) && !h.Archived {
					busy++
					if l.stalled() {
						stalled++
					}
					if holdup, is := h.holdup(l, progress != nil && time.Since(began) > quick); is {
						holdups = append(holdups, holdup)
					}
				}
			}
			return err
		})
		if err != nil || busy == 0 {
			s.tellSessions(ctx, id) // a check or a landing that follows must find them at rest
			return id, err
		}
		if stalled < busy {
			driven = time.Now()
		}
		if stalled > 0 {
			s.revive(ctx, id)
		}
		if time.Since(driven) > patience {
			return id, fault.Failed(codeRunner, "the work is queued, but its runner does not keep going").
				Next("See %s, and check that the disk is not full.", s.RunnerLog())
		}
		if progress != nil {
			progress(busy, holdups)
		}
		if err := pause(waiting, began); fault.Is(err, CodeNotSettled) {
			return id, lateness(timeout, holdups)
		} else if err != nil {
			return id, err
		}
	}
}

// pause comes between the looks of a wait, which it lengthens by a fiftieth.
func pause(ctx context.Context, began time.Time) error {
	select {
	case <-time.After(min(max(time.Since(began)/50, 5*time.Millisecond), 250*time.Millisecond)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// RunnerLog is the file that runners report their own failures in.
func (s *Store) RunnerLog() string { return s.home.Path("rooms", "runner.log") }

// Wait returns the room once each chat is settled or blocked, with the turn of each chat's last
// prompt, if that has one. A timeout of 0 is none, and one that runs out gives CodeNotSettled.
func (s *Store) Wait(ctx context.Context, room string, timeout time.Duration, progress Progress) (view View, err error) {
	id, err := s.await(ctx, room, timeout, func(*lane) bool { return true }, progress)
	if err != nil {
		return View{}, err
	}
	var latest PromptID
	err = s.with(ctx, string(id), func(h *held) error {
		if view, err = h.view(); err != nil {
			return err
		}
		for i := range view.Chats {
			l, err := h.lane(view.Chats[i].ID)
			if err != nil {
				return err
			}
			last, turn, err := l.lastPrompt()
			if err != nil {
				return err
			}
			view.Chats[i].OldStands = !answered(turn) && l.standingTurn(last.Replaces) != nil
			if view.Chats[i].Messages = append(view.Chats[i].Messages, turn...); last.From == "" {
				latest = max(latest, last.PromptID)
			}
		}
		return nil
	})
	for i, chat := range view.Chats {
		view.Chats[i].Earlier = len(chat.Messages) > 0 && chat.Messages[0].PromptID < latest
	}
	return view, err
}

// Answers waits for a prompt and for all that chats send each other because of
// it. It returns the room with only the chats that took part, and their messages
// in those turns. One that has none, and is not blocked, was stopped. The timeout
// is as for Wait.
func (s *Store) Answers(ctx context.Context, receipt Receipt, timeout time.Duration, progress Progress) (view View, err error) {
	owes := func(l *lane) bool {
		return slices.ContainsFunc(l.queue, func(p *prompt) bool { return p.Origin == receipt.serial })
	}
	if _, err := s.await(ctx, string(receipt.Room), timeout, owes, progress); err != nil {
		return View{}, err
	}
	err = s.with(ctx, string(receipt.Room), func(h *held) error {
		if view, err = h.view(); err != nil {
			return err
		}
		all := view.Chats
		view.Chats = all[:0]
		var involved []*lane
		for _, chat := range all {
			l, err := h.lane(chat.ID)
			if err != nil {
				return err
			}
			if chat.Messages, err = l.transcript.following(receipt.serial); err != nil {
				return err
			}
			chat.OldStands = !answered(chat.Messages) && receipt.reached(chat.ID) && l.standingTurn(receipt.replaces) != nil
			if owes(l) || len(chat.Messages) > 0 || receipt.reached(chat.ID) {
				view.Chats, involved = append(view.Chats, chat), append(involved, l)
			}
		}
		view.State = stateOf(involved)
		return nil
	})
	return view, err
}

// following reads the turns that followed from a person's prompt.
func (t transcript) following(origin serial) ([]Message, error) {
	messages := []Message{}
	_, err := t.backwards(tail, func(e entry, _ int64) bool {
		if e.Origin == origin {
			messages = append(e.shown(false), messages...)
		}
		return e.Done >= origin
	})
	return messages, err
}
