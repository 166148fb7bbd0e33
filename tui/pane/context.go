// Package pane is what the dashboard's panes are given, and how they all name a session.
package pane

import (
	"context"
	"os"
	"reflect"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
)

// Context is what every pane is given: the window, the operations, and the latest status.
type Context struct {
	*kit.Window
	Home    *ops.Home
	Streams ops.Streams // the terminal
	Folder  string      // where the dashboard was started
	Status  kit.Feed[Snapshot]
	covered bool
}

// An Asker is a page that shows sessions' questions. The inbox opens at the first of them that waits, so that an answer meant for it reaches no other.
type Asker interface{ Asking() []session.ID }

// Snapshot is one look at the status.
type Snapshot struct {
	ops.Status
	settings    config.Settings
	SettingsErr error
	ages        []string // as they read then: time alone changes the screen too
}

// NewContext has no status yet. Its work ends with ctx.
func NewContext(ctx context.Context, home *ops.Home, streams ops.Streams) *Context {
	c := &Context{Window: &kit.Window{Ctx: ctx}, Home: home, Streams: streams}
	c.Status.Value.settings = home.Settings()
	c.Status.Value.Capacity = c.Settings().MaxSlots
	c.Folder, _ = os.Getwd() // if it is gone, the user names a project
	c.Status.Lasts = Snapshot.lasts
	return c
}

func (c *Context) Settings() config.Settings { return c.Status.Value.settings }
func (c *Context) Sessions() []session.View  { return c.Status.Value.Sessions }

// Inbox is the sessions that want the user, oldest first.
func (c *Context) Inbox() []session.View { return ops.Inbox(c.Sessions()) }

func (c *Context) Session(id session.ID) (session.View, bool) {
	i := slices.IndexFunc(c.Sessions(), func(v session.View) bool { return v.ID == id })
	if i < 0 {
		return session.View{}, false
	}
	return c.Sessions()[i], true
}

// Landings are those under way, in order, and then those that ended lately.
func (c *Context) Landings() []session.Landing { return c.Status.Value.Landings }

// Landing is a session's latest, whether or not it has a slot.
func (c *Context) Landing(id session.ID) (session.Landing, bool) {
	if v, live := c.Session(id); live && v.Landing != nil { // a failure stays there for longer
		return *v.Landing, true
	}
	i := slices.IndexFunc(c.Landings(), func(l session.Landing) bool { return l.Session == id })
	if i < 0 {
		return session.Landing{}, false
	}
	return c.Landings()[i], true
}

// OnChange makes a feed gather afresh whenever the status, the locks, the leases or the settings may have changed.
func OnChange[T any](c *Context, f *kit.Feed[T]) { f.Follow(c.Window, "status", c.Home.Watch) }

// Pace is the pause of a feed that polls, and slowPace that of one that is told of changes.
func (c *Context) Pace() time.Duration { return c.Settings().Refresh.Duration() }

func (c *Context) SlowPace() time.Duration {
	return max(c.Pace(), c.Settings().MaintenanceRefresh.Duration())
}

// PollStatus keeps the status current.
func (c *Context) PollStatus() tea.Cmd {
	// Pages and dialogs show ages of their own, which every refresh keeps going.
	covered, pause := len(c.Pages)+len(c.Dialogs) > 0, c.SlowPace()
	if covered {
		pause = c.Pace()
	}
	if covered != c.covered {
		c.covered = covered
		c.Status.Expire()
	}
	c.Status.Same = func(before, now Snapshot) bool { return !covered && reflect.DeepEqual(before, now) }
	OnChange(c, &c.Status)
	return c.Status.Poll(c.Window, pause, func(ctx context.Context) (Snapshot, error) {
		status, err := ops.GetStatus.Run(ctx, c.Home, ops.StatusRequest{})
		wrong := c.Home.CheckSettings()
		var ages []string
		for _, v := range status.Sessions {
			ages = append(ages, plain.Duration(kit.Since(v.CalledAt())), plain.Duration(kit.Since(v.Started)))
		}
		for _, l := range status.Landings {
			if !l.Over() {
				ages = append(ages, plain.Duration(kit.Since(l.Since)))
			}
		}
		return Snapshot{status.Status, c.Home.Settings(), wrong, ages}, err
	})
}

// lasts is how long it takes time alone to change a row: by its age, or by making it IDLE.
func (s Snapshot) lasts() time.Duration {
	next := time.Hour
	for _, v := range s.Sessions {
		age := kit.Since(v.CalledAt())
		if next = min(next, time.Minute-age%time.Minute); min(age, kit.Since(v.Started)) < time.Minute {
			next = 0
		}
		if v.State == session.Free && v.Agent == nil {
			next = min(next, s.settings.IdleAfter.Duration()-age)
		}
	}
	if len(s.Landings) > 0 && !s.Landings[0].Over() {
		next = 0
	}
	return max(next, s.settings.Refresh.Duration())
}

// WorkspaceActions open a shell or the editor in a session's workspace.
func (c *Context) WorkspaceActions(id session.ID, canRun, hasFiles bool) []kit.Action {
	return []kit.Action{
		kit.Bind("s", "shell", "Open a shell there, beside what it runs", func() tea.Cmd {
			return c.HandOver(func() (string, error) {
				_, err := c.Home.Exec(c.Ctx, ops.ExecRequest{InSession: ops.In(id)}, c.Streams)
				return "", err
			})
		}).When(canRun),
		kit.Bind("e", "editor", "Open its workspace in your editor", func() tea.Cmd {
			return c.HandOver(func() (string, error) { return "", c.Home.Edit(c.Ctx, ops.In(id), c.Streams) })
		}).When(hasFiles),
	}
}
