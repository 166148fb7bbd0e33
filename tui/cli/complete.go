package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/remote"
)

// completer completes what a field of that name takes, if anything is known of it.
func (a *app) completer(field string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		h, err := remote.Open(a.dir, a.defaults)
		offer := func(name, about string) { names = append(names, cobra.CompletionWithDesc(name, plain.Clip(about, 60))) }
		switch ctx := cmd.Context(); {
		case field == "project":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case field == "program" || field == "file" || field == "expect-workspace":
			return nil, cobra.ShellCompDirectiveDefault
		case field == "shell":
			names = ops.Shells()
		case field == "key":
			names = config.Names()
		case err != nil:
		case field == "session" || field == "other" || field == "diff" || field == "resume":
			for _, f := range sessionNames(ctx, h, typed) {
				offer(f.name, f.ProjectName+": "+taskCell(f.Facts))
			}
		case field == "id":
			leases, _ := ops.ListLeases.Run(ctx, h.Home, ops.Nothing{})
			for _, l := range leases {
				offer(string(l.ID), string(l.State)+" "+l.Owner)
			}
		case field == "race":
			list, _ := ops.ListRaces.Run(ctx, h.Home, ops.Nothing{})
			for _, r := range list.Races {
				offer(r.Name, string(r.State)+" "+r.Title)
			}
		case field == "contestant" || field == "to":
			list, _ := ops.ListRaces.Run(ctx, h.Home, ops.Nothing{})
			for _, r := range list.Races {
				for i := 0; i < len(r.With) && strings.EqualFold(r.Name, optional(args)); i++ {
					names = append(names, string(r.With[i]))
				}
			}
		case field == "agent" || field == "with":
			for _, agent := range ops.Agents(h.Settings()) {
				names = append(names, agent.Name)
			}
		case field == "backend":
			for _, backend := range h.Settings().Backends {
				names = append(names, backend.Name)
			}
		case field == "room":
			rooms, _ := ops.ListRooms.Run(ctx, h.Home, ops.ListRoomsRequest{Shelf: "all"})
			for _, r := range rooms {
				names = append(names, r.Name)
			}
		case field == "chat":
			view, _ := ops.GetRoom.Run(ctx, h.Home, ops.GetRoomRequest{Room: optional(args), Last: new(ops.Count)})
			for _, chat := range view.Chats {
				names = append(names, chat.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

type sessionName struct {
	name string
	session.Facts
}

// sessionNames has each session's slot or ID, and its task once the start of that has been typed.
func sessionNames(ctx context.Context, h *remote.Home, typed string) (names []sessionName) {
	offered := map[session.ID]bool{}
	offer := func(name string, f session.Facts) {
		if offered[f.ID] {
			return
		}
		offered[f.ID], names = true, append(names, sessionName{name, f})
		if typed != "" && strings.HasPrefix(f.Task, typed) && plain.Clip(f.Task, 100) == f.Task {
			names = append(names, sessionName{f.Task, f})
		}
	}
	overview, _ := ops.GetStatus.Run(ctx, h.Home, ops.StatusRequest{Interrupted: true})
	for _, view := range overview.Sessions {
		offer(view.Slot.String(), view.Facts)
	}
	for _, one := range overview.Interrupted {
		offer(string(one.ID), one.Facts)
	}
	history, _ := ops.GetHistory.Run(ctx, h.Home, ops.HistoryRequest{})
	for _, entry := range history {
		offer(string(entry.ID), entry.Facts)
	}
	return names
}
