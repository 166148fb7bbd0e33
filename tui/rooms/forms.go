package rooms

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func (p *Pane) newRoom() tea.Cmd {
	if len(p.Settings().Backends) == 0 {
		return tea.Batch(p.openBackends(), p.Toast.Say(kit.Warn, "A room needs a model server. Add one here first."))
	}
	name := &kit.Field{Label: "Name", Help: "What the room is for"}
	models := &kit.Field{Label: "Models", Several: true, Empty: "type or choose with ↑↓; a comma adds another"}
	chats := &kit.Field{Label: "Chats", Empty: "one for each model", Help: "Each has its own model, history and queue"}
	system := &kit.Field{Label: "System", Rows: 2, Help: "A prompt that all chats share"}
	tools, params, commands := kit.ToolsField(false), paramsField(nil), commandsField(false)
	project := &kit.Field{Label: "Project", Empty: "none; with one, each chat gets a session and a shell", Choices: append([]kit.Choice{{Name: "none"}}, p.Projects()...)}
	f := p.ChangeForm("New room", "Create", []*kit.Field{name, models, chats, system, tools, params, project, commands}, func(r *kit.Reading) kit.FormChange {
		plan := ops.CreateRoomRequest{Name: name.String(), System: system.String(), Chats: r.Number(chats), Tools: r.Yes(tools)}
		if plan.Params, _ = readParams(r, params, nil); project.String() != "" {
			plan.Project = config.Project{Path: project.String()}.Folder()
		}
		if r.Yes(commands) {
			plan.AllowCommands = new(true)
		}
		for model := range strings.SplitSeq(models.String(), ",") {
			if model = strings.TrimSpace(model); model != "" {
				plan.Models = append(plan.Models, room.ModelName(model))
			}
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			view, err := ops.CreateRoom.Run(ctx, p.Home, plan)
			return func() tea.Cmd {
				p.filter(current)
				p.table.Awaited = string(view.ID)
				return p.openRoom(view.ID, true)
			}, err
		}
	})
	return tea.Batch(p.Ask(f), p.OfferModels(models))
}

func (p *Pane) editRoom(id room.ID) tea.Cmd {
	return p.WorkThen("Reading the room", func(ctx context.Context) kit.Result {
		view, err := ops.GetRoom.Run(ctx, p.Home, ops.GetRoomRequest{Room: string(id), Last: new(ops.Count)})
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			return roomForm(p.Context, view.Settings)
		}
	})
}

func roomForm(c *pane.Context, s room.Settings) tea.Cmd {
	name := kit.Filled(s.Name, kit.Field{Label: "Name"})
	system := kit.Filled(s.System, kit.Field{Label: "System", Rows: 6, Help: "A prompt that all chats share, from their next turn on"})
	fields := []*kit.Field{name, system}
	if s.Project != nil {
		fields = append(fields, commandsField(s.Project.AllowCommands))
	}
	return c.Ask(c.ChangeForm("Edit the room", "Save", fields, func(r *kit.Reading) kit.FormChange {
		edit := ops.UpdateRoomRequest{Room: string(s.ID), Name: new(name.String()), System: new(system.String())}
		if s.Project != nil {
			edit.AllowCommands = new(r.Yes(fields[len(fields)-1]))
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := ops.UpdateRoom.Run(ctx, c.Home, edit)
			return nil, err
		}
	}))
}

func deleteRoom(c *pane.Context, r room.Summary) tea.Cmd {
	fate, done := "It can be restored from the trash", "Moved "+r.Name+" to the trash. Press f twice to see it."
	if c.Settings().Trash == 0 {
		fate, done = "It is deleted for good: trashDays is 0", "Deleted "+r.Name+" for good."
	}
	name := &kit.Field{Label: "Name", Empty: r.Name, Help: "Type its exact name. " + fate}
	return c.Ask(c.ChangeForm("Delete "+r.Name, "Delete", []*kit.Field{name}, func(*kit.Reading) kit.FormChange {
		confirm := name.String()
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := ops.DeleteRoom.Run(ctx, c.Home, ops.DeleteRoomRequest{Room: string(r.ID), Confirm: confirm})
			return func() tea.Cmd { return c.Toast.Say(kit.Good, done) }, err
		}
	}))
}

// chatForm edits a chat, or adds one if it has no ID. problem, if any, is why it opens.
func (p *roomPage) chatForm(chat room.Chat, problem error) tea.Cmd {
	name := kit.Filled(chat.Name, kit.Field{Label: "Name", Empty: "the next number", Help: "Other chats know it by this name"})
	model := kit.Filled(string(chat.Model), kit.Field{Label: "Model", Empty: "BACKEND/MODEL"})
	developer := kit.Filled(chat.Developer, kit.Field{Label: "Prompt", Rows: 2, Help: "Its own developer prompt, after the room's"})
	history := &kit.Field{Label: "History", Empty: "the usual", Help: "The most messages that its model is sent"}
	if chat.HistoryLimit > 0 {
		history.Set(strconv.Itoa(chat.HistoryLimit))
	}
	params := paramsField(chat.Params)
	tools, active := kit.ToolsField(chat.Tools), kit.SwitchField("Active", chat.Active, "takes prompts", "rests")
	title, verb := "Edit "+chat.Name, "Save"
	if chat.ID == "" {
		title, verb = "New chat", "Add"
	}
	f := p.ChangeForm(title, verb, []*kit.Field{name, model, developer, history, tools, active, params}, func(r *kit.Reading) kit.FormChange {
		edit := ops.ChatChange{
			Model: new(room.ModelName(model.String())), Developer: new(developer.String()),
			HistoryLimit: r.Number(history), Tools: new(r.Yes(tools)), Active: new(r.Yes(active)),
		}
		if edit.Params, edit.UnsetParams = readParams(r, params, chat.Params); name.String() != "" {
			edit.Name = new(name.String())
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if chat.ID != "" {
				_, err := ops.UpdateChat.Run(ctx, p.Home, ops.UpdateChatRequest{InChat: p.inChat(chat.ID), ChatChange: edit})
				return nil, err
			}
			added, err := ops.AddChat.Run(ctx, p.Home, ops.AddChatRequest{Room: string(p.id), ChatChange: edit})
			return kit.Just(func() { p.awaited = added.ID }), err
		}
	})
	if f.Err = problem; problem != nil {
		f.Focus = slices.Index(f.Fields, model)
	}
	return tea.Batch(p.Ask(f), p.OfferModels(model))
}
