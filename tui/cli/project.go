package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/commander"
)

func (a *app) projectCommand() *cobra.Command {
	folders := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	var yes, keep bool
	remove := &cobra.Command{
		Use: "remove DIR", Short: "Take a project off the list; its files stay", Args: cobra.ExactArgs(1), ValidArgsFunction: folders,
		RunE: a.run(func(ctx context.Context, h *remote.Home, args []string) error {
			how := commander.AskFirst
			if keep {
				how = commander.KeepSettings
			} else if yes {
				how = commander.DropSettings
			}
			return a.removeProject(ctx, h, args[0], how)
		}),
	}
	remove.Flags().BoolVarP(&yes, "yes", "y", false, "drop its settings without asking")
	remove.Flags().BoolVar(&keep, "keep", false, "keep its settings, and only close it to a remote chat's file tools")
	set := offer(a, ops.SetProject, "set [DIR]", "Save its setup, teardown, check, variables and ports", func(saved ops.SavedProject) { a.say("%s", saved) })
	set.ValidArgsFunction = folders
	set.Example = `  multichat project set --setup "npm ci" --check "npm test" --include .env
  multichat project set ~/src/shop --ports api,db --env 'API_URL=http://localhost:${PORT_API}'`
	return parent("project", "Set a project up for its sessions, or open it to remote chats", set,
		a.reports(&cobra.Command{Use: "add DIR", Short: "Let a remote chat's file tools reach a project", Args: cobra.ExactArgs(1), ValidArgsFunction: folders, RunE: a.run(a.addProject)}),
		a.reports(&cobra.Command{Use: "list", Short: "List the projects, with their settings", Args: cobra.NoArgs, RunE: a.run(a.listProjects)}),
		a.reports(remove))
}

func (a *app) addProject(ctx context.Context, h *remote.Home, args []string) error {
	access := h.Access
	project, added, err := access.AddProject(ctx, args[0])
	if err != nil {
		return err
	}
	return a.projectChanged(ctx, access, project, func() {
		if added {
			a.say("Registered %s.", plain.Line(project.Folder()))
		} else {
			a.say("%s is registered already.", plain.Line(project.Folder()))
		}
	})
}

func (a *app) removeProject(ctx context.Context, h *remote.Home, dir string, how commander.Removal) error {
	access := h.Access
	project, err := access.RemoveProject(ctx, dir, how)
	if fault.Is(err, commander.CodeHasCommands) {
		if err = a.confirm("Remove "+project.Folder()+"?", "Its settings go with it: "+project.Saved()+"."); err == nil {
			project, err = access.RemoveProject(ctx, dir, commander.DropSettings)
		}
	}
	if err != nil {
		return err
	}
	return a.projectChanged(ctx, access, project, func() {
		if reach := h.Settings().Reach(project); how == commander.KeepSettings && strings.HasPrefix(reach, "by ") {
			a.say("A remote chat's file tools still reach %s, %s. Its settings stay.", plain.Line(project.Folder()), plain.Line(reach))
			return
		} else if how == commander.KeepSettings {
			a.say("Closed %s to a remote chat's file tools. Its settings stay.", plain.Line(project.Folder()))
			return
		}
		a.say("Removed %s from the list. Its files are untouched.", plain.Line(project.Folder()))
		if saved := project.Saved(); saved != "" {
			a.say("Its settings went with it: %s.", plain.Line(saved))
		}
	})
}

func (a *app) projectChanged(ctx context.Context, access *commander.Switch, project config.Project, text func()) error {
	if err := a.report(ops.ListedProject(project), text); err != nil {
		return err
	}
	return access.Follow(ctx)
}

func (a *app) listProjects(_ context.Context, h *remote.Home, _ []string) error {
	projects, rows := []ops.Project{}, [][]string{{"PROJECT", "SETUP", "TEARDOWN", "CHECK", "ENV", "PORTS", "REMOTE"}}
	for _, entry := range h.Settings().Projects {
		project := ops.ListedProject(entry)
		projects = append(projects, project)
		if !project.Exists {
			project.Path += " (missing)"
		}
		rows = append(rows, []string{project.Path, project.Setup, project.Teardown, project.Check,
			strings.Join(slices.Sorted(maps.Keys(project.Env)), ", "), entry.PortList(), h.Settings().Reach(entry)})
	}
	return a.report(projects, func() {
		if len(projects) == 0 {
			a.say("No project is registered. To save its setup: multichat project set DIR --setup COMMAND\nTo open it to a remote chat's file tools: multichat project add DIR")
		} else {
			a.table(rows)
		}
	})
}
