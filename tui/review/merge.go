package review

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// askMerge asks how, which is also the confirmation.
func askMerge(c *pane.Context, f session.Facts, notes []kit.Line) tea.Cmd {
	mergeIt := func(squash bool) func() tea.Cmd {
		return func() tea.Cmd {
			return c.WorkThen("Merging "+pane.Mention(f), func(ctx context.Context) kit.Result {
				merged, err := ops.Merge.Run(ctx, c.Home, ops.MergeRequest{InSession: ops.In(f.ID), Squash: squash})
				return func() tea.Cmd {
					switch {
					case err != nil:
						return c.Fail(err)
					case len(merged.Notes) > 0:
						return c.Tell(kit.Warn, "Merged "+pane.Mention(f), kit.Text.Lines(merged.String())...)
					}
					return c.Toast.Say(kit.Good, merged.String())
				}
			})
		}
	}
	lines := []kit.Line{
		pane.SessionTitle(f), kit.Muted.Of(string(f.Branch)), nil,
		kit.Text.Of("Its commits go into its local canonical branch. Nothing is pushed, and on a conflict nothing is changed."),
	}
	return c.Ask(c.NewDialog("Merge "+pane.Mention(f)+"?",
		kit.Button{Label: "Cancel", Keys: "n esc q"}, kit.Button{Label: "Merge", Keys: "y", Run: mergeIt(false)}, kit.Button{Label: "Squash", Keys: "s", Run: mergeIt(true)},
	).Saying(append(lines, notes...)...))
}

// MergeAction is the key that asks.
func MergeAction(c *pane.Context, f session.Facts, possible bool, notes ...kit.Line) kit.Action {
	return kit.Bind("m", "merge", "Merge its branch, after asking", func() tea.Cmd { return askMerge(c, f, notes) }).When(possible && f.Account == "")
}
