package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/room"
	"multichat/remote/api"
)

func (a *app) roomChatCommand() *cobra.Command {
	edit := a.chatChanger("edit ROOM CHAT", "Change a chat, from its next turn on", 2, "Saved",
		func(ctx context.Context, rooms *room.Store, args []string, change room.ChatChange) (room.ChatView, error) {
			return rooms.EditChat(ctx, args[0], args[1], change)
		})
	edit.MarkFlagsOneRequired("name", "model", "developer", "tools", "active", "history-limit")
	return parent("chat", "Add, change, remove or clear a room's chats",
		a.chatChanger("add ROOM", "Add a chat", 1, "Added",
			func(ctx context.Context, rooms *room.Store, args []string, change room.ChatChange) (room.ChatView, error) {
				return rooms.AddChat(ctx, args[0], change)
			}),
		edit,
		a.chatDiscarder("remove ROOM CHAT", "Remove a chat, moving its history to the trash", "Removed", (*room.Store).RemoveChat),
		a.chatDiscarder("clear ROOM CHAT", "Start a chat afresh, moving its history to the trash", "Cleared", (*room.Store).ClearChat),
		a.chatActionCommand(),
	)
}

func (a *app) chatChanger(use, short string, args int, done string,
	apply func(context.Context, *room.Store, []string, room.ChatChange) (room.ChatView, error),
) *cobra.Command {
	var c room.Chat
	var cmd *cobra.Command
	cmd = a.roomLeaf(use, short, cobra.ExactArgs(args), func(ctx context.Context, rooms *room.Store, args []string) error {
		if err := a.readText(&c.Developer); err != nil {
			return err
		}
		chat, err := apply(ctx, rooms, args, room.ChatChange{
			Name: given(cmd, "name", &c.Name), Model: given(cmd, "model", &c.Model), Developer: given(cmd, "developer", &c.Developer),
			Tools: given(cmd, "tools", &c.Tools), Active: given(cmd, "active", &c.Active), HistoryLimit: given(cmd, "history-limit", &c.HistoryLimit),
		})
		if err != nil {
			return err
		}
		return a.report(chat, func() { a.say("%s the chat %q (%s).", done, chat.Name, chat.ID) })
	})
	flags := cmd.Flags()
	flags.StringVar(&c.Name, "name", "", "the chat's `NAME`")
	flags.StringVar((*string)(&c.Model), "model", "", "its `MODEL`")
	flags.StringVar(&c.Developer, "developer", "", "its own prompt, after the room's, as `TEXT`")
	flags.BoolVar(&c.Tools, "tools", false, "let it read and send to other chats (--tools=false to stop that)")
	flags.BoolVar(&c.Active, "active", false, "let it take prompts, as a new chat does (--active=false to rest it)")
	flags.IntVar(&c.HistoryLimit, "history-limit", 0, "send its model at most `N` messages (120 in a new chat)")
	return cmd
}

func (a *app) chatDiscarder(use, short, done string, discard func(*room.Store, context.Context, string, string) (room.ChatView, error)) *cobra.Command {
	return a.roomLeaf(use, short, cobra.ExactArgs(2), func(ctx context.Context, rooms *room.Store, args []string) error {
		chat, err := discard(rooms, ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return a.report(chat, func() {
			if rooms.HasTrash() {
				a.say("%s the chat %q. Any history that it had is in: multichat room list --trash", done, chat.Name)
			} else {
				a.say("%s the chat %q. Its history is deleted for good, as trashDays is 0.", done, chat.Name)
			}
		})
	})
}

func (a *app) chatActionCommand() *cobra.Command {
	var renew, schema bool
	cmd := &cobra.Command{
		Use:   "action ROOM CHAT",
		Short: "Print the URL of a chat's OpenAPI Action, for LibreChat",
		Long: `Print the URL of an OpenAPI Action that gives a LibreChat agent the cross-chat
tools of one chat. multichat serve must run for the tools to work. If LibreChat
does not reach it at ` + api.UsualAddress + `, give its address in the publicUrl setting.

In the agent's Actions, paste the document from that URL (or from --schema).
For authentication choose API Key and Bearer, and give the secret from the URL.`,
		Args: cobra.ExactArgs(2), ValidArgsFunction: a.completeRooms,
		RunE: a.run(func(ctx context.Context, e *engine.Engine, args []string) error {
			action, err := api.ChatAction(ctx, e, args[0], args[1], renew)
			if err != nil {
				return err
			}
			if schema {
				a.say("%s", action.Schema())
				return nil
			}
			return a.report(action, func() { a.say("%s", action.URL) })
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&schema, "schema", false, "print the OpenAPI document instead")
	flags.BoolVar(&renew, "renew", false, "replace the secret, which shuts the old one out")
	return a.reports(cmd)
}
