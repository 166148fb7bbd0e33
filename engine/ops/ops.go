// Package ops is every operation that a user or a program can ask of a home. Each
// has one typed request, one typed result and one implementation, from which the
// command line, the dashboard, MCP and REST all work.
//
// An operation that can be carried as JSON is made by Define. One that needs the
// caller's own terminal or streams is a method of Home.
package ops

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"multichat/engine"
	"multichat/engine/room"
	"multichat/engine/session"
)

// Home is an open home, as the faces have it.
type Home struct {
	e         *engine.Engine
	announcer session.Announcer
}

// New puts an engine out of reach.
func New(e *engine.Engine) *Home { return &Home{e: e} }

// An Effect is what an operation does to the world.
type Effect int

// The effects.
const (
	Reads    Effect = iota
	Adds            // or makes a change that loses nothing
	Destroys        // overwrites, drops or removes
	Prompts         // sends text to a model
	Executes        // anything that a shell can do
)

// Spec is how the faces offer an operation.
type Spec struct {
	// Name is its MCP tool, and Route its place in REST, such as "POST /api/rooms/{room}/stop".
	// Each {name} is a field of the request. Without a Route it is not served.
	Name, Route string
	// Command, such as "job stop SESSION JOB", gives it a command and a form in the dashboard.
	// Each capital word is a field, and the other fields are flags. Without one, a face offers it in a way of its own.
	Command string
	// Summary begins with a sentence that can stand alone.
	Summary string
	Effect  Effect
	// Harmless serves it without --allow-commands, as one that only reads always is.
	Harmless bool
	// List is the field that holds a result which is a list, since MCP takes only objects.
	List string
}

// NeedsCommands reports whether it is served only with --allow-commands.
func (s Spec) NeedsCommands() bool { return s.Effect != Reads && !s.Harmless }

// Title is the first sentence of the summary, without its full stop.
func (s Spec) Title() string {
	title, _, _ := strings.Cut(s.Summary, ". ")
	return strings.TrimSuffix(title, ".")
}

// Operation is an Op for a face that offers all of them alike.
type Operation struct {
	Spec
	Request, Result reflect.Type
	// Call takes a pointer to a Request.
	Call func(context.Context, *Home, any) (any, error)
}

// Op is one operation.
type Op[Request, Result any] struct {
	*Operation
	run func(context.Context, *engine.Engine, Request) (Result, error)
}

// table is complete once the packages have loaded, and never changes after that.
var table []*Operation

// All lists the operations.
func All() []*Operation { return slices.Clone(table) }

// Define makes an operation, and enters it for every face. Call it only to set a package's variable.
func Define[Request, Result any](spec Spec, run func(context.Context, *engine.Engine, Request) (Result, error)) Op[Request, Result] {
	op := Op[Request, Result]{&Operation{Spec: spec, Request: reflect.TypeFor[Request](), Result: reflect.TypeFor[Result]()}, run}
	op.Call = func(ctx context.Context, h *Home, request any) (any, error) {
		return op.Run(ctx, h, *request.(*Request))
	}
	table = append(table, op.Operation)
	return op
}

// Run carries it out. The chores that are due start after a change.
func (op Op[Request, Result]) Run(ctx context.Context, h *Home, request Request) (Result, error) {
	if op.Effect != Reads {
		defer h.e.StartChores()
	}
	return op.run(ctx, h.e, request)
}

// Nothing is the request of an operation that takes none.
type Nothing struct{}

// Text is a result for people: its own String, or else its JSON.
func Text(result any) string {
	if own, ok := result.(fmt.Stringer); ok {
		return own.String()
	}
	text, _ := json.MarshalIndent(result, "", "  ") // every face sends it so
	return string(text)
}

// WithoutCommands marks the requests of a client that may not run commands. An
// operation that is Harmless for some requests refuses the others.
func WithoutCommands(ctx context.Context) context.Context { return room.WithoutCommands(ctx) }
