package review

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// SyncAction is the key that merges the canonical branch into a session.
func SyncAction(c *pane.Context, f session.Facts, possible bool) kit.Action {
	return kit.Bind("S", "sync", "Merge its canonical branch into it", func() tea.Cmd { return syncSession(c, f, false) }).When(possible && f.Account == "")
}

func syncSession(c *pane.Context, f session.Facts, ask bool) tea.Cmd {
	return c.WorkThen("Syncing "+pane.Mention(f), func(ctx context.Context) kit.Result {
		synced, err := ops.Sync.Run(ctx, c.Home, ops.SyncRequest{InSession: ops.In(f.ID), Ask: ask})
		return func() tea.Cmd {
			switch conflict, conflicts := errors.AsType[review.SyncConflict](err); {
			case conflicts:
				return offerConflicts(c, f, conflict, true)
			case err != nil:
				return c.Fail(err)
			case synced.Prompt != "" && !synced.Asked:
				lines := append(kit.Text.Lines(synced.Synced.String()), nil,
					kit.Text.Of(synced.WhyNotAsked()+" Paste the copied prompt into its chat, or resolve them yourself and press C."), nil)
				lines = append(append(lines, kit.Muted.Lines(synced.Prompt)...), nil, kit.Muted.Of(kit.CopyFallback+"."))
				return tea.Batch(c.Tell(kit.Warn, "Copied a prompt for "+pane.Mention(f), lines...), tea.SetClipboard(synced.Prompt))
			case len(synced.Notes) > 0 || synced.Committed != nil && (!synced.Asked || len(synced.Committed.LeftOut) > 0):
				return c.Tell(kit.Warn, "Synced "+pane.Mention(f), kit.Text.Lines(synced.String())...)
			case synced.Asked:
				return c.Toast.Say(kit.Good, "Asked the agent of "+pane.Mention(f)+" to resolve "+plain.Count(len(synced.Conflicts), "file")+".")
			}
			return c.Toast.Say(kit.Good, synced.String())
		}
	})
}

// offerConflicts names them. Those of a merge can be handed over with one key.
func offerConflicts(c *pane.Context, f session.Facts, conflict review.SyncConflict, ofMerge bool) tea.Cmd {
	title, state := pane.Mention(f)+" conflicts with "+string(conflict.From), "Nothing was changed. "
	if conflict.UnderWay {
		title, state = pane.Mention(f)+" still has conflicts", "They are in its worktree. Once they are resolved, C commits. "
	}
	label, offer := "Copy a prompt", "Press y to leave them in its worktree, and copy a prompt for its chat."
	if v, _ := c.Session(f.ID); v.Agent != nil && v.Agent.State != agent.Exited {
		label, offer = "Ask its agent", "Press y to have its agent resolve them."
	}
	if conflict.Uncommitted > 0 {
		offer += " Its uncommitted work (" + plain.Count(conflict.Uncommitted, "file") + ") is committed first."
	}
	buttons := []kit.Button{{Label: "Cancel", Keys: "n esc q"}, {Label: label, Keys: "y", Run: func() tea.Cmd { return syncSession(c, f, true) }}}
	if !ofMerge {
		buttons, offer = buttons[:1], ""
	}
	lines := []kit.Line{kit.Text.Of(state + offer), nil}
	for _, file := range conflict.Files {
		lines = append(lines, kit.Warn.Of("  "+file))
	}
	dialog := c.NewDialog(title, buttons...).Saying(lines...)
	dialog.Border = kit.Warn
	return c.Report(dialog)
}
