package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/workspace"
)

// roomSessions is room.Sessions: ordinary sessions, whose hosts are package chathost.
type roomSessions struct{ *Engine }

func (e roomSessions) Plan(ctx context.Context, base room.Base, count int) (room.Project, error) {
	plan, err := e.Sessions.Plan(ctx, workspace.Request{Project: base.Project, From: base.From, CanonicalRef: base.CanonicalRef}, count)
	if err == nil && !plan.Worktree {
		err = fault.Invalid("NO_WORKTREE", "%s is in no Git repository with a commit, so its chats could have no worktrees of their own", plan.Project).
			Next("Run git init and make a first commit there, or name another --project.")
	}
	return room.Project{Dir: plan.Project, BaseSHA: plan.Base.SHA, CanonicalRef: plan.CanonicalRef}, err
}

func startFor(owner room.Owner, from string) Start {
	return Start{Owner: owner, Request: session.Request{
		Task: owner.Task, Kind: session.KindRoom, Chat: session.RoomChat{Room: string(owner.Room), Chat: string(owner.Chat)},
		Workspace: workspace.Request{Project: owner.Project.Dir, From: from, CanonicalRef: string(owner.Project.CanonicalRef)},
	}}
}

// ChatStart is a chat's first session.
func ChatStart(owner room.Owner) Start { return startFor(owner, string(owner.Project.BaseSHA)) }

func (e roomSessions) Start(ctx context.Context, owner room.Owner) ([]string, error) {
	started, err := e.StartDetached(ctx, ChatStart(owner))
	return started.Notes, err
}

// OwnerOf is the chat whose session this still is, if any.
func (e *Engine) OwnerOf(ctx context.Context, record session.Record) (room.Owner, bool) {
	if record.Kind != session.KindRoom {
		return room.Owner{}, false
	}
	owner, err := e.Rooms.OwnerOf(ctx, room.ID(record.Chat.Room), room.ChatID(record.Chat.Chat))
	return owner, err == nil && owner.Session == record.ID
}

// ResumeForChat brings a chat's session back.
func (e *Engine) ResumeForChat(ctx context.Context, owner room.Owner) (Started, error) {
	start := startFor(owner, "")
	start.Task, start.Workspace, start.Resume = "", workspace.Request{}, owner.Session
	return e.StartDetached(ctx, start)
}

func (e roomSessions) Open(ctx context.Context, owner room.Owner, wanted bool) (open room.Workspace, err error) {
	var note string
	for tries := 0; tries < 3; tries++ { // it may end, be put away or be resumed by someone else, at any step
		time.Sleep(time.Duration(tries) * 250 * time.Millisecond)
		if presence, _ := e.Sessions.Presence(owner.Session); !presence.Owned {
			var id session.ID
			if id, note, err = e.bringBack(ctx, owner, wanted); fault.Is(err, "SESSION_LIVE") || fault.Is(err, "WORKSPACE_MISSING") && tries < 2 {
				continue
			} else if fault.Is(err, "WORKSPACE_MISSING") {
				return open, fault.From(err).Next("To give the chat a new one, run multichat discard %s, and retry.", owner.Session)
			} else if err != nil {
				return open, err
			}
			owner.Session = id
		} else if record, _ := e.Sessions.Read(owner.Session); record.Kind != session.KindRoom && record.Phase == session.Live {
			return open, fault.Busy("SESSION_LIVE", "the chat's worktree is in use by %s, which runs %s", record.Slot, record.Facts().Program).Next("Let that end, or close it. Then retry.")
		}
		open, err = host.Ask[room.Workspace](ctx, e.Sessions, owner.Session, host.Ready, nil, host.Unbounded)
		if open.Note = note; !fault.Is(err, "SESSION_FINISHED") {
			break
		}
		_ = e.Sessions.Await(ctx, owner.Session) // the next try finds out
	}
	return open, err
}

// bringBack resumes a session that still has its worktree. One that was landed or cleaned away is followed by one on the branch as it is now.
func (e roomSessions) bringBack(ctx context.Context, owner room.Owner, wanted bool) (_ session.ID, note string, _ error) {
	start := ChatStart(owner)
	if owner.Session != "" {
		_ = e.Sessions.Settle(ctx) // one that keeps its slot is refused by name
		record, err := e.Sessions.Read(owner.Session)
		switch {
		case err != nil && e.Sessions.Knows(owner.Session):
			return "", "", err
		case !wanted && !e.Sessions.IsCutOff(record) && record.Phase == session.Finished:
			return "", "", fault.Failed("SESSION_FINISHED", "the chat's session has ended in the middle of the turn: %s", record.End).Next("A retry resumes it, and goes on.")
		case record.HasWorktree():
			_, err := e.ResumeForChat(ctx, owner)
			return owner.Session, "", err
		}
		start = startFor(owner, cmp.Or(string(owner.Project.CanonicalRef), string(owner.Project.BaseSHA)))
		start.Notice = "Your earlier worktree was put away. This is a new one, which has your earlier changes only if the user merged them."
	}
	started, err := e.StartDetached(ctx, start)
	if owner.Session != "" {
		note = fmt.Sprintf("The chat's earlier session was put away, so it has a new one, %s, at %s.", started.Slot, started.BaseSHA.Short())
	}
	return started.ID, note, err
}

func (e roomSessions) Run(ctx context.Context, id session.ID, order room.Order) (room.Outcome, error) {
	outcome, err := host.Ask[room.Outcome](ctx, e.Sessions, id, host.Order, order, host.Unbounded)
	if fault.Is(err, "SESSION_FINISHED") {
		return room.Outcome{Unknown: true}, nil
	}
	// A command can still come upon a key, as in a profile or the list of processes.
	const shortest = 16 // a shorter one is a placeholder such as "lm-studio", which the project's files may hold
	for _, name := range e.Settings.Current().KeyVariables() {
		if key := strings.TrimSpace(os.Getenv(name)); len(key) >= shortest {
			outcome.Output = strings.ReplaceAll(outcome.Output, key, config.HiddenValue)
		}
	}
	return outcome, err
}

func (e roomSessions) Tell(ctx context.Context, id session.ID, words string) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second+e.Settings.Current().StopGrace.Duration())
	defer cancel()
	_, _ = host.Ask[struct{}](ctx, e.Sessions, id, host.Look, words, 0) // a live one looks by itself before long
}

func (e roomSessions) Close(ctx context.Context, id session.ID, undo bool) error {
	record, err := e.Sessions.Read(id)
	if err != nil || record.Kind != session.KindRoom { // it is gone, or the user has made it their own
		return nil
	}
	if _, err := e.Sessions.Close(ctx, id); err != nil && !fault.Is(err, "SESSION_FINISHED") {
		return err
	}
	err = e.Sessions.DismissIfCutOff(id)
	if undo {
		_, _ = e.Cleanup.Apply(ctx, nil, id) // else cleanup lists it
	}
	return err
}
