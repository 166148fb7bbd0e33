package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/remote"
	"multichat/remote/api"
)

type serving struct {
	URL           string `json:"url"`
	TokenFile     string `json:"tokenFile"`
	AllowCommands bool   `json:"allowCommands"`
}

const allowCommandsHelp = "let clients run any command as you, and merge, discard or restore sessions"

func (a *app) serveCommand() *cobra.Command {
	options := api.Options{Version: version()}
	var address string
	var allowNetwork bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve rooms and sessions over MCP and REST",
		Long: `Serve MCP at /mcp, REST under /api, and the Actions of LibreChat chats.

Every request needs a bearer token: MULTICHAT_MCP_TOKEN, or else the one that
multichat mcp token prints. Rooms and sessions go on when the server stops.`,
		Example: `  curl -H "Authorization: Bearer $(multichat mcp token)" http://127.0.0.1:4317/api/rooms`,
		Args:    cobra.NoArgs,
		RunE: a.run(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			token, err := ops.GetToken.Run(ctx, h.Home, ops.TokenRequest{})
			if err != nil {
				return err
			}
			server, err := api.Listen(h.Home, options, token, address, allowNetwork)
			if err != nil {
				return err
			}
			if server.Warning != "" {
				fmt.Fprintln(a.errOut, "multichat: warning:", server.Warning)
			}
			s := serving{server.URL(), token.File, options.AllowCommands}
			_ = a.report(s, func() { a.showServing(s) }) // it serves even if nobody reads this
			return server.Serve(ctx)
		})),
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", api.UsualAddress, "listen on `HOST:PORT`; port 0 is any free one")
	flags.BoolVar(&options.AllowCommands, "allow-commands", false, allowCommandsHelp)
	flags.BoolVar(&allowNetwork, "allow-network", false, "let --listen name an address that other machines can reach")
	return a.reports(cmd)
}

func (a *app) showServing(s serving) {
	token, commands := "run multichat mcp token", "off (--allow-commands turns them on)"
	if s.TokenFile == "" {
		token = "from " + config.TokenVariable
	}
	if s.AllowCommands {
		commands = "ON: whoever has the token can run anything as you"
	}
	a.say("MCP       %[1]s/mcp\nREST      %[1]s/api/openapi.json\nToken     %[2]s\nCommands  %[3]s\nCtrl-C stops the server. Rooms and sessions go on.", s.URL, token, commands)
}
