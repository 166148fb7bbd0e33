package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/remote/api"
)

func (a *app) roomChatCommand() *cobra.Command {
	changed := func(done string) func(room.ChatView) {
		return func(chat room.ChatView) { a.say("%s the chat %q (%s).", done, chat.Name, chat.ID) }
	}
	discarded := func(done string) func(room.ChatView) {
		return func(chat room.ChatView) {
			if a.home.Settings().Trash > 0 {
				a.say("%s the chat %q. Any history that it had is in: multichat room list --trash", done, chat.Name)
			} else {
				a.say("%s the chat %q. Its history is deleted for good, as trashDays is 0.", done, chat.Name)
			}
		}
	}
	edit := offer(a, ops.UpdateChat, "edit ROOM CHAT", "Change a chat, from its next turn on", changed("Saved"))
	edit.MarkFlagsOneRequired("name", "model", "developer", "tools", "active", "history-limit", "param", "unset-param")
	return parent("chat", "Add, change, remove or clear a room's chats",
		offer(a, ops.AddChat, "add ROOM", "Add a chat", func(chat room.ChatView) {
			if changed("Added")(chat); chat.Session != "" {
				a.say("Its session is %s.", a.sessionName(chat.Session))
			}
		}),
		edit,
		offer(a, ops.DeleteChat, "remove ROOM CHAT", "Remove a chat, moving its history to the trash", func(chat room.ChatView) {
			if discarded("Removed")(chat); chat.Session != "" {
				a.say("Its session is closed, with its jobs. Any work is kept: multichat diff %s", chat.Session)
			}
		}),
		offer(a, ops.ClearChat, "clear ROOM CHAT", "Start a chat afresh, moving its history to the trash", discarded("Cleared")),
		a.chatActionCommand(),
	)
}

func (a *app) chatActionCommand() *cobra.Command {
	var schema bool
	cmd := bind(a, "action ROOM CHAT", "Print the URL of a chat's OpenAPI Action, for LibreChat", func(ctx context.Context, in ops.CredentialRequest) error {
		action, err := api.ChatAction(ctx, a.home.Home, in)
		if err != nil {
			return err
		}
		if schema {
			a.say("%s", action.Schema())
			return nil
		}
		return a.report(action, func() { a.say("%s", action.URL) })
	})
	cmd.Long = `Print the URL of an OpenAPI Action that gives a LibreChat agent the cross-chat
tools of one chat. multichat serve must run for the tools to work. If LibreChat
does not reach it at ` + api.UsualAddress + `, give its address in the publicUrl setting.

In the agent's Actions, paste the document from that URL (or from --schema).
For authentication choose API Key and Bearer, and give the secret from the URL.`
	cmd.Flags().BoolVar(&schema, "schema", false, "print the OpenAPI document instead")
	return a.reports(cmd)
}
