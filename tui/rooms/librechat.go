package rooms

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/remote/api"
	"multichat/tui/kit"
)

// copyAction copies a chat's Action URL, and offers the two parts that LibreChat's form asks for.
func (p *roomPage) copyAction(chat room.Chat) tea.Cmd {
	return p.WorkThen("Making the Action", func(ctx context.Context) kit.Result {
		action, err := api.ChatAction(ctx, p.Home, ops.CredentialRequest{InChat: p.inChat(chat.ID)})
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			lines := []kit.Line{kit.Strong.Of(action.URL), nil, kit.Text.Of("In the agent's Actions, paste the schema from this URL, and give the secret as a Bearer API key. multichat serve must run.")}
			if !chat.Tools {
				lines = append(lines, kit.Warn.Of("This chat's cross-chat tools are off. Edit it to switch them on."))
			}
			g := p.NewDialog("Copied the Action URL of "+chat.Name,
				kit.Button{Label: "OK", Keys: "esc q"},
				kit.Button{Label: "Copy schema", Keys: "s", Run: func() tea.Cmd {
					return p.CopyLong("the Action's schema", "", "multichat room chat action ROOM CHAT --schema", string(action.Schema()))
				}},
				kit.Button{Label: "Copy secret", Keys: "k", Run: func() tea.Cmd { return p.CopyShort("the secret", action.Secret) }},
			).Saying(append(lines, nil, kit.Muted.Of(kit.CopyFallback+"."))...)
			g.Width = kit.Text.Of(action.URL).Width() + 5 // on one line where it fits, to be selected
			return tea.Batch(tea.SetClipboard(action.URL), p.Ask(g))
		}
	})
}
