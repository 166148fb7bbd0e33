package access

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/remote/api"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// The ways in which a client can connect, as they are typed.
const (
	withoutCommands = "stdio"
	withCommands    = "stdio with commands"
	overHTTP        = "http"
)

// ClientForm copies what multichat mcp config prints.
func ClientForm(c *pane.Context) tea.Cmd {
	name := &kit.Field{Label: "Client"}
	for _, client := range api.Clients() {
		name.Choices = append(name.Choices, kit.Choice{Name: client.Title, Value: client.Name})
	}
	way := &kit.Field{Label: "Connect", Help: "With commands, the client can run anything as you", Choices: []kit.Choice{
		{Name: "Rooms and status", Value: withoutCommands}, {Name: "With commands", Value: withCommands}, {Name: "HTTP", Value: overHTTP},
	}}
	name.Cycle(1)
	way.Cycle(1)
	f := &kit.Form{Window: c.Window, Title: "Set up an MCP client", Verb: "Copy", Fields: []*kit.Field{name, way}}
	f.Send = func() tea.Cmd {
		name, way := name.String(), way.String()
		return c.WorkThen("Writing the entry", func(context.Context) kit.Result {
			show, err := clientEntry(c, name, way)
			return func() tea.Cmd {
				if err != nil {
					return f.Done(err)
				}
				return tea.Batch(f.Done(nil), show())
			}
		})
	}
	return c.Ask(f)
}

func clientEntry(c *pane.Context, name, way string) (show kit.Result, err error) {
	client, err := api.FindClient(name)
	if err != nil {
		return nil, err
	}
	var entry string
	advice, command := "Add it to "+client.File, "multichat mcp config "+client.Name
	switch way {
	case withCommands:
		command += " --allow-commands"
		fallthrough
	case withoutCommands:
		entry, err = client.StdioEntry(c.Home, way == withCommands)
	case overHTTP:
		entry, err = client.HTTPEntry(api.UsualAddress)
		command += " --http"
		advice += ", and set " + config.TokenVariable + " to what multichat mcp token prints"
	default:
		err = fault.Invalid("USAGE", "%q is no way to connect", way).Next("Choose one with the arrow keys.")
	}
	return func() tea.Cmd { return c.CopyLong("the entry for "+client.Title, advice+". ", command, entry) }, err
}
