package ops

import (
	"context"
	"strconv"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/session"
)

// PortRequest names a further port of a session.
type PortRequest struct {
	Session string          `json:"session,omitempty" help:"the <SESSION> (default: the one that this runs in)"`
	Name    config.PortName `json:"name" jsonschema:"What it is for, such as api, which gives the variable PORT_API."`
}

func (r PortRequest) sessionName() string { return r.Session }

// ReservedPort prints as its number alone, for $(multichat port api).
type ReservedPort struct {
	Session  session.ID      `json:"session"`
	Name     config.PortName `json:"name"`
	Port     int             `json:"port"`
	Variable string          `json:"variable"`
}

func (p ReservedPort) String() string { return strconv.Itoa(p.Port) }

// ReservePort is the same for the same name.
var ReservePort = Define(Spec{
	Name: "reserve_port", Route: "POST /api/sessions/{session}/ports", Command: "port NAME", Effect: Adds,
	Summary: "Reserve one more port for a session, and give its number. The same name gives the same port again. " +
		"Programs that the session starts later have it in PORT_NAME, but a shell that runs already does not.",
}, func(ctx context.Context, e *engine.Engine, in PortRequest) (ReservedPort, error) {
	if id, ok := e.Sessions.InTemporary(); ok && in.Session == "" {
		port, err := e.Sessions.AddTemporaryPort(ctx, id, in.Name)
		return ReservedPort{id, port.Name, port.Port, port.Name.Variable()}, err
	}
	return onSuited(isLive, reservePort)(ctx, e, in)
})

func reservePort(ctx context.Context, e *engine.Engine, id session.ID, in PortRequest) (ReservedPort, error) {
	port, askOwner, err := e.Sessions.AddPort(ctx, id, in.Name)
	if askOwner && err == nil {
		port, err = host.Ask[session.NamedPort](ctx, e.Sessions, id, host.Port, in.Name, 0)
	}
	if fault.Is(err, "NO_TERMINAL") { // an earlier release's answer to any request that it does not know
		record, _ := e.Sessions.Find(string(id))
		err = host.OtherVersion(record)
	}
	return ReservedPort{id, port.Name, port.Port, port.Name.Variable()}, err
}
