package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
)

func (a *app) roomListCommand() *cobra.Command {
	var all, archived, trash, asks bool
	cmd := a.reports(bind(a, "list", "List the rooms", func(ctx context.Context, in ops.ListRoomsRequest) error {
		switch {
		case all:
			in.Shelf = "all"
		case archived:
			in.Shelf = "archived"
		case asks:
			in.Shelf = "asks"
		case trash:
			in.Shelf = "trash"
		}
		return show(ctx, a, ops.ListRooms, in, func(list []room.Summary) { a.roomTable(list, in.Shelf) })
	}))
	cmd.Flags().BoolVar(&all, "all", false, "list the archived rooms and the older asks too")
	cmd.Flags().BoolVar(&archived, "archived", false, "list only the archived rooms")
	cmd.Flags().BoolVar(&trash, "trash", false, "list the deleted rooms and chats")
	cmd.Flags().BoolVar(&asks, "asks", false, "list the rooms that multichat ask made, older ones too")
	cmd.MarkFlagsMutuallyExclusive("all", "archived", "trash", "asks")
	return cmd
}

func (a *app) roomTable(list []room.Summary, shelf ops.Shelf) {
	if len(list) == 0 {
		a.say("%s", cmp.Or(map[ops.Shelf]string{"archived": "No room is archived.", "asks": "Nothing has been asked.", "trash": "No room is in the trash."}[shelf],
			"No rooms. Make one with: multichat room create NAME --model BACKEND/MODEL"))
		return
	}
	rows := [][]string{{"ROOM", "STATE", "CHATS", "ID", "MODELS"}}
	for _, r := range list {
		state := string(r.State)
		if !r.Expires.IsZero() {
			state = "deleted, " + keptFor(r) + " left"
		} else if r.Archived {
			state += ", archived"
		}
		if r.Ask != "" {
			r.Name += ": " + plain.Clip(r.Ask, 40)
		}
		rows = append(rows, []string{r.Name, state, strconv.Itoa(r.Chats), string(r.ID), r.ModelList()})
	}
	a.table(rows)
}

func (a *app) roomShowCommand() *cobra.Command {
	return a.reports(bind(a, "show ROOM", "Show a room's chats and their messages", func(ctx context.Context, in ops.GetRoomRequest) error {
		usual := ops.Count(10)
		if a.json {
			usual = room.All
		}
		in.Last = cmp.Or(in.Last, &usual)
		return show(ctx, a, ops.GetRoom, in, a.printRoom)
	}))
}

func (a *app) roomExportCommand() *cobra.Command {
	return a.reports(bind(a, "export ROOM", "Print a whole room as Markdown or JSON", func(ctx context.Context, in ops.ExportRequest) error {
		if a.json && slices.Contains([]string{"", "markdown", "md"}, strings.ToLower(in.Format)) {
			in.Format = "json"
		}
		export, err := ops.ExportRoom.Run(ctx, a.home.Home, in)
		if a.json = export.Room != nil; err != nil {
			return err
		}
		return a.report(export.Room, func() { fmt.Fprint(a.out, export.Markdown) })
	}))
}
