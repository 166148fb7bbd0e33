package ops

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/lease"
	"multichat/engine/resource"
	"multichat/engine/session"
)

// LeaseRequest asks that a session be kept for an executor that outlives its shell.
type LeaseRequest struct {
	Session   string   `json:"session,omitempty" help:"the <SESSION> (default: the one that this runs in)"`
	Owner     string   `json:"owner" help:"the executor's <NAME>"`
	Resources []string `json:"resources,omitempty" flag:"resource" help:"also hold <RESOURCE>; may be repeated"`
	TTL       *Seconds `json:"ttl,omitempty" help:"call it STALE after <DURATION> without a heartbeat (default: defaultLeaseTtlMinutes)"`
	Wait      *Seconds `json:"wait,omitempty" help:"give up after <DURATION> and exit 3; 0 does not wait (default: no limit)"`
}

// ttl keeps a TTL of 0 from passing for one that was not given.
func ttl(given *Seconds) (time.Duration, error) {
	switch {
	case given == nil:
		return 0, nil
	case *given == 0:
		return 0, fault.Invalid("TTL_INVALID", "a lease with a TTL of 0 would be STALE from the start").Next("Pass one such as --ttl 30m.")
	}
	return given.Duration(), nil
}

func (in LeaseRequest) request(ctx context.Context, e *engine.Engine, program []string, notes io.Writer) (resource.LeaseRequest, error) {
	id, sessionErr := e.Sessions.Identify(in.Session)
	wanted, resourceErr := LockRequest{in.Resources, in.Wait}.request(ctx, e, program, notes)
	length, ttlErr := ttl(in.TTL)
	return resource.LeaseRequest{
		Request: lease.Request{Session: id, Owner: in.Owner, Resources: wanted.Resources, TTL: length}, Deadline: wanted.Deadline, Waiting: wanted.Waiting,
	}, cmp.Or(sessionErr, resourceErr, ttlErr)
}

// NewLease waits for its resources, and says on standard error for whom.
var NewLease = Define(Spec{Effect: Adds}, func(ctx context.Context, e *engine.Engine, in LeaseRequest) (lease.Lease, error) {
	request, err := in.request(ctx, e, nil, os.Stderr)
	if err != nil {
		return lease.Lease{}, err
	}
	return e.Broker.Lease(ctx, request)
})

// RunLeased runs a program under a lease, so that it survives the session, and returns its exit code.
func (h *Home) RunLeased(ctx context.Context, in LeaseRequest, program []string, streams Streams) (int, error) {
	request, err := in.request(ctx, h.e, program, streams.Err)
	if err != nil {
		return 0, err
	}
	return h.e.Broker.RunLeased(request, onStreams(program, streams))
}

// ListLeases lists every lease, oldest first.
var ListLeases = Define(Spec{
	Name: "list_leases", Route: "GET /api/leases", List: "leases", Summary: "List the leases that protect sessions for outside executors.",
}, func(_ context.Context, e *engine.Engine, _ Nothing) ([]lease.Lease, error) { return e.Leases.List() })

// InLease names a lease by its ID, or the start of that.
type InLease struct {
	ID string `json:"id"`
}

// RenewRequest is a heartbeat.
type RenewRequest struct {
	InLease
	TTL *Seconds `json:"ttl,omitempty" help:"change the TTL to <DURATION>"`
}

// RenewLease keeps a lease ACTIVE.
var RenewLease = Define(Spec{Effect: Adds}, func(ctx context.Context, e *engine.Engine, in RenewRequest) (lease.Lease, error) {
	length, err := ttl(in.TTL)
	if err != nil {
		return lease.Lease{}, err
	}
	return e.Leases.Renew(ctx, in.ID, length)
})

// CloseLease ends a lease, whatever its state.
var CloseLease = Define(Spec{Effect: Destroys}, func(ctx context.Context, e *engine.Engine, in InLease) (lease.Lease, error) {
	closed, err := e.Leases.Find(in.ID)
	if err == nil {
		err = e.Leases.Close(ctx, string(closed.ID))
	}
	closed.State, closed.Reason = session.LeaseNone, ""
	return closed, err
})

// ValidateRequest is what a session is expected to be.
type ValidateRequest struct {
	Session      string `json:"session,omitempty" help:"the <SESSION> (default: the one that this runs in)"`
	Workspace    string `json:"expectWorkspace,omitempty" help:"fail unless the workspace is <DIR>"`
	BaseSHA      string `json:"expectBaseSha,omitempty" help:"fail unless the base is the commit <SHA>"`
	RequireLease bool   `json:"requireLease,omitempty" help:"fail unless the session has a lease"`
	StrictBase   bool   `json:"strictBase,omitempty" help:"fail if the base ref has moved on"`
}

// Validate changes nothing.
var Validate = Define(Spec{}, func(ctx context.Context, e *engine.Engine, in ValidateRequest) (lease.Report, error) {
	id, err := e.Sessions.Identify(in.Session)
	if err != nil {
		return lease.Report{}, err
	}
	return e.Leases.Validate(ctx, id, lease.Expectations{Workspace: in.Workspace, BaseSHA: in.BaseSHA, RequireLease: in.RequireLease, StrictBase: in.StrictBase})
})
