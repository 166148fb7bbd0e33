package cli

import (
	"github.com/spf13/cobra"

	"multichat/remote/llm/hostpatch"
)

func (a *app) libreChatCommand() *cobra.Command {
	var undo bool
	patch := &cobra.Command{
		Use: "patch DIR", Short: "Patch a LibreChat checkout for the kind librechat-native", Args: cobra.ExactArgs(1),
		Long: "Patch a LibreChat checkout for the kind librechat-native, if it needs that.\nOne file changes, " + hostpatch.Controller + ", and nothing needs rebuilding.",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(_ *cobra.Command, args []string) error {
			change := hostpatch.Apply
			if undo {
				change = hostpatch.Undo
			}
			result, err := change(args[0])
			if err != nil {
				return err
			}
			return a.report(result, func() {
				switch {
				case result.Changed && undo:
					a.say("Took the patch out of %s. Restart LibreChat.", result.File)
				case result.Changed:
					a.say("Patched %s. Restart LibreChat; one in a container needs that file mounted, or its image rebuilt.", result.File)
				case undo:
					a.say("%s is not patched.", result.File)
				case !result.Needed:
					a.say("This LibreChat needs no patch: librechat-native works with it as it is. Nothing was changed.")
				default:
					a.say("%s is already patched.", result.File)
				}
			})
		},
	}
	patch.Flags().BoolVar(&undo, "undo", false, "take the patch out")
	return parent("librechat", "Prepare LibreChat as a backend", a.reports(patch))
}
