package access

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/remote/commander"
	"multichat/tui/kit"
)

func (r *Item) askEmergency() tea.Cmd {
	g := r.NewDialog("Emergency stop?", kit.Button{Label: "Cancel", Keys: "n esc q"}, kit.Button{Label: "Stop everything", Keys: "y", Run: r.emergencyStop})
	g.Border = kit.Bad
	g.Content = func(width int) []kit.Line {
		return kit.WrapAll(width, append([]kit.Line{
			kit.Text.Of("This kills Desktop Commander, revokes this device on its server, removes the saved authorization and purges the tool history."), nil,
			kit.Text.Of("You will have to sign in again."),
		}, r.ending("It ends")...))
	}
	r.access.Expire()
	return r.Ask(g)
}

func (r *Item) emergencyStop() tea.Cmd {
	return r.change("Emergency stop: killing, then revoking the device", func(ctx context.Context) kit.Result {
		steps, err := r.control.EmergencyStop(ctx, false, nil)
		return func() tea.Cmd {
			var lines []kit.Line
			for _, step := range steps {
				lines = append(lines, kit.Join(stepMark(step.Outcome), kit.Strong.Of(" "+step.Title()), kit.Text.Of(": "+step.Detail)))
			}
			if err == nil {
				return r.Tell(kit.Good, "Emergency stop done", lines...)
			}
			// First what is left for the user to do, since the steps may need scrolling.
			return r.Tell(kit.Bad, "Emergency stop incomplete", append([]kit.Line{kit.Bad.Of(err.Error()), kit.Warn.Of(fault.From(err).Hint), nil}, lines...)...)
		}
	})
}

func stepMark(o commander.Outcome) kit.Line {
	switch o {
	case commander.Done:
		return kit.Good.Of("✓")
	case commander.Failed:
		return kit.Bad.Bolder().Of("✗ FAILED")
	}
	return kit.Muted.Of("–")
}
