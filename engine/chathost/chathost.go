// Package chathost is the host of a session that a room's chat owns. It runs the
// commands that the room's runner orders, each once, and shows the chat as an agent:
// with its states, its questions, and prompts by way of send.
//
// The room's files are the truth. The host reads them when it is told to, and from
// time to time in case whoever changed them was killed before it could tell.
package chathost

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"time"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/shell"
)

type server struct {
	*host.Host
	shell     shell.ForModel
	rooms     *room.Store
	owner     room.Owner
	workspace room.Workspace

	mu       sync.Mutex
	standing room.Standing
	status   agent.Status
	seen     room.Ticket
	looked   chan struct{} // closed at the next look
	orders   map[room.OrderID]*order
	latest   *order
	setupDue bool // the setup's failure has been told, so the next wish for the workspace runs it again
}

// Serve makes the session the chat's, calls up, and answers until the session ends.
func Serve(h *host.Host, sh shell.Shell, rooms *room.Store, owner room.Owner, notice string, up func()) error {
	id := h.Record().ID
	rooms.Patient = true
	if err := rooms.Bind(h.Context(), owner, id); err != nil {
		return errors.Join(err, h.Finish(session.Failed, 0))
	}
	s := &server{
		Host: h, shell: shell.OpenForModel(h, sh, room.MaxOutput), rooms: rooms, owner: owner, looked: make(chan struct{}), orders: map[room.OrderID]*order{},
		workspace: room.Workspace{Session: id, Host: room.HostID(rand.Text()), Dir: h.Dir(), Shell: sh.Name},
	}
	if s.workspace.Notice = notice; h.Resumed() {
		s.workspace.Notice = "Your shell was restarted, in " + h.Dir() + ", as " + sh.Name + ". That changed no file, but its variables and jobs are gone."
	}
	standing, _ := rooms.StandingOf(h.Context(), owner.Room, owner.Chat) // the next look tries again
	s.seen = standing.Done
	s.look()
	h.Serve(map[host.Request]host.Handler{
		host.Ready: host.Answer(s.ready), host.Order: host.Answer(s.order), host.Look: host.Answer(s.told),
		host.Send: host.Answer(s.receive), host.Await: host.Answer(s.await), host.Seen: host.Answer(s.markSeen), host.Restart: host.Answer(s.restart),
	})
	up()
	s.keepLooking()
	if h.Context().Err() != nil && h.StopReason() == session.Closed {
		s.stopChat()
	}
	return s.shell.Finish()
}

func (s *server) keepLooking() {
	for setUp := s.shell.Idle(); ; {
		s.mu.Lock()
		pause, looked := 30*time.Second, s.looked
		if s.standing.State.Busy() {
			pause = time.Second
		}
		s.mu.Unlock()
		select {
		case <-s.shell.Context().Done():
			return
		case <-looked:
			continue
		case <-setUp:
			setUp = nil
		case <-time.After(pause):
		}
		s.look()
	}
}

// look publishes how the chat stands, and ends a command whose prompt has been dropped.
func (s *server) look() {
	s.mu.Lock()
	defer s.mu.Unlock()
	standing, err := s.rooms.StandingOf(s.shell.Context(), s.owner.Room, s.owner.Chat)
	switch {
	case fault.Is(err, room.CodeNotFound) || fault.Is(err, "CHAT_NOT_FOUND"):
		standing = room.Standing{Model: s.standing.Model, State: room.Settled, Done: max(s.standing.Done, s.latest.prompt()), Stopped: true}
	case err != nil:
		return
	case standing.AskedFor != "" && standing.AskedFor != s.workspace.Host:
		standing.Approval = nil // its shell has gone, so the runner is about to drop it
	}
	if s.standing = standing; s.latest != nil && s.latest.Prompt <= standing.Done {
		s.latest.interrupt()
	}
	if status := s.statusNow(); !status.Equal(s.status) {
		if status.QuestionID != "" && status.QuestionID != s.status.QuestionID {
			s.shell.Say(status.Question)
		}
		if status.Name != s.Record().Program {
			_ = s.SetModel(status.Name) // the status has it too
		}
		s.status = status
		s.SetAgent(status)
	}
	close(s.looked)
	s.looked = make(chan struct{})
}

// told answers once a command that was stopped has ended.
func (s *server) told(ctx context.Context, words string) (struct{}, error) {
	if words != "" {
		s.shell.Say("\n" + plain.Text(strings.TrimSpace(words)))
	}
	s.look()
	s.mu.Lock()
	latest, done := s.latest, s.standing.Done
	s.mu.Unlock()
	if latest != nil && latest.Prompt <= done {
		_ = s.until(ctx, latest.done) // the session's end stops it too
	}
	return struct{}{}, nil
}

// stopChat keeps a prompt from bringing back a session that the user has closed. What it drops goes to the log.
func (s *server) stopChat() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if _, err := s.rooms.OwnerOf(ctx, s.owner.Room, s.owner.Chat); fault.Is(err, "ROOM_ARCHIVED") {
		return // its prompts wait for a restore, as in any room
	}
	dropped, _ := s.rooms.Stop(ctx, string(s.owner.Room), string(s.owner.Chat)) // else its turn finds the session closed
	s.logDropped(dropped)
}
