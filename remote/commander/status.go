package commander

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/locks"
)

// State is the light beside the switch. It is Offline only while the switch is
// Off, so that red never shows for access that may come back by itself.
type State string

const (
	Online     State = "ONLINE"
	Connecting State = "CONNECTING"
	Offline    State = "OFFLINE"
)

// Reason is why the switch is Off. It is empty if it has never been On.
type Reason string

const (
	SwitchedOff      Reason = "switched-off"
	DashboardClosed  Reason = "dashboard-closed"
	ShutDown         Reason = "shut-down"
	ScreenLocked     Reason = "screen-locked"
	Idle             Reason = "idle"
	SupervisorDied   Reason = "supervisor-died"
	StateRemoved     Reason = "state-removed"
	EmergencyStopped Reason = "emergency-stop"
)

// Status is remote access as it stands. Its text is raw: pass it through plain.
type Status struct {
	On       bool           `json:"on"`
	State    State          `json:"state"`
	Reason   Reason         `json:"reason"`
	Detail   string         `json:"detail"` // why it is Off, or not online, in words
	SignIn   *SignIn        `json:"signIn"`
	Since    time.Time      `json:"since,omitzero"` // when it was last switched
	Version  config.Version `json:"version"`
	Account  string         `json:"account"`
	PID      int            `json:"pid"` // the supervisor's
	Restarts int            `json:"restarts"`
	Ended    []Session      `json:"ended"` // by going Off
	Warnings []string       `json:"warnings"`
}

// As says whom Desktop Commander runs as.
func (s Status) As() string { return cmp.Or(s.Account, "you") }

// record is written by the holder of the supervisor's lock. On in it proves
// nothing: only the lock does.
type record struct {
	Status
	Supervisor proc.Identity `json:"supervisor,omitzero"`
	Stopping   bool          `json:"stopping,omitempty"`
	Tree       Tree          `json:"tree,omitzero"`       // while any of it may live
	Unrevoked  string        `json:"unrevoked,omitempty"` // what an emergency stop left to the user
}

func (r *record) turnOff(reason Reason, detail string) {
	r.Status = Status{State: Offline, Reason: reason, Detail: detail, Since: time.Now(), Version: r.Version, Account: r.Account, Ended: r.Ended}
	r.Supervisor, r.Stopping = proc.Identity{}, false
}

func (s *Switch) path(name string) string { return s.e.Home.Path("remote", name) }

func (s *Switch) lockPath() string { return s.path("on.lock") }
func (s *Switch) turnPath() string { return s.path("turn.lock") }

// take waits for one of the switch's locks.
func (s *Switch) take(ctx context.Context, path string) (locks.Release, error) {
	if err := os.MkdirAll(s.path(""), 0o700); err != nil {
		return nil, err
	}
	return locks.Take(ctx, path)
}

// takeTurn keeps one flip of the switch apart from the next.
func (s *Switch) takeTurn(ctx context.Context) (locks.Release, error) {
	return s.take(ctx, s.turnPath())
}

func (s *Switch) read() record {
	var r record
	if err := state.Read(s.path("status.json"), &r); errors.Is(err, fs.ErrNotExist) {
		return record{Status: Status{State: Offline}}
	} else if err != nil {
		return record{Status: Status{State: Offline, Warnings: []string{"Its record cannot be read: " + err.Error()}}}
	}
	return r
}

func (s *Switch) save(r record) error { return state.Publish(s.path("status.json"), r) }

// Status is cheap enough to call every second. The first look after a
// supervisor has died stops what it left, and records why the switch is Off.
func (s *Switch) Status(ctx context.Context) (Status, error) {
	r, err := s.look()
	if err == nil && !r.On && r.Supervisor.PID != 0 && !r.Supervisor.Alive() { // one that lives on has its own word to say
		if release, free, _ := locks.Try(s.turnPath()); free {
			defer release()
			r, err = s.settle(ctx, SupervisorDied, diedDetail)
		}
	}
	status := r.status()
	for _, other := range s.elsewhere() {
		status.Warnings = append(status.Warnings, "A chat can reach this machine: "+other.onThere()+".")
	}
	return status, err
}

// Await is Status once there is news for whoever switched it on: it is online,
// wants a sign-in, has had to restart or is Off again. It waits no longer than patience.
func (s *Switch) Await(ctx context.Context, patience time.Duration) (Status, error) {
	watching, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	changes := watchFiles(watching, s.path("status.json"))
	for {
		status, err := s.Status(ctx)
		if err != nil || status.State != Connecting || status.SignIn != nil || status.Restarts > 0 || watching.Err() != nil {
			return status, err
		}
		select {
		case <-changes:
		case <-time.After(time.Second): // a supervisor that dies writes nothing
		case <-watching.Done():
		}
	}
}

const diedDetail = "its supervisor was killed, or the machine went down"

// look is the record, with On taken from the lock. It changes nothing.
func (s *Switch) look() (record, error) {
	on, err := locks.Held(s.lockPath())
	r := s.read()
	if !on && r.On {
		on, err = locks.Held(s.lockPath()) // it may have gone On in between
	}
	switch {
	case on && !r.On && r.Reason == "":
		// With a reason, the supervisor has started nothing yet or has written its last.
		r.On, r.State, r.Since = true, Connecting, time.Now()
	case !on && r.On:
		supervisor := r.Supervisor
		r.turnOff(SupervisorDied, diedDetail)
		r.Supervisor = supervisor
	}
	return r, err
}

func (r record) status() Status {
	status := r.Status
	status.Ended = append([]Session{}, r.Ended...)
	status.Warnings = slices.DeleteFunc(append([]string{r.Unrevoked}, r.Warnings...), func(w string) bool { return w == "" })
	return status
}

// settle does for a dead supervisor what it would have done. The caller has the turn.
func (s *Switch) settle(ctx context.Context, reason Reason, detail string) (record, error) {
	r, err := s.look()
	if err != nil || r.On || r.Supervisor.PID == 0 && r.Tree.Key == "" {
		return r, err
	}
	account, err := s.account(r.Account)
	if err != nil {
		return r, err
	}
	r.turnOff(reason, detail)
	s.tidy(ctx, account, &r)
	return r, s.save(r)
}

// awaitSweep lets the end of an earlier run finish, which would kill a new guard of the account.
func (s *Switch) awaitSweep(ctx context.Context) error {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	_, _ = s.settle(ctx, SupervisorDied, diedDetail) // the status tells of what is left
	return nil
}

// tidy stops what is left of the tree, and purges the history if that is wanted.
func (s *Switch) tidy(ctx context.Context, account Account, r *record) {
	if r.Tree.Key != "" {
		if err := account.Sweep(ctx, r.Tree, stopGrace); err != nil {
			r.Warnings = append(r.Warnings, "Part of Desktop Commander may still run: "+err.Error())
		} else {
			r.Tree = Tree{}
		}
	}
	if s.e.Settings.Current().RemotePurgeHistory {
		if _, err := ask(ctx, account, order{Job: jobPurge}); err != nil {
			r.Warnings = append(r.Warnings, "The tool history was not purged: "+err.Error())
		}
	}
}
