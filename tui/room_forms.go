package tui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/room"
)

// offerModels fills a field's choices once the backends have answered.
func (d *desk) offerModels(f *field) tea.Cmd {
	f.help = "Looking for models…"
	return func() tea.Msg {
		models, err := d.backends.Models(d.ctx)
		return result(just(func() {
			if f.help = "No models were found. Add a backend with b, or type BACKEND/MODEL"; err != nil {
				f.help = err.Error()
			}
			f.choices = []choice{{"none", ""}}
			for _, model := range models {
				f.choices = append(f.choices, choice{string(model), string(model)})
			}
		}))
	}
}

func (p *roomsPane) newRoom() tea.Cmd {
	if len(p.settings().Backends) == 0 {
		return tea.Batch(p.openBackends(), p.toast.say(warn, "A room needs a model server. Add one here first."))
	}
	name := &field{label: "Name", help: "What the room is for"}
	models := &field{label: "Models", several: true, empty: "choose with ↑↓, and type a comma to add another"}
	chats := &field{label: "Chats", empty: "one for each model", help: "Each has its own model, history and queue"}
	system := &field{label: "System", rows: 2, help: "A prompt that all chats share"}
	tools := toolsField(false)
	f := p.changeForm("New room", "Create", []*field{name, models, chats, system, tools}, func(r *reading) formChange {
		plan := room.Plan{Name: name.String(), System: system.String(), Chats: r.number(chats), Tools: r.yes(tools)}
		for model := range strings.SplitSeq(models.String(), ",") {
			if model = strings.TrimSpace(model); model != "" {
				plan.Models = append(plan.Models, room.ModelName(model))
			}
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			view, err := p.engine.Rooms.Create(ctx, plan)
			return func() tea.Cmd {
				p.filter(room.Current)
				p.table.awaited = string(view.ID)
				return p.openRoom(view.ID, true)
			}, err
		}
	})
	return tea.Batch(p.ask(f), p.offerModels(models))
}

func (p *roomsPane) editRoom(id room.ID) tea.Cmd {
	return p.workThen("Reading the room", func(ctx context.Context) result {
		view, err := p.engine.Rooms.Show(ctx, string(id), 0)
		return func() tea.Cmd {
			if err != nil {
				return p.fail(err)
			}
			return p.roomForm(view.Settings)
		}
	})
}

func (d *desk) roomForm(s room.Settings) tea.Cmd {
	name := filled(s.Name, field{label: "Name"})
	system := filled(s.System, field{label: "System", rows: 6, help: "A prompt that all chats share, from their next turn on"})
	return d.ask(d.changeForm("Edit the room", "Save", []*field{name, system}, func(*reading) formChange {
		edit := room.Change{Name: new(name.String()), System: new(system.String())}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := d.engine.Rooms.Edit(ctx, string(s.ID), edit)
			return nil, err
		}
	}))
}

func (d *desk) deleteRoom(r room.Summary) tea.Cmd {
	fate, done := "It can be restored from the trash", "Moved "+r.Name+" to the trash. Press f twice to see it."
	if !d.engine.Rooms.HasTrash() {
		fate, done = "It is deleted for good: trashDays is 0", "Deleted "+r.Name+" for good."
	}
	name := &field{label: "Name", empty: r.Name, help: "Type its exact name. " + fate}
	return d.ask(d.changeForm("Delete "+r.Name, "Delete", []*field{name}, func(*reading) formChange {
		confirm := name.String()
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := d.engine.Rooms.Delete(ctx, string(r.ID), confirm)
			return func() tea.Cmd { return d.toast.say(good, done) }, err
		}
	}))
}

// chatForm edits a chat, or adds one if it has no ID. problem, if any, is why it opens.
func (p *roomPage) chatForm(chat room.Chat, problem error) tea.Cmd {
	name := filled(chat.Name, field{label: "Name", empty: "the next number", help: "Other chats know it by this name"})
	model := filled(string(chat.Model), field{label: "Model", empty: "BACKEND/MODEL"})
	developer := filled(chat.Developer, field{label: "Prompt", rows: 2, help: "Its own developer prompt, after the room's"})
	history := filled(strconv.Itoa(chat.HistoryLimit), field{label: "History", help: "The most messages that its model is sent"})
	tools, active := toolsField(chat.Tools), switchField("Active", chat.Active, "takes prompts", "rests")
	title, verb := "Edit "+chat.Name, "Save"
	if chat.ID == "" {
		title, verb = "New chat", "Add"
	}
	f := p.changeForm(title, verb, []*field{name, model, developer, history, tools, active}, func(r *reading) formChange {
		edit := room.ChatChange{
			Model: new(room.ModelName(model.String())), Developer: new(developer.String()),
			HistoryLimit: r.number(history), Tools: new(r.yes(tools)), Active: new(r.yes(active)),
		}
		if name.String() != "" {
			edit.Name = new(name.String())
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if chat.ID != "" {
				_, err := p.engine.Rooms.EditChat(ctx, string(p.id), string(chat.ID), edit)
				return nil, err
			}
			added, err := p.engine.Rooms.AddChat(ctx, string(p.id), edit)
			return just(func() { p.awaited = added.ID }), err
		}
	})
	if f.err = problem; problem != nil {
		f.focus = slices.Index(f.fields, model)
	}
	return tea.Batch(p.ask(f), p.offerModels(model))
}
