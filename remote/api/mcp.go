package api

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"multichat/engine/ops"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = "MultiChat has rooms, which are groups of model chats, and sessions, which are shells with a Git worktree each. " +
	"To ask several models once: list_models, ask. For more: create_room, broadcast, wait_room, compile_room. An error has a stable code and a hint at the next step."

// ServeStdio serves the tools to one client, until it leaves or ctx ends.
func ServeStdio(ctx context.Context, home *ops.Home, options Options, in io.ReadCloser, out io.WriteCloser) error {
	forgetToken()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go home.RunChores(ctx)
	err := toolServer(operations(home, options), options).Run(lasting(ctx), &mcp.IOTransport{Reader: in, Writer: out})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// mcpHandler keeps no MCP sessions, so a client carries on across a restart.
func mcpHandler(table []operation, options Options) http.Handler {
	server := toolServer(table, options)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true,
		// The SDK's check knows neither Origin nor publicUrl. The gate has made both.
		DisableLocalhostProtection: true,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(lasting(r.Context())))
	})
}

// The SDK passes a context's values on to a tool, but not its end. A tool that
// waited on for a client who has left would take output that nobody gets.
type lifeKey struct{}

func lasting(ctx context.Context) context.Context { return context.WithValue(ctx, lifeKey{}, ctx) }

func toolServer(table []operation, options Options) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "multichat", Title: "MultiChat", Version: options.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, op := range table {
		server.AddTool(&mcp.Tool{
			Name: op.name, Description: op.description, InputSchema: op.input, OutputSchema: op.output,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint:    op.effect == ops.Reads,
				DestructiveHint: new(op.effect == ops.Destroys || op.effect == ops.Executes),
				OpenWorldHint:   new(op.effect == ops.Prompts || op.effect == ops.Executes),
			},
		}, op.callTool)
	}
	return server
}

func (op operation) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if life, ok := ctx.Value(lifeKey{}).(context.Context); ok {
		defer context.AfterFunc(life, cancel)()
	}
	var value any
	arguments, err := op.object(request.Params.Arguments)
	if err == nil {
		value, err = op.run(ctx, arguments)
	}
	if err != nil { // as text alone: clients hold structured content to the output's schema
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: string(encode(refusal{problemOf(err)}, ""))}}}, nil
	}
	text := encode(value, "")
	return &mcp.CallToolResult{StructuredContent: json.RawMessage(text), Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil
}

// object reads an operation's arguments, of which there may be none.
func (op operation) object(text []byte) (map[string]any, error) {
	var arguments map[string]any
	if len(text) > 0 && decode(text, &arguments) != nil {
		return nil, op.misuse("the arguments must be a JSON object")
	}
	if arguments == nil {
		arguments = map[string]any{}
	}
	return arguments, nil
}
