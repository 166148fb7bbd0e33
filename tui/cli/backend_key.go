package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"multichat/remote"
	"multichat/remote/llm"
)

func (a *app) backendKeyCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use: "key BACKEND", Short: "Check a key, and save it in the system keychain", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("backend"),
		Long: "Check a key with the server, and save it in the system keychain.\nIt is asked for unseen, or read from standard input. An empty one keeps what is saved.",
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			backend, err := a.home.Backends.Find(args[0])
			if err != nil {
				return err
			}
			outcome := "deleted"
			if remove {
				err = a.home.Backends.DeleteKey(ctx, backend.Name)
			} else {
				outcome, err = a.saveKey(ctx, backend.Name)
			}
			if err != nil {
				return err
			}
			result := struct {
				Backend string `json:"backend"`
				Key     string `json:"key"`
			}{backend.Name, outcome}
			return a.report(result, func() {
				if a.say("The key of %s is %s.", backend.Name, outcome); backend.KeyEnv != "" {
					a.say("Where %s is set, the key in it is used.", backend.KeyEnv)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&remove, "delete", false, "delete the saved key")
	return a.reports(cmd)
}

func (a *app) saveKey(ctx context.Context, name string) (outcome string, err error) {
	key, err := a.readKey()
	if err != nil {
		return "", err
	}
	saved, err := a.home.Backends.SaveKey(ctx, name, string(key))
	if !saved {
		return "unchanged", err
	}
	return "saved", err
}

// readKey reads just past the limit, for SaveKey to refuse.
func (a *app) readKey() ([]byte, error) {
	if !isTerminal(a.in) {
		return io.ReadAll(io.LimitReader(a.in, llm.MaxKey+1))
	}
	return a.askUnseen("Key (it will not be shown): ")
}
