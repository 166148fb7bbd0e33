package racing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/review"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// UsualLimit is how long a contestant may work on one prompt.
const UsualLimit = time.Hour

// shortestCheck keeps a very short race from failing every check and judge.
const shortestCheck = 15 * time.Second

// An Entrant is an agent or a model that has been found to exist.
type Entrant struct {
	Launch *agent.Launch
	Model  room.ModelName
}

// A Plan is a race to start.
type Plan struct {
	Name, Task        string
	With              []Entrant
	Workspace         workspace.Request
	Check             string // in place of the project's
	Limit, CheckLimit time.Duration
	Judge             room.ModelName
	AllowCommands     bool
	Size              terminal.Size
}

// Start starts all of the contestants or none. Its notes are for the user.
func (s Steps) Start(ctx context.Context, plan Plan) (_ race.ID, notes []string, _ error) {
	r, place, err := s.settle(ctx, &plan)
	if err != nil {
		return "", nil, err
	}
	leftOut := make(chan []string, 1)
	go func() { leftOut <- uncommitted(ctx, place.Workspace) }()
	release, err := s.Races.Create(ctx, &r)
	if err != nil {
		return "", nil, err
	}
	defer release()
	if notes, err = s.form(ctx, r, plan); err != nil {
		return "", nil, errors.Join(err, s.takeBack(context.WithoutCancel(ctx), r.ID, release))
	}
	if plan.AllowCommands && r.Room == "" {
		notes = append(notes, "--allow-commands is only for models, and this race has none. An agent asks as its own settings say.")
	}
	release()
	return r.ID, append(notes, <-leftOut...), s.wake(r)
}

func (s Steps) wake(r race.Record) error {
	if err := s.Races.Wake(r.ID); err != nil {
		return fault.Failed("RUNNER_FAILED", "the race %s is on record, but nothing could be started to run it: %w", r.Name, err).Next("Any race command tries again.")
	}
	return nil
}

// settle refuses what cannot be raced, and pins the base and the check. It changes nothing.
func (s Steps) settle(ctx context.Context, plan *Plan) (r race.Record, place workspace.Plan, err error) {
	if place, err = s.Sessions.Plan(ctx, plan.Workspace, len(plan.With)); err != nil {
		return r, place, err
	}
	if !place.Worktree {
		return r, place, fault.Invalid("NO_WORKTREE", "%s is in no Git repository with a commit, so the contestants could have no worktrees of their own", place.Project).
			Next("Run git init and make a first commit there, or name another --project.")
	}
	plan.Workspace = workspace.Request{Project: place.Project, From: string(place.Base.SHA), CanonicalRef: string(place.CanonicalRef)}
	r = race.Record{Name: plan.Name, Task: plan.Task, Started: time.Now(), Project: place.Workspace, Limit: cmp.Or(plan.Limit, UsualLimit), Judge: plan.Judge}
	if r.Into, err = target(ctx, place.Workspace); err != nil {
		return r, place, err
	}
	r.Check = race.Check{Command: plan.Check, Given: plan.Check != "", Limit: cmp.Or(plan.CheckLimit, min(s.Settings.Current().CheckTimeout.Duration(), max(r.Limit, shortestCheck)))}
	if saved := s.Sessions.CheckOf(session.Record{Workspace: place.Workspace}); !r.Check.Given {
		r.Project, r.Check.Command = saved.Workspace, saved.Command
	}
	for _, entrant := range plan.With {
		if entrant.Launch == nil {
			r.Enter(string(entrant.Model))
			r.Room = cmp.Or(r.Room, room.NewID())
		} else if r.Enter(entrant.Launch.Name); err == nil {
			err = s.CheckProgram(plan.start(entrant))
		}
	}
	return r, place, err
}

// target is the branch that a pick would move.
func target(ctx context.Context, w workspace.Workspace) (gitops.Branch, error) {
	w.Worktree = false
	into, _, err := review.Target(ctx, session.Record{Workspace: w})
	if code := fault.Code("CANONICAL_REF_MISSING"); fault.Is(err, code) || fault.Is(err, "CANONICAL_REF_UNRESOLVED") {
		return "", fault.Invalid(code, "the base %s leads to no local branch that the winner could land on", w.Base.Name).Next("Check a branch out, or name one with --canonical-ref.")
	}
	return into, err
}

func (plan Plan) start(entrant Entrant) engine.Start {
	return engine.Start{Prompt: plan.Task, Size: plan.Size, Request: session.Request{
		Task: agent.Task(plan.Task), Kind: session.KindTerminal, Launch: entrant.Launch, Workspace: plan.Workspace,
	}}
}

