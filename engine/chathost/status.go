package chathost

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"multichat/engine/agent"
	"multichat/engine/plain"
	"multichat/engine/room"
)

func (s *server) statusNow() agent.Status {
	now := s.standing
	status := agent.Status{Name: cmp.Or(string(now.Model), s.Record().Program), State: agent.Idle, Queued: []string{}, Since: time.Now()}
	switch {
	case now.Approval != nil:
		status.State, status.QuestionID = agent.NeedsYou, now.Approval.ID
	case now.State == room.Blocked:
		status.State, status.QuestionID = agent.NeedsYou, agent.QuestionAt(now.Changed)
	case s.latest == nil && !isClosed(s.shell.Idle()):
		status.State = agent.Starting
	case now.State.Busy():
		status.State = agent.Working
	case now.Done > s.seen && !now.Stopped:
		status.State, status.Unseen = agent.Done, true
	}
	if status.State == agent.NeedsYou {
		status.Question = plain.Text(question(now))
	}
	for _, prompt := range now.Queued {
		status.Queued = append(status.Queued, plain.Clip(prompt.Content, 200))
	}
	if wasSeen := s.status.State == agent.Done && status.State == agent.Idle; wasSeen || status.State == s.status.State && status.QuestionID == s.status.QuestionID {
		status.Since = s.status.Since
	}
	return status
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// question marks each line of a command, so that none can pass for the question's own.
func question(of room.Standing) string {
	if of.Approval == nil {
		return fmt.Sprintf("The turn failed. Try it again?\n%s\n%s\n1. Retry (y)\n2. Stop, and drop its prompts (n)", of.Error, of.Hint)
	}
	command := strings.TrimRight(strings.ReplaceAll(of.Approval.Command, "\r\n", "\n"), "\n")
	lines, yes := strings.Count(command, "\n")+1, "Yes"
	if lines > 1 {
		yes = fmt.Sprintf("Yes, all %d lines", lines)
	}
	return fmt.Sprintf("Run this command?\n$ %s\n1. %s (y)\n2. No, but it may go on (n)\n3. No, and end its turn (esc)", strings.ReplaceAll(command, "\n", "\n> "), yes)
}

func (s *server) markSeen(context.Context, struct{}) (struct{}, error) {
	s.look()
	s.mu.Lock()
	s.seen = s.standing.Done
	s.mu.Unlock()
	s.look()
	return struct{}{}, nil
}
