package cli

import (
	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/remote"
)

// completer completes what a field of that name takes, if anything is known of it.
func (a *app) completer(field string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		h, err := remote.Open(a.dir, a.defaults)
		offer := func(name, about string) { names = append(names, cobra.CompletionWithDesc(name, plain.Clip(about, 60))) }
		switch ctx := cmd.Context(); {
		case field == "project":
			return nil, cobra.ShellCompDirectiveFilterDirs
		case field == "program" || field == "expect-workspace":
			return nil, cobra.ShellCompDirectiveDefault
		case field == "shell":
			names = ops.Shells()
		case field == "key":
			names = config.Names()
		case err != nil:
		case field == "session" || field == "resume":
			status, _ := ops.GetStatus.Run(ctx, h.Home, ops.Nothing{})
			for _, view := range status.Sessions {
				offer(view.Slot.String(), view.ProjectName+": "+view.Task)
			}
			history, _ := ops.GetHistory.Run(ctx, h.Home, ops.HistoryRequest{})
			for _, entry := range history {
				offer(string(entry.ID), entry.ProjectName+": "+entry.Task)
			}
		case field == "id":
			leases, _ := ops.ListLeases.Run(ctx, h.Home, ops.Nothing{})
			for _, l := range leases {
				offer(string(l.ID), string(l.State)+" "+l.Owner)
			}
		case field == "agent":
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
