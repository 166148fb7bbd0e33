package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

var capacityPresets = [...]int{4, 6, 8, 10, 12, 16, 20, 24, 32}

// capacityItem is the header's count of slots, and the way to change it.
type capacityItem struct {
	kit.Static
	*pane.Context
	// Changes are saved one at a time, each from the value that the last one
	// left, so that no quick press is lost.
	queue []func(now int) int
}

func (c *capacityItem) Actions() []kit.Action {
	return []kit.Action{
		kit.Bind("+ =", "", "One slot more", c.step(1)),
		kit.Bind("- _", "", "One slot fewer", c.step(-1)),
		kit.Bind("p", "capacity", "Pick a capacity", c.pick).When(len(c.Pages) == 0),
	}
}

func (c *capacityItem) Draw(width, _ int) []kit.Line {
	capacity := c.Status.Value.Capacity
	var meter kit.Line
	if width >= capacity+80 {
		meter = slices.Repeat(kit.Rule.Repeat("□", 1), capacity)
		for _, v := range c.Sessions() {
			if v.Slot >= 1 && int(v.Slot) <= capacity {
				meter[v.Slot-1] = kit.Style{Slot: theme.Slot(v.Slot), Swatch: true}.Repeat("■", 1)[0]
			}
		}
	}
	return []kit.Line{kit.Join(
		meter, kit.Strong.F("  %d", len(c.Sessions())), kit.Text.Of(" active"), kit.Muted.Of("   capacity"),
		kit.Accent.Of(" - ").Clickable(c.step(-1)),
		kit.Strong.F(" %d ", capacity).On(theme.Field).Clickable(c.pick),
		kit.Accent.Of(" + ").Clickable(c.step(1)),
	)}
}

func (c *capacityItem) step(by int) func() tea.Cmd {
	return func() tea.Cmd {
		return c.change(func(now int) int { return min(max(now+by, config.MinSlots), config.MaxSlots) })
	}
}

func (c *capacityItem) pick() tea.Cmd {
	g := c.NewDialog("Capacity").Saying(kit.Text.F("How many sessions may run at once? It is %d now.", c.Status.Value.Capacity))
	for i, preset := range capacityPresets {
		g.Buttons = append(g.Buttons, kit.Button{Label: strconv.Itoa(preset), Run: func() tea.Cmd {
			return c.change(func(int) int { return preset })
		}})
		if preset <= c.Status.Value.Capacity {
			g.Focus = i
		}
	}
	g.Buttons, g.Width = append(g.Buttons, kit.Button{Label: "Cancel", Keys: "esc q p"}), 56
	return c.Ask(g)
}

func (c *capacityItem) change(to func(now int) int) tea.Cmd {
	if c.queue = append(c.queue, to); len(c.queue) > 1 {
		return nil
	}
	return c.saveNext()
}

func (c *capacityItem) saveNext() tea.Cmd {
	to := c.queue[0]
	return func() tea.Msg {
		capacity := to(c.Home.Settings().MaxSlots)
		_, err := ops.SetSetting.Run(c.Ctx, c.Home, ops.SetRequest{Key: "maxSlots", Value: strconv.Itoa(capacity)})
		return kit.Result(func() tea.Cmd {
			c.Status.Expire()
			if err != nil {
				c.queue = nil
				cause, _, _ := strings.Cut(err.Error(), ":\n") // the table lists the holders already
				return c.Toast.Say(kit.Warn, "Not changed: "+cause+".")
			}
			if c.queue = c.queue[1:]; len(c.queue) > 0 {
				return c.saveNext()
			}
			return c.Toast.Say(kit.Good, fmt.Sprintf("Capacity is %d, and saved. It can be %d to %d.", capacity, config.MinSlots, config.MaxSlots))
		})
	}
}
