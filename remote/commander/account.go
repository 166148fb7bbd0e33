package commander

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// Account says as whom Desktop Commander runs. All that is done in its home is
// done by a Guard of that account, and nothing that a guard reports is trusted
// further than the account is.
type Account interface {
	// Name is empty for the user's own account.
	Name() string
	// Refusal is why Desktop Commander may not be started as the account, if
	// there is a reason. Stopping and revoking work all the same.
	Refusal() error
	// Start starts a hidden process of the account that runs Guard.Serve on its
	// standard input and output. key marks the tree that it belongs to.
	Start(ctx context.Context, key string) (Link, error)
	// Sweep ends whatever is left of a tree, killing after grace.
	Sweep(ctx context.Context, tree Tree, grace time.Duration) error
	// Allowed is the folders that Desktop Commander's file tools may reach.
	Allowed(settings config.Settings) ([]string, error)
	// Sessions lists the live sessions that the end of a tree would end.
	Sessions(ctx context.Context, tree Tree) ([]Session, error)
	// LastSession is when there last was a session: now while one is live, and
	// zero if there never was one.
	LastSession(ctx context.Context) time.Time
}

// Link is a running guard. No other process may hold the writing end of Orders,
// since its closing is how the guard learns that its supervisor has died.
type Link struct {
	Orders  io.WriteCloser
	Reports io.Reader
	// Close kills the guard if it still runs, and waits for it.
	Close func()
	// Attend, if set, is called before the guard is told to run Desktop
	// Commander, and not for its other jobs.
	Attend func() error
}

// Session names a session that runs under Desktop Commander.
type Session struct {
	ID      session.ID   `json:"id"`
	Slot    session.Slot `json:"slot"`
	Project string       `json:"project"`
	Task    string       `json:"task"`
}

func (s Session) String() string {
	about := plain.Clip(s.Project, 40)
	if s.Task != "" {
		about += ": " + plain.Clip(s.Task, 40)
	}
	return s.Slot.String() + " (" + about + ")"
}

// Names lists sessions for a sentence.
func Names(sessions []Session) string {
	names := make([]string, len(sessions))
	for i, s := range sessions {
		names[i] = s.String()
	}
	return strings.Join(names, ", ")
}

// User is the user's own account.
func User(e *engine.Engine) Account { return user{e} }

type user struct{ e *engine.Engine }

func (user) Name() string   { return "" }
func (user) Refusal() error { return nil }

func (u user) Start(_ context.Context, key string) (Link, error) {
	cmd := proc.Again("remote", "guard")
	cmd.Dir, _ = os.UserHomeDir() // the guard says so if there is none
	cmd.Env = append(os.Environ(), u.e.Home.Env()...)
	orders, err := cmd.StdinPipe()
	reports, outErr := cmd.StdoutPipe()
	if err := errors.Join(err, outErr); err != nil {
		return Link{}, err
	}
	group := proc.Marked(key)
	if err := group.StartIsolated(cmd); err != nil {
		return Link{}, err
	}
	return Link{Orders: orders, Reports: reports, Close: func() { _, _ = cmd.Process.Kill(), cmd.Wait() }}, nil
}

// Sweep leaves the programs of sessions whose owners it has stopped to those sessions' ends.
func (u user) Sweep(ctx context.Context, tree Tree, grace time.Duration) error {
	defer tree.hold()()
	if grace > 0 {
		_ = tree.stop(u.e.Sessions.Stopper().Ledger) // what is left is killed, or named, below
		_ = u.e.Sessions.Settle(ctx)                 // status names a session that is stuck
	}
	return errors.Join(proc.Stop(tree.members, 0), tree.freeBrowser())
}

func (u user) Allowed(settings config.Settings) ([]string, error) {
	var folders []string
	for _, project := range settings.Projects {
		if project.IsRemote() {
			folders = append(folders, project.Folder())
		}
	}
	return slices.Concat(folders, settings.RemoteFolders(), []string{u.e.Home.Workspaces}), nil
}

func (u user) Sessions(ctx context.Context, tree Tree) ([]Session, error) {
	members, err := tree.members()
	views, viewErr := u.e.Sessions.Views(ctx)
	var sessions []Session
	for _, view := range views {
		if slices.ContainsFunc(members, func(p proc.Process) bool { return p.PID == view.PID }) {
			sessions = append(sessions, Session{view.ID, view.Slot, view.ProjectName, view.Task})
		}
	}
	return sessions, errors.Join(err, viewErr)
}

func (u user) LastSession(ctx context.Context) time.Time {
	if views, _ := u.e.Sessions.Views(ctx); len(views) > 0 {
		return time.Now()
	}
	if latest, _ := u.e.History(ctx, 1); len(latest) > 0 {
		return latest[0].Ended
	}
	return time.Time{}
}
