package cli

import (
	"github.com/spf13/cobra"
)

func (a *app) roomCommand() *cobra.Command {
	cmd := parent("room", "Ask several model chats at once, and compare their answers",
		a.roomCreateCommand(), a.roomListCommand(), a.roomShowCommand(), a.roomBroadcastCommand(), a.roomSendCommand(),
		a.roomWaitCommand(), a.roomRetryCommand(), a.roomStopCommand(), a.roomRegenerateCommand(), a.roomEditPromptCommand(),
		a.roomCompileCommand(), a.roomEditCommand(), a.roomChatCommand(),
		a.roomExportCommand(), a.roomArchiveCommand(), a.roomRestoreCommand(), a.roomDeleteCommand())
	cmd.Long = cmd.Short + `.

Each chat has its own model, history and queue. Queued work goes on after the
command has exited.

ROOM is a room's name or ID. CHAT is a chat's name, ID or position (1, 2, ...).
A model is BACKEND/MODEL. A TEXT of - is read from standard input.`
	cmd.Example = `  multichat room create review --model local/qwen --model local/gemma
  multichat room broadcast review "Is this lock fair?" --wait
  multichat room compile review`
	return cmd
}
