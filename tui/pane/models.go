package pane

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/room"
	"multichat/remote"
	"multichat/tui/kit"
)

// OfferModels gives a field the models as choices, after first, once their servers have answered.
func (c *Context) OfferModels(f *kit.Field, first ...kit.Choice) tea.Cmd {
	if first == nil {
		first = []kit.Choice{{Name: "none"}}
	} else {
		f.Choices = first
	}
	f.Help = "Looking for models…"
	f.IsValue = func(typed string) bool { // so that a model which no backend lists can still be named
		backend, model := room.ModelName(typed).Split()
		return slices.ContainsFunc(first, func(own kit.Choice) bool { return own.Value == typed }) || model != "" && !strings.Contains(typed, " ") && slices.ContainsFunc(c.Settings().Backends, func(b config.Backend) bool { return b.Name == backend })
	}
	return func() tea.Msg {
		found, _ := remote.ListModels.Run(c.Ctx, c.Home, remote.InBackend{})
		models, err := found.Models, found.Failure
		return kit.Result(kit.Just(func() {
			if f.Help = ""; err != nil {
				f.Help = strings.ReplaceAll(err.Error(), "\n", "; ")
			} else if len(models) == 0 {
				f.Help = "No models were found. Add a backend with b in Rooms, or type BACKEND/MODEL"
			}
			f.Choices = slices.Clone(first)
			for _, model := range models {
				f.Choices = append(f.Choices, kit.Choice{Name: string(model), Value: string(model)})
			}
		}))
	}
}
