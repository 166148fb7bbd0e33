package room

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/gitops"
)

// Project is what the chats of a room work on, each in a session of its own.
type Project struct {
	Dir           string     `json:"dir"`
	BaseSHA       gitops.SHA `json:"baseSha"`
	CanonicalRef  gitops.Ref `json:"canonicalRef"`
	AllowCommands bool       `json:"allowCommands"` // no command waits for approval
	Limits        Budget     `json:"turnLimits"`
	// Task is that of each chat's session, if not the room's name and the chat's.
	Task string `json:"task,omitempty"`
}

// ProjectChange is an edit of one. A nil field stays as it is.
type ProjectChange struct {
	AllowCommands *bool
	Steps, Tokens *int
	Seconds       *float64
}

func (r *record) changeProject(change ProjectChange) error {
	allows := change.AllowCommands != nil && *change.AllowCommands
	if r.Project == nil && (allows || change.Steps != nil || change.Tokens != nil || change.Seconds != nil) {
		return fault.Invalid("NO_PROJECT", "commands and a turn's limits are only for a room with a project").Next("Make the room with --project DIR.")
	} else if r.Project == nil {
		return nil
	}
	assign(&r.Project.AllowCommands, change.AllowCommands)
	assign(&r.Project.Limits.Steps, change.Steps)
	assign(&r.Project.Limits.Tokens, change.Tokens)
	assign(&r.Project.Limits.Seconds, change.Seconds)
	return r.Project.Limits.check()
}

// planProject gives a new room its project, if it is to have one.
func (s *Store) planProject(ctx context.Context, r *record, plan Plan, chats int) error {
	if plan.Project == "" && plan.Base != (Base{}) {
		return fault.Invalid("NO_PROJECT", "a base is only for a room with a project").Next("Add --project DIR.")
	} else if plan.Project == "" {
		return r.changeProject(plan.Work)
	}
	if err := NeedCommands(ctx, "making a room with a project"); err != nil {
		return err
	}
	project, err := s.Sessions.Plan(ctx, plan.Base, chats)
	r.Project, project.Limits, project.Task = &project, usualBudget(), plan.Task
	return cmp.Or(err, r.changeProject(plan.Work))
}

// startSessions gives each chat of a new room its session, or else takes the room back. The notes are the first one's, which hold for all.
func (s *Store) startSessions(ctx context.Context, r *record) (notes []string, err error) {
	if r.Project == nil {
		return nil, nil
	}
	for i := 0; err == nil && i < len(r.Chats); i++ { // in turn, so that the slots are in the chats' order
		var own []string
		if own, err = s.Sessions.Start(ctx, r.owner(&r.Chats[i])); i == 0 {
			notes = own
		}
	}
	if err == nil {
		return notes, nil
	}
	return nil, errors.Join(err, s.TakeBack(context.WithoutCancel(ctx), r.ID))
}

// TakeBack removes a room that nobody has been told of, and those of its sessions that have no work.
func (s *Store) TakeBack(ctx context.Context, id ID) error {
	var chats []Chat
	err := s.with(ctx, string(id), func(h *held) error {
		chats = h.Chats
		return os.RemoveAll(h.dir)
	})
	return errors.Join(err, s.closeSessions(ctx, true, chats...))
}

// closeSessions frees the slots of chats that can no longer work. Their worktrees are kept as any session's is.
func (s *Store) closeSessions(ctx context.Context, undo bool, chats ...Chat) error {
	errs := make([]error, len(chats))
	var all sync.WaitGroup
	for i, chat := range chats {
		if chat.Session != "" {
			all.Go(func() { errs[i] = s.Sessions.Close(ctx, chat.Session, undo) })
		}
	}
	all.Wait()
	return errors.Join(errs...)
}

// OwnerOf is a chat that may have its session brought back.
func (s *Store) OwnerOf(ctx context.Context, room ID, chat ChatID) (owner Owner, err error) {
	err = s.withChat(ctx, string(room), string(chat), func(h *held, c *Chat) error {
		if h.Project == nil {
			return notFound(string(room))
		}
		owner = h.owner(c)
		return h.unarchived()
	})
	return owner, err
}

// Bind gives a chat a session, unless it has got another since owner was read.
func (s *Store) Bind(ctx context.Context, owner Owner, id session.ID) error {
	return s.withChat(ctx, string(owner.Room), string(owner.Chat), func(h *held, c *Chat) error {
		if c.Session != owner.Session {
			return fault.Busy("SESSION_LIVE", "%q already has the session %s", c.Name, c.Session).Next("Try again.")
		}
		c.Session = id
		return h.save()
	})
}