func uncommitted(ctx context.Context, w workspace.Workspace) []string {
	w.Worktree = false
	if git := w.Summarise(ctx); git.New+git.Changed > 0 {
		return []string{fmt.Sprintf("The contestants start from %s, without your %s.", w.Base.SHA.Short(), plain.Count(git.New+git.Changed, "uncommitted file"))}
	}
	return nil
}

// form makes the room and the sessions, and gives the prompt.
func (s Steps) form(ctx context.Context, r race.Record, plan Plan) (notes []string, _ error) {
	chats, err := s.makeRoom(ctx, r, plan)
	if err != nil {
		return nil, err
	}
	starts := make([]engine.Start, len(plan.With))
	for i, entrant := range plan.With {
		if starts[i] = plan.start(entrant); entrant.Launch == nil {
			owner, err := s.Rooms.OwnerOf(ctx, r.Room, chats[0].ID)
			if err != nil {
				return nil, err
			}
			starts[i], chats = engine.ChatStart(owner), chats[1:]
		}
		starts[i].Race, starts[i].Contestant = r.ID, string(r.Contestants[i].Name)
	}
	all, err := s.StartTogether(ctx, r.Project.Repository, starts, func(ids []session.ID) error {
		_, err := s.Races.Change(ctx, r.ID, func(r *race.Record) error {
			for i, id := range ids {
				r.Contestants[i].Session, r.Contestants[i].Chat, r.Contestants[i].Began = id, starts[i].Owner.Chat, time.Now()
			}
			return nil
		})
		return err
	})
	if err == nil && r.Room != "" {
		_, err = s.Rooms.Broadcast(ctx, string(r.Room), plan.Task)
	}
	if err == nil {
		_, err = s.Races.Change(ctx, r.ID, func(r *race.Record) error {
			r.Phase = race.Open
			for i := range r.Contestants {
				r.Contestants[i].Prompted = time.Now()
			}
			return nil
		})
	}
	for _, started := range all {
		notes = append(notes, slices.DeleteFunc(started.Notes, func(note string) bool { return slices.Contains(notes, note) })...)
	}
	return notes, err
}

// makeRoom gives a chat for each model, in their order.
func (s Steps) makeRoom(ctx context.Context, r race.Record, plan Plan) ([]room.ChatView, error) {
	made := room.Plan{
		ID: r.Room, Task: cmp.Or(agent.Task(plan.Task), r.Name), Work: room.ProjectChange{AllowCommands: &plan.AllowCommands},
		Base: room.Base{Project: plan.Workspace.Project, From: plan.Workspace.From, CanonicalRef: plan.Workspace.CanonicalRef},
	}
	for i, entrant := range plan.With {
		if name := []rune(r.Contestants[i].Name); entrant.Launch == nil {
			made.Models, made.ChatNames = append(made.Models, entrant.Model), append(made.ChatNames, string(name[max(len(name)-room.MaxName, 0):]))
		}
	}
	if r.Room == "" {
		return nil, nil
	}
	view, err := s.createRoom(ctx, made, r.Name)
	return view.Chats, err
}

// createRoom gives way to a room that has the name.
func (s Steps) createRoom(ctx context.Context, plan room.Plan, name string) (room.View, error) {
	plan.Name = name
	view, err := s.Rooms.Create(ctx, plan)
	if fault.Is(err, "NAME_TAKEN") || fault.Is(err, "NAME_INVALID") {
		plan.Name = name + " " + string(plan.ID[len(plan.ID)-6:])
		return s.Rooms.Create(ctx, plan)
	}
	return view, err
}

// takeBack undoes a start that failed or was killed. A worktree that has work by now stays, and cleanup lists it.
func (s Steps) takeBack(ctx context.Context, id race.ID, release func()) error {
	r, err := s.Races.Read(id)
	if err != nil {
		return err
	}
	if r.Room != "" {
		_, _ = s.Rooms.Stop(ctx, string(r.Room), "") // it may never have been made
		_ = s.Rooms.TakeBack(ctx, r.Room)
	}
	each(r.Contestants, func(_ int, c race.Contestant) {
		if c.Session != "" && s.close(ctx, r, c) == nil {
			_, _ = s.Cleanup.Apply(ctx, nil, c.Session)
		}
	})
	return s.Races.Delete(ctx, id, func(race.Record) error {
		release() // Windows removes no file that is open
		return nil
	})
}
