package review

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func hasAgent(c *pane.Context, f session.Facts) bool {
	v, _ := c.Session(f.ID)
	return v.Agent != nil && v.Agent.State != agent.Exited
}

func failureAction(c *pane.Context, f session.Facts) kit.Action {
	label := "copy failure"
	if hasAgent(c, f) {
		label = "send failure"
	}
	return kit.Bind("F", label, "Send or copy a failure's last lines", func() tea.Cmd {
		return passOn(c, f, "multichat status --json for the log's path", func(ctx context.Context) (ops.Prompt, error) {
			return ops.FailurePrompt.Run(ctx, c.Home, ops.In(f.ID))
		})
	})
}

// commitFailure shows what a hook has said, which is mostly the agent's to mend. leave is for when it is passed on.
func commitFailure(c *pane.Context, f session.Facts, failure ops.Failure, leave func()) *kit.Dialog {
	button := kit.Button{Label: "Copy it for its chat", Keys: "F", Run: func() tea.Cmd {
		leave()
		return passOn(c, f, "multichat commit "+f.ID.Key(), func(context.Context) (ops.Prompt, error) { return ops.CommitFailurePrompt(failure.Error), nil })
	}}
	if hasAgent(c, f) {
		button.Label = "Send it to its agent"
	}
	g := c.NewDialog("That did not work", kit.Button{Label: "Close", Keys: "n esc q"}, button)
	g.Border = kit.Bad
	return g.Saying(kit.Text.Lines(failure.Words())...)
}

// passOn sends a failure to the session's agent, or else copies it. source is the command that has it too.
func passOn(c *pane.Context, f session.Facts, source string, failure func(context.Context) (ops.Prompt, error)) tea.Cmd {
	sends := hasAgent(c, f)
	return c.WorkThen("Passing on the failure of "+pane.Mention(f), func(ctx context.Context) kit.Result {
		prompt, err := failure(ctx)
		if err == nil && !sends {
			return func() tea.Cmd { return c.CopyLong("the failure", "Paste it into the chat. ", source, prompt.Prompt) }
		}
		var told ops.Told
		if err == nil {
			told, err = ops.Tell.Run(ctx, c.Home, ops.TellRequest{InSession: ops.In(f.ID), Text: prompt.Prompt})
		}
		return func() tea.Cmd {
			switch {
			case err != nil:
				return c.Fail(err)
			case told.Delivery == ops.Queued:
				return c.Toast.Say(kit.Good, "Queued the failure for "+pane.Mention(f)+".")
			}
			return c.Toast.Say(kit.Good, "Sent the failure to "+pane.Mention(f)+".")
		}
	})
}
