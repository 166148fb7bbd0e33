package ops

import (
	"context"
	"slices"
	"strings"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// ExportRequest is a whole room, in a format.
type ExportRequest struct {
	Room   string `json:"room"`
	Format string `json:"format,omitempty" help:"the <FORMAT>: markdown (the default) or json" jsonschema:"markdown (the default) or json."`
	By     string `json:"by,omitempty" help:"the <GROUPING>: chat (the default), or prompt for each prompt once with all of its answers" jsonschema:"chat (the default), or prompt for each prompt once with all of its answers."`
}

// Export has one of its two fields.
type Export struct {
	Markdown string         `json:"markdown,omitempty"`
	Room     *room.Document `json:"room,omitempty"`
}

// ExportRoom gives every message.
var ExportRoom = Define(Spec{
	Name: "export_room", Route: "GET /api/rooms/{room}/export", Summary: "Get a whole room, as Markdown or as JSON. For a long one, prefer read_messages.",
}, func(ctx context.Context, e *engine.Engine, in ExportRequest) (Export, error) {
	format, by := strings.ToLower(in.Format), strings.ToLower(in.By)
	if !slices.Contains([]string{"", "markdown", "md", "json"}, format) {
		return Export{}, fault.Invalid("USAGE", "there is no format %q", in.Format).Next("Use markdown or json.")
	}
	if !slices.Contains([]string{"", "chat", "prompt"}, by) {
		return Export{}, fault.Invalid("USAGE", "a room cannot be grouped by %q", in.By).Next("Use chat or prompt.")
	}
	view, err := e.Rooms.Show(ctx, in.Room, room.All)
	if err != nil {
		return Export{}, err
	}
	e.Rooms.Unfold(&view)
	doc := room.Document{View: view}
	if by == "prompt" {
		doc = view.ByPrompt()
	}
	if format == "json" {
		return Export{Room: &doc}, nil
	}
	return Export{Markdown: doc.Markdown()}, nil
})
