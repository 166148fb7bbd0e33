package cli

import (
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
)

const sessionsClosed = "Its sessions are closed, with their jobs. Their worktrees are kept: multichat cleanup lists them."

func (a *app) roomCreateCommand() *cobra.Command {
	return offer(a, ops.CreateRoom, "create NAME", "Make a room", func(view room.View) {
		a.say("Created the room %q (%s).", view.Name, view.ID)
		a.chatTable(view)
		for _, warning := range view.Warnings {
			a.note("%s", warning)
		}
	})
}

func (a *app) roomEditCommand() *cobra.Command {
	cmd := offer(a, ops.UpdateRoom, "edit ROOM", "Change a room's name or prompts", func(view room.View) {
		a.say("Saved the room %q.", view.Name)
		a.printProject(view.Project)
		for _, chat := range view.Chats {
			if chat.Approval != nil {
				a.say("A command of %q still waits for your answer: multichat wait %s", chat.Name, a.sessionName(chat.Session))
			}
		}
	})
	cmd.MarkFlagsOneRequired("name", "system", "compile-prompt", "compile-budget", "allow-commands", "turn-steps", "turn-time", "turn-tokens")
	return cmd
}

func (a *app) roomArchiveCommand() *cobra.Command {
	return offer(a, ops.ArchiveRoom, "archive ROOM", "Hide a room, keeping all of it", func(view room.View) {
		a.say("Archived %q. To bring it back: multichat room restore %s", view.Name, view.ID)
		if view.Project != nil {
			a.say(sessionsClosed)
		}
	})
}

func (a *app) roomRestoreCommand() *cobra.Command {
	return offer(a, ops.RestoreRoom, "restore ROOM", "Bring a room back from the archive or the trash", func(view room.View) { a.say("Restored the room %q.", view.Name) })
}

func (a *app) roomDeleteCommand() *cobra.Command {
	cmd := offer(a, ops.DeleteRoom, "delete ROOM --confirm NAME", "Move a room to the trash", func(deleted room.Summary) {
		if a.home.Settings().Trash > 0 {
			a.say("Moved %q to the trash for %s. To bring it back: multichat room restore %s", deleted.Name, keptFor(deleted), deleted.ID)
		} else {
			a.say("Deleted %q for good, as trashDays is 0.", deleted.Name)
		}
		if deleted.Project != "" {
			a.say(sessionsClosed)
		}
	})
	cmd.Flag("confirm").Annotations = nil // the operation's own refusal says what to type
	return cmd
}

func keptFor(deleted room.Summary) string {
	return plain.Duration(time.Until(deleted.Expires).Round(time.Minute))
}
