package sessions

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/tui/kit"
)

// welcome stands in for an empty slot table.
func (p *Pane) welcome(width, height int) []kit.Line {
	way := func(key, label string, run func() tea.Cmd) kit.Line {
		return kit.Join(kit.Accent.Filled().Bolder().Of(" "+key+" "), kit.Strong.Of("  "+label)).Clickable(run)
	}
	how := func(s string) kit.Line { return kit.Muted.Of("     " + s) }
	return kit.Centre(width, height, []kit.Line{
		kit.Strong.Of("No sessions yet"),
		kit.Muted.Of("Each one gets its own slot, Git worktree, branch and port."),
		nil,
		way("n", "Start an agent", p.launch),
		how("Type what it should do, and press Enter. Start several."),
		how("They keep running when you close this window."),
		how("Ctrl-N takes you to each that asks, or is done."),
		nil,
		way("c", "Copy the prompt for a chat", p.copyPrompt),
		how("Paste it into a chat that can run commands on this machine."),
		nil,
		kit.Join(kit.Muted.Of(" $   "), kit.Text.Of(`multichat session --agent claude --prompt "fix login"`)),
		how("Or run this in a project's folder, in another terminal."),
	})
}

func (p *Pane) copyPrompt() tea.Cmd {
	return p.WorkThen("Writing the prompt", func(ctx context.Context) kit.Result {
		prompt, err := ops.GetPrompt.Run(ctx, p.Home, ops.PromptRequest{})
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			return p.CopyLong("the prompt: paste it into a chat", "", "multichat prompt", prompt.Prompt)
		}
	})
}
