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

func (a *app) mcpCommand() *cobra.Command {
	options := api.Options{Version: version()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools on standard input and output",
		Long: `Serve the tools of multichat serve on standard input and output, for an MCP
client that starts this command itself. It needs no server and no token.`,
		Example: "  multichat mcp config claude-code --allow-commands",
		Args:    cobra.NoArgs,
		// A client shows a failed start poorly, so each tool reports wrong settings instead.
		RunE: a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			if isTerminal(a.in) {
				fmt.Fprintln(a.errOut, "Waiting for an MCP client on standard input; Ctrl-C stops. To set a client up, run: multichat mcp config CLIENT")
			}
			return api.ServeStdio(ctx, h.Home, options, a.in, a.out)
		})),
	}
	cmd.Flags().BoolVar(&options.AllowCommands, "allow-commands", false, allowCommandsHelp)
	cmd.AddCommand(a.mcpConfigCommand(), offer(a, ops.GetToken, "token", "Print the bearer token of multichat serve", func(token ops.Token) { a.say("%s", token.Value) }))
	return cmd
}

type clientEntry struct {
	Client string `json:"client"`
	File   string `json:"file"`
	Entry  string `json:"entry"`
}

func (a *app) mcpConfigCommand() *cobra.Command {
	var allowCommands, overHTTP bool
	var address string
	cmd := &cobra.Command{
		Use:   "config CLIENT",
		Short: "Print an entry for claude-code, codex, cursor, opencode or opencode-v1",
		Args:  cobra.ExactArgs(1),
		RunE: a.run(func(_ context.Context, h *remote.Home, args []string) error {
			client, err := api.FindClient(args[0])
			if err != nil {
				return err
			}
			var entry string
			advice := "Add this to " + client.File + "."
			if overHTTP || address != api.UsualAddress {
				entry, err = client.HTTPEntry(address)
				advice += fmt.Sprintf("\nRun multichat serve, and start %s with %s set to what multichat mcp token prints.", client.Title, config.TokenVariable)
			} else {
				entry, err = client.StdioEntry(h.Home, allowCommands)
			}
			if err != nil {
				return err
			}
			return a.report(clientEntry{client.Name, client.File, entry}, func() {
				fmt.Fprintln(a.errOut, advice)
				a.say("%s", entry)
			})
		}),
	}
	for _, client := range api.Clients() {
		cmd.ValidArgs = append(cmd.ValidArgs, client.Name)
	}
	flags := cmd.Flags()
	flags.BoolVar(&allowCommands, "allow-commands", false, allowCommandsHelp)
	flags.BoolVar(&overHTTP, "http", false, "connect to multichat serve, instead of starting multichat mcp")
	flags.StringVar(&address, "server", api.UsualAddress, "for --http, the `HOST:PORT` of multichat serve")
	cmd.MarkFlagsMutuallyExclusive("allow-commands", "http")
	cmd.MarkFlagsMutuallyExclusive("allow-commands", "server")
	return a.reports(cmd)
}
