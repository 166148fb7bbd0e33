package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/plain"
	"multichat/engine/room"
)

func (a *app) roomCreateCommand() *cobra.Command {
	var plan room.Plan
	var models []string
	var chats int
	var cmd *cobra.Command
	cmd = a.roomLeaf("create NAME", "Make a room", cobra.ExactArgs(1), func(ctx context.Context, rooms *room.Store, args []string) error {
		plan.Name, plan.Chats = args[0], given(cmd, "chats", &chats)
		for _, model := range models {
			plan.Models = append(plan.Models, room.ModelName(model))
		}
		if err := a.readText(&plan.System); err != nil {
			return err
		}
		view, err := rooms.Create(ctx, plan)
		if err != nil {
			return err
		}
		return a.report(view, func() {
			a.say("Created the room %q (%s).", view.Name, view.ID)
			a.chatTable(view.Chats)
		})
	})
	cmd.Flags().IntVar(&chats, "chats", 0, "start with `N` chats, repeating the models (default one for each model, or 2)")
	cmd.Flags().StringArrayVar(&models, "model", nil, "a chat's `MODEL`; repeat it for each chat")
	cmd.Flags().StringVar(&plan.System, "system", "", "the system prompt that all chats share, as `TEXT`")
	cmd.Flags().BoolVar(&plan.Tools, "tools", false, "let the chats read and send to each other")
	return cmd
}

func (a *app) roomEditCommand() *cobra.Command {
	var name, system, compilePrompt string
	var budget int
	var cmd *cobra.Command
	cmd = a.roomLeaf("edit ROOM", "Change a room's name or prompts", cobra.ExactArgs(1), func(ctx context.Context, rooms *room.Store, args []string) error {
		if err := a.readText(&system, &compilePrompt); err != nil {
			return err
		}
		view, err := rooms.Edit(ctx, args[0], room.Change{
			Name: given(cmd, "name", &name), System: given(cmd, "system", &system),
			CompilePrompt: given(cmd, "compile-prompt", &compilePrompt), CompileBudget: given(cmd, "compile-budget", &budget),
		})
		if err != nil {
			return err
		}
		return a.report(view, func() { a.say("Saved the room %q.", view.Name) })
	})
	cmd.Flags().StringVar(&name, "name", "", "the room's new `NAME`")
	cmd.Flags().StringVar(&system, "system", "", "the system prompt that all chats share, as `TEXT`")
	cmd.Flags().StringVar(&compilePrompt, "compile-prompt", "", "what a compile asks for, as `TEXT` (empty for the default)")
	cmd.Flags().IntVar(&budget, "compile-budget", 0, "give a compile at most `N` characters of the answers")
	cmd.MarkFlagsOneRequired("name", "system", "compile-prompt", "compile-budget")
	return cmd
}

func (a *app) roomArchiveCommand() *cobra.Command {
	return a.roomLeaf("archive ROOM", "Hide a room, keeping all of it", cobra.ExactArgs(1), func(ctx context.Context, rooms *room.Store, args []string) error {
		view, err := rooms.Archive(ctx, args[0])
		if err != nil {
			return err
		}
		return a.report(view, func() { a.say("Archived %q. To bring it back: multichat room restore %s", view.Name, view.ID) })
	})
}

func (a *app) roomRestoreCommand() *cobra.Command {
	return a.roomLeaf("restore ROOM", "Bring a room back from the archive or the trash", cobra.ExactArgs(1), func(ctx context.Context, rooms *room.Store, args []string) error {
		view, err := rooms.Restore(ctx, args[0])
		if err != nil {
			return err
		}
		return a.report(view, func() { a.say("Restored the room %q.", view.Name) })
	})
}

func (a *app) roomDeleteCommand() *cobra.Command {
	var confirm string
	cmd := a.roomLeaf("delete ROOM --confirm NAME", "Move a room to the trash", cobra.ExactArgs(1), func(ctx context.Context, rooms *room.Store, args []string) error {
		deleted, err := rooms.Delete(ctx, args[0], confirm)
		if err != nil {
			return err
		}
		return a.report(deleted, func() {
			if rooms.HasTrash() {
				a.say("Moved %q to the trash for %s. To bring it back: multichat room restore %s", deleted.Name, keptFor(deleted), deleted.ID)
			} else {
				a.say("Deleted %q for good, as trashDays is 0.", deleted.Name)
			}
		})
	})
	cmd.Flags().StringVar(&confirm, "confirm", "", "the room's exact `NAME`")
	return cmd
}

func keptFor(deleted room.Summary) string {
	return plain.Duration(time.Until(deleted.Expires).Round(time.Minute))
}
