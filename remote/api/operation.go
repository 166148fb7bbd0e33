// Package api is the MCP and REST faces. The table of package ops yields the
// tools, the routes and the OpenAPI document. It holds no rule and no state.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
)

// Options are what both faces are served with.
type Options struct {
	Version       string
	AllowCommands bool
}

// An operation is one tool and one route.
type operation struct {
	name, description string
	method, path      string // each {name} in the path is a field of the input
	effect            ops.Effect
	input, output     *jsonschema.Schema
	run               func(ctx context.Context, arguments map[string]any) (any, error)
}

// operations is those that are served. Their schemas are built here, and so only in a server.
func operations(home *ops.Home, options Options) (table []operation) {
	for _, op := range ops.All() {
		if op.Route != "" && (options.AllowCommands || !op.NeedsCommands()) {
			table = append(table, serve(home, op, options))
		}
	}
	return table
}

func serve(home *ops.Home, of *ops.Operation, options Options) operation {
	op := operation{name: of.Name, description: of.Summary, effect: of.Effect, input: inputSchema(of.Request), output: outputSchema(of.Result)}
	op.method, op.path, _ = strings.Cut(of.Route, " ")
	for _, field := range op.pathFields() {
		if schema := op.input.Properties[field]; schema.Type == "string" {
			schema.MinLength = new(1)
		}
	}
	list := cmp.Or(of.List, "result")
	wrapped := op.output.Type != "object"
	if wrapped {
		op.output = &jsonschema.Schema{Type: "object", Required: []string{list}, Properties: map[string]*jsonschema.Schema{list: op.output}}
	}
	echoes := hasPrompts(of.Result)
	if echoes {
		op.input.Properties[wholeField] = &jsonschema.Schema{Type: "boolean", Description: "Give long prompts whole, and not only their start."}
		op.input.PropertyOrder = append(op.input.PropertyOrder, wholeField)
	}
	rules := must(op.input.Resolve(nil))
	op.run = func(ctx context.Context, arguments map[string]any) (any, error) {
		if err := home.CheckSettings(); err != nil {
			return nil, err
		}
		// Models and scripts often say null for what they mean to leave out.
		maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil })
		conform(arguments, op.input)
		request := reflect.New(of.Request).Interface()
		var rounded any // the validator knows no json.Number
		err := json.Unmarshal(must(json.Marshal(arguments)), &rounded)
		if err == nil {
			err = rules.Validate(rounded)
		}
		if op.input.Properties[timeoutField] != nil {
			arguments[timeoutField] = timeout(arguments[timeoutField])
		}
		if err == nil {
			err = json.Unmarshal(must(json.Marshal(arguments)), request)
		}
		if err != nil {
			return nil, op.misuse(strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error()))
		}
		if !options.AllowCommands {
			ctx = ops.WithoutCommands(ctx)
		}
		result, err := of.Call(ops.AsViewer(ctx, race.Client), home, request)
		if echoes && err == nil && arguments[wholeField] != true {
			result = abridged(result, of != ops.GetRoom.Operation)
		}
		if wrapped {
			result = object{list: result}
		}
		return result, err
	}
	return op
}

func (op operation) misuse(cause string) error {
	return fault.Invalid("USAGE", "%s: %s", op.name, plain.Clip(cause[:min(len(cause), 1000)], 300)).
		Next("It takes: %s.", cmp.Or(strings.Join(op.input.PropertyOrder, ", "), "nothing"))
}

func (op operation) pathFields() (names []string) {
	for part := range strings.SplitSeq(op.path, "/") {
		if name, ok := strings.CutPrefix(part, "{"); ok {
			names = append(names, strings.TrimSuffix(name, "}"))
		}
	}
	return names
}

// hasBody is whether the fields that are not in the path come as JSON, and not as a query.
func (op operation) hasBody() bool { return op.method == "POST" || op.method == "PATCH" }

const (
	timeoutField = "timeoutSeconds"
	longestWait  = 10 * time.Minute
)

// timeout is never 0, which an operation takes to mean for ever.
func timeout(given any) float64 {
	if seconds, ok := given.(float64); ok {
		return max(seconds, 0.001)
	}
	return ops.UsualWait.Seconds()
}

// must is for what can fail only through a slip in this package, which any test shows.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
