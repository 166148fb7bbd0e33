// Package racing takes the steps of a race, over ordinary sessions, checks, rooms and landings.
//
// A command only changes the record and wakes the race's runner, a detached process that does whatever the record
// says is due and then ends. So any process may die at any step: the next runner begins again from the record.
package racing

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/state"
)

// Steps are for the races of one home.
type Steps struct{ *engine.Engine }

// A sight is how the world stands around one race. It is taken after the record was read.
type sight struct {
	rows  []session.View
	chats []room.ChatView
}

// facts are one contestant's part of a sight.
type facts struct {
	row     session.View // zero unless it has a slot
	session session.Record
	unknown bool           // its record cannot be read
	chat    *room.ChatView // of a model, unless that has gone
	// lacksFolder is so whoever has removed it.
	lacksFolder bool
}

func (s Steps) see(ctx context.Context, r race.Record, rows []session.View) (seen sight, err error) {
	if seen.rows = rows; rows == nil {
		if seen.rows, err = s.Sessions.Views(ctx); err != nil {
			return seen, err
		}
	}
	if r.Room == "" {
		return seen, nil
	}
	view, err := s.Rooms.Show(ctx, string(r.Room), 0)
	if fault.Is(err, room.CodeNotFound) || view.Archived {
		return seen, nil
	}
	seen.chats = view.Chats
	return seen, err
}

func (s Steps) factsOf(c race.Contestant, seen sight) (f facts) {
	if i := slices.IndexFunc(seen.chats, func(chat room.ChatView) bool { return chat.ID == c.Chat }); i >= 0 {
		f.chat = &seen.chats[i]
	}
	if i := slices.IndexFunc(seen.rows, func(v session.View) bool { return v.ID == c.Session }); i >= 0 {
		f.row = seen.rows[i]
	}
	if f.row.PID == 0 {
		var err error
		f.session, err = s.Sessions.Read(c.Session)
		f.unknown = err != nil && s.Sessions.Knows(c.Session)
	}
	folder := cmp.Or(f.session.Workspace.Path, f.row.Workspace)
	f.lacksFolder = folder != "" && !state.Exists(folder)
	return f
}

// away is empty while the contestant is in the race. One that loses its folder at work is stopped first.
func (f facts) away(c race.Contestant) race.State {
	isRemoved := f.row.PID == 0 && !f.unknown && !f.session.HasWorktree()
	switch {
	case c.Away == race.Landed && !f.works(), isRemoved && f.session.End.Landed != "":
		return race.Landed
	case isRemoved, f.lacksFolder && c.End != "":
		return race.Gone
	}
	return ""
}

// works reports whether it is in a turn. A start is none, or a look at a resumed one would count.
func (f facts) works() bool {
	if f.chat != nil {
		return f.chat.State.Busy()
	}
	a := f.row.Agent
	return a != nil && f.row.Kind == session.KindTerminal && (a.State == agent.Working || a.State == agent.NeedsYou)
}

func (f facts) usage() *room.Usage {
	if f.chat == nil {
		return nil
	}
	used := f.chat.Usage
	if f.chat.Live != nil {
		for _, m := range f.chat.Live.Messages {
			used = used.Plus(m.Usage)
		}
	}
	if used == (room.Usage{}) {
		return nil
	}
	return &used
}

// mostUnsteady is how many checks in a row may find the files changed under them, before it is left at that.
const mostUnsteady = 2

// notice takes in what has happened to a contestant outside the race: a prompt, an edit, a merge or a discard.
func (s Steps) notice(ctx context.Context, r race.Record, c *race.Contestant, f facts) {
	now, away := time.Now(), f.away(*c)
	if c.Uncompared && c.End != "" && !f.works() {
		if c.Uncompared = false; away == "" && s.shareOnBranch(ctx, c.Session) == allOfIt {
			away = race.Landed
		}
	}
	if away != c.Away {
		r.SetAway(c, away, now)
	}
	switch tree := f.row.Git.Tree; {
	case c.Away != "" || c.End == "" || r.Phase != race.Open:
	case f.works() && (c.End == race.Done || c.Result != nil): // one that ran out of time is still being stopped
		c.Wake(now)
	case c.Result != nil && c.Unsteady < mostUnsteady && tree != "" && tree != c.Work.Tree && tree != c.Work.Row && len(f.row.Jobs) == 0:
		present, _, _ := s.measure(ctx, r, *c) // the check reports what is wrong
		if c.Work.Row = tree; present.Tree != c.Work.Tree {
			c.Recheck()
		}
	}
}

