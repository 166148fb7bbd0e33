package llm

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
)

// State is how a backend is doing.
type State string

const (
	Ready    State = "READY"
	Starting State = "STARTING"
	Stopped  State = "STOPPED" // managed, and not needed yet
	Failed   State = "FAILED"
)

// Status is a backend as it is now.
type Status struct {
	Backend string             `json:"backend"`
	Kind    config.BackendKind `json:"kind"`
	URL     string             `json:"url"`
	State   State              `json:"state"`
	Managed bool               `json:"managed"`
	Ours    bool               `json:"ours"` // MultiChat started what is running
	PID     int                `json:"pid,omitempty"`
	Since   time.Time          `json:"since,omitzero"`
	Exit    *int               `json:"exit,omitempty"`
	Log     string             `json:"log,omitempty"`
	Models  []room.ModelName   `json:"models"`
	Problem *Problem           `json:"problem,omitempty"`
}

// Summary is what a list shows beside the state.
func (s Status) Summary() string {
	summary := plain.Count(len(s.Models), "model")
	switch {
	case s.State == Stopped:
		return "starts when it is needed"
	case s.State == Starting:
		summary = "not ready yet"
	case s.Problem != nil:
		summary = string(s.Problem.Code)
	}
	if s.Ours {
		return fmt.Sprintf("%s, PID %d, started %s ago", summary, s.PID, plain.Duration(time.Since(s.Since)))
	}
	if s.Managed && s.State != Failed {
		return summary + ", started outside MultiChat"
	}
	return summary
}

// Problem is why a backend cannot be used yet.
type Problem struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
}

// Err is the problem as a fault.
func (p *Problem) Err() error { return fault.Failed(p.Code, "%s", p.Message).Next("%s", p.Hint) }

// Statuses asks backends all at once. It starts none.
func (b *Backends) Statuses(ctx context.Context, backends []config.Backend) []Status {
	statuses := make([]Status, len(backends))
	var all sync.WaitGroup
	for i, backend := range backends {
		all.Go(func() { statuses[i] = b.StatusOf(ctx, backend) })
	}
	all.Wait()
	return statuses
}

// StatusOf checks one backend's health, key and models.
func (b *Backends) StatusOf(ctx context.Context, backend config.Backend) Status {
	s := b.service(backend.Name)
	r, err := s.look()
	status := Status{Backend: backend.Name, Kind: backend.Kind, URL: plain.Mask(backend.URL), State: Failed, Managed: backend.Managed(), Ours: r.alive, Models: []room.ModelName{}}
	if r.alive {
		status.PID, status.Since = r.Group.Leader.PID, r.Started
	}
	if !r.Started.IsZero() {
		status.Log = s.logFile()
	}
	health := err
	if err == nil {
		health = server{Backend: backend}.health(ctx)
		// Health is asked with no key, which some hosts refuse in ways of their own.
		if err = health; !fault.Is(err, noAnswer) && !fault.Is(err, notReady) {
			status.Models, err = b.ModelsOf(ctx, backend)
		}
		if err == nil && len(backend.Models) > 0 { // they came from the settings, which shows nothing
			key, _ := findKey(backend)
			err = server{backend, key}.checkKey(ctx)
		}
	}
	switch down := fault.Is(err, noAnswer); {
	case err == nil:
		status.State = Ready
		return status
	case health == nil: // the server is up, so the trouble is the key
	case r.alive && time.Since(r.Started) < backend.StartPatience():
		doing := strings.Join(append([]string{backend.Name + " is starting"}, s.tail(1)...), ": ")
		status.State, err = Starting, fault.Failed(notReady, "%s", doing).Next("Wait until it is ready.")
	case fault.Is(err, notReady):
		status.State = Starting
	case r.alive:
		err = fault.Failed("SERVICE_NOT_READY", "%s runs but is not ready: %w", backend.Name, err).Next("See its log, then stop it and start it again.")
	case down && backend.Managed() && r.failed():
		status.Exit, err = r.Exit, s.failure(r)
	case down && backend.Managed():
		status.State = Stopped
		return status
	}
	failure := fault.From(err)
	status.Problem = &Problem{failure.Code, failure.Error(), failure.Hint}
	return status
}
