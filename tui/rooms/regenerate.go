package rooms

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

// regenerate is for one chat, or for the room if chat is empty. So is editPrompt.
func (p *roomPage) regenerate(chat room.ChatID) tea.Cmd {
	p.toEnd()
	return p.Work("Regenerating", func(ctx context.Context) (string, error) {
		sent, err := ops.Regenerate.Run(ctx, p.Home, ops.RegenerateRequest{RoomOrChat: ops.RoomOrChat(p.inChat(chat))})
		return "Asking " + plain.Count(len(sent.Chats), "chat") + " again.", err
	})
}

func (p *roomPage) editPrompt(chat room.ChatID) tea.Cmd {
	return p.WorkThen("Reading the prompt", func(ctx context.Context) kit.Result {
		latest, err := ops.LastPrompt.Run(ctx, p.Home, ops.RoomOrChat(p.inChat(chat)))
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			return p.promptForm(chat, latest)
		}
	})
}

func (p *roomPage) promptForm(chat room.ChatID, latest room.Latest) tea.Cmd {
	var names []string
	for _, c := range latest.Chats {
		names = append(names, c.Name)
	}
	text := kit.Filled(latest.Prompt.Content, kit.Field{Label: "Prompt", Rows: min(max(p.Height-16, 2), 12), Help: "The old turn stays, folded, and the model forgets it"})
	f := p.ChangeForm("Edit the last prompt", "Send", []*kit.Field{text}, func(*kit.Reading) kit.FormChange {
		edit := ops.EditPromptRequest{Room: string(p.id), Chat: string(chat), Text: text.String(), PromptID: latest.Prompt.PromptID}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := ops.EditPrompt.Run(ctx, p.Home, edit)
			return kit.Just(p.toEnd), err
		}
	})
	f.Intro = append([]kit.Line{kit.Text.Of("  In " + plain.Join(names)).Clip(kit.DialogWidth)}, drawAttachments(kit.DialogWidth, 2, kit.Gap(2), latest.Prompt.Attachments)...)
	return p.Ask(f)
}

func (p *roomPage) toEnd() {
	for _, c := range p.columns {
		c.back = 0
	}
}
