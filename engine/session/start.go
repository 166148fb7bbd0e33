package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"multichat/engine/agent"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/locks"
)

// Request is the session that a user asked for.
type Request struct {
	Task       string
	Kind       Kind
	Program    string
	Launch     *agent.Launch // of a terminal
	Chat       RoomChat      // of KindRoom
	Race       RaceID        `json:",omitempty"`
	Contestant string        `json:",omitempty"`
	Protocol   int
	Workspace  workspace.Request
	// Slot is the one that it gets if that is free, and Spare a checkout that was made for it.
	Slot  Slot                 `json:",omitempty"`
	Spare *workspace.SpareCopy `json:",omitempty"`
	// Resume continues this finished session in its own workspace instead.
	Resume ID
	// Admit, if set, may refuse the session once it has a slot and before
	// anything is made for it.
	Admit func(context.Context, ID) error `json:"-"`
	// Made, if set, may still refuse a new session once its workspace is there, and before anything runs in it.
	Made func(context.Context, ID) error `json:"-"`
	// Placed, if set, is told the slot before the workspace is made.
	Placed func(Slot) `json:"-"`
	// Progress, if set, hears of the slow steps in making the workspace.
	Progress workspace.Progress `json:"-"`
}

func (r Request) admit(ctx context.Context, c claim) error {
	if r.Placed != nil {
		r.Placed(c.slot)
	}
	if r.Admit == nil {
		return nil
	}
	return r.Admit(ctx, c.id)
}

// Start makes this process the owner of a session, which ends when ctx does.
// If it fails, nothing is left behind.
func (s *Store) Start(ctx context.Context, request Request) (*Owner, error) {
	if err := checkTaskLength(request.Task); err != nil {
		return nil, err
	}
	if _, err := s.Settings.Load(); err != nil {
		return nil, err
	}
	_ = s.Recover(ctx) // a slot that cannot be recovered stays taken, and status says why
	if request.Resume != "" {
		return s.resume(ctx, request)
	}
	plan, err := s.Plan(ctx, request.Workspace, 1)
	if err != nil {
		return nil, err
	}
	return s.create(ctx, request, plan)
}

// Plan checks a request against the repository, and that so many slots are free now. It changes nothing.
func (s *Store) Plan(ctx context.Context, request workspace.Request, slots int) (workspace.Plan, error) {
	if s.Sharing.Redirect != nil {
		if err := s.Sharing.Redirect(ctx, &request); err != nil {
			return workspace.Plan{}, err
		}
	}
	plan, err := workspace.NewPlan(ctx, request, s.parent)
	if err == nil && slots > 1 { // one is refused as it starts
		_ = s.Recover(ctx) // as in Start
		err = s.checkVacancies(slots)
	}
	return plan, err
}

func (s *Store) create(ctx context.Context, request Request, plan workspace.Plan) (*Owner, error) {
	id := ID(state.NewID(idPrefix))
	if err := os.MkdirAll(s.Folder(id), 0o700); err != nil {
		return nil, err
	}
	var own locks.Release
	var c claim
	listed := func() {}
	unlock, err := s.Lock(ctx, id)
	if err == nil {
		c, own, listed, err = s.allocate(ctx, claim{slot: request.Slot, id: id})
		defer listed()
		unlock()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.Folder(id)))
	}

	record := s.begin(Record{ID: id, Task: request.Task, Race: request.Race, Contestant: request.Contestant, Phase: Creating}, c, request)
	if err = plan.Place(s.Home.Workspaces, id.Key(), int(c.slot), request.Task); err == nil {
		record.Workspace = plan.Workspace
		var portsListed func()
		portsListed, err = s.reserveAtStart(ctx, &record, c, &own)
		defer portsListed()
	}
	if err == nil {
		err = s.Save(record) // the intent, before anything is made
	}
	if err == nil {
		s.publishStarting(record, "")
		plan.Progress = s.startingProgress(record, request.Progress)
		listed()
		err = request.admit(ctx, c)
	}
	if err == nil {
		err = plan.Create(ctx, workspace.Spares{Home: s.Home, Mode: s.Settings.Current().Spares, Own: request.Spare}, string(id), record.Groups[0].Mark)
	}
	if err == nil && request.Made != nil {
		err = request.Made(ctx, id)
	}
	var owner *Owner
	if err == nil {
		owner, err = s.own(ctx, record, c, own, append(plan.Notes, portNotes(nil, record.Ports)...), plan.LeftOut)
	}
	if err != nil {
		return nil, errors.Join(err, s.abandon(context.WithoutCancel(ctx), record, c, own))
	}
	return owner, nil
}

// begin fills in what each new owner of a session records.
func (s *Store) begin(record Record, c claim, request Request) Record {
	record.Slot, record.Port = c.slot, c.port
	record.Kind, record.Program, record.Protocol = request.Kind, request.Program, request.Protocol
	record.Launch, record.Chat = cmp.Or(request.Launch, record.Launch), cmp.Or(request.Chat, record.Chat)
	record.Started, record.End = time.Now(), End{}
	if request.Kind != KindExec {
		record.Device = ""
	}
	record.Owner, record.Groups = proc.Self(), []proc.Group{proc.NewGroup(record.ID.Key())}
	return record
}

// abandon takes back a start that failed, without a trace in the history.
func (s *Store) abandon(ctx context.Context, record Record, c claim, own locks.Release) error {
	defer own()
	err := stopProcesses(record)
	if err == nil {
		err = record.Workspace.Undo(ctx, s.Home)
	}
	if err != nil {
		return err // the claim stays, so recovery tries again
	}
	// From here on there is nothing to recover, and a full disk cannot stop it.
	err = errors.Join(state.Remove(s.Home.Path("worktrees", string(c.id))), state.Remove(s.recordPath(c.id)))
	own()
	return errors.Join(err, s.vacate(c), os.RemoveAll(s.Folder(c.id)))
}