// update brings a record up to a sight.
func (s Steps) update(ctx context.Context, r race.Record, seen sight) (race.Record, error) {
	if r.Phase != race.Open && r.Phase != race.Halted || r.Unsent != nil {
		return r, nil
	}
	var noticed [][2]race.Contestant // as it was, and as it is
	for _, was := range r.Contestants {
		now := was
		if !r.Picking() || r.Pick.Contestant != was.Name {
			s.notice(ctx, r, &now, s.factsOf(was, seen))
		}
		if now.Round != was.Round || now.Work.Row != was.Work.Row || now.Uncompared != was.Uncompared {
			noticed = append(noticed, [2]race.Contestant{was, now})
		}
	}
	if noticed == nil {
		return r, nil
	}
	return s.Races.Change(ctx, r.ID, func(fresh *race.Record) error {
		for _, pair := range noticed {
			if c := fresh.Contestant(pair[0].Name); fresh.Phase == r.Phase && fresh.Picking() == r.Picking() && reflect.DeepEqual(*c, pair[0]) {
				*c = pair[1]
			}
		}
		return nil
	})
}

// look brings a race up to date, and sees that it has a runner if it needs one. rows may be nil.
func (s Steps) look(ctx context.Context, r race.Record, rows []session.View) (_ race.Record, seen sight, err error) {
	defer func() { s.Races.Tend(r) }()
	if r.Phase == race.Picked || r.Phase == race.Forming {
		return r, seen, nil
	}
	if seen, err = s.see(ctx, r, rows); err == nil {
		r, err = s.update(ctx, r, seen)
	}
	return r, seen, err
}

// Look is a race as it stands. It does not count as shown to the user.
func (s Steps) Look(ctx context.Context, id race.ID) (race.View, error) {
	r, err := s.Races.Read(id)
	if err != nil {
		return race.View{}, err
	}
	r, seen, err := s.look(ctx, r, nil)
	if err != nil {
		return race.View{}, err
	}
	view := r.View(time.Now(), func(c race.Contestant) race.Live {
		if r.Phase == race.Picked || r.Phase == race.Forming {
			return race.Live{}
		}
		f := s.factsOf(c, seen)
		if f.chat != nil && f.chat.State == room.Blocked { // that is about to be its result
			f.row.NeedsUser = false
		}
		return race.Live{Row: f.row, Usage: f.usage()}
	})
	if l, found := s.landingOf(r); found {
		view.Landing = &l
	}
	return view, nil
}

// landingOf is that of the pick which is under way.
func (s Steps) landingOf(r race.Record) (session.Landing, bool) {
	if !r.Picking() {
		return session.Landing{}, false
	}
	l, found := s.Landings.Latest(r.Contestant(r.Pick.Contestant).Session)
	return l, found && l.Since.After(r.Pick.Since)
}

// List is all races, newest first, and why any cannot be read.
func (s Steps) List(ctx context.Context) (all []race.Record, unreadable []error, err error) {
	defer s.Races.Revive() // also one that cannot be read, so that its mark goes
	if all, unreadable, err = s.Races.List(); err != nil || len(all) == 0 {
		return all, unreadable, err
	}
	rows, err := s.Sessions.Views(ctx)
	for i := 0; err == nil && i < len(all); i++ {
		// One with no session at work cannot have changed by itself, so old races cost nothing more.
		if !slices.ContainsFunc(rows, func(v session.View) bool { return v.Race == all[i].ID }) {
			s.Races.Tend(all[i])
		} else if fresh, _, err := s.look(ctx, all[i], rows); err == nil { // else it is listed as it was
			all[i] = fresh
		}
	}
	return all, unreadable, err
}

// named finds a contestant by its name, or by that of its session.
func (s Steps) named(r race.Record, name string) (race.Contestant, error) {
	if c := r.Named(name); c != nil {
		return *c, nil
	}
	id, _ := s.Sessions.Identify(name) // the race's own error says more
	if i := slices.IndexFunc(r.Contestants, func(c race.Contestant) bool { return c.Session == id }); i >= 0 && name != "" {
		return r.Contestants[i], nil
	}
	return race.Contestant{}, r.NoSuchContestant(name)
}

// refuseOver is for what can be done only to a race that has started, and is not being picked.
func refuseOver(r race.Record) error {
	switch {
	case r.Phase == race.Forming:
		return fault.Busy("RACE_RUNNING", "the race %s is still starting", r.Name).Next("Try again in a moment.")
	case r.Phase == race.Picked:
		return fault.Refused("RACE_OVER", "the race %s is over: %s has landed", r.Name, r.Pick.Contestant).Next("multichat trash list has the others, and multichat restore brings one back.")
	case r.Picking():
		return fault.Busy("RACE_LANDING", "%s is being landed for the race %s", r.Pick.Contestant, r.Name).
			Next("Wait for that with: %s\nOr stop it with: multichat land --stop %s", r.Command("wait"), r.Contestant(r.Pick.Contestant).Session)
	}
	return nil
}
