package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/commander"
)

type listedProject struct {
	Path     string `json:"path"`
	Setup    string `json:"setup"`
	Teardown string `json:"teardown"`
	Exists   bool   `json:"exists"`
}

func listProject(project config.Project) listedProject {
	project = project.Masked()
	info, err := os.Stat(project.Folder())
	return listedProject{project.Folder(), project.Setup, project.Teardown, err == nil && info.IsDir()}
}

func (a *app) projectCommand() *cobra.Command {
	folders := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	var yes bool
	remove := &cobra.Command{
		Use: "remove DIR", Short: "Take a project off the list; its files stay", Args: cobra.ExactArgs(1), ValidArgsFunction: folders,
		RunE: a.run(func(ctx context.Context, h *remote.Home, args []string) error {
			return a.removeProject(ctx, h.Access, args[0], yes)
		}),
	}
	remove.Flags().BoolVarP(&yes, "yes", "y", false, "drop its setup and teardown commands without asking")
	return parent("project", "Register the folders that a remote chat's file tools may reach",
		a.reports(&cobra.Command{Use: "add DIR", Short: "Register a project", Args: cobra.ExactArgs(1), ValidArgsFunction: folders, RunE: a.run(a.addProject)}),
		a.reports(&cobra.Command{Use: "list", Short: "List the registered projects", Args: cobra.NoArgs, RunE: a.run(a.listProjects)}),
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

func (a *app) removeProject(ctx context.Context, access *commander.Switch, dir string, yes bool) error {
	project, err := access.RemoveProject(ctx, dir, yes)
	if fault.Is(err, commander.CodeHasCommands) {
		if err = a.confirm("Remove "+project.Folder()+"?", "Its commands go with it: "+commander.Commands(project)+"."); err == nil {
			project, err = access.RemoveProject(ctx, dir, true)
		}
	}
	if err != nil {
		return err
	}
	return a.projectChanged(ctx, access, project, func() {
		a.say("Removed %s from the list. Its files are untouched.", plain.Line(project.Folder()))
		if commands := commander.Commands(project); commands != "" {
			a.say("Its commands went with it: %s.", commands)
		}
	})
}

func (a *app) projectChanged(ctx context.Context, access *commander.Switch, project config.Project, text func()) error {
	if err := a.report(listProject(project), text); err != nil {
		return err
	}
	return access.Follow(ctx)
}

func (a *app) listProjects(_ context.Context, h *remote.Home, _ []string) error {
	projects, rows := []listedProject{}, [][]string{{"PROJECT", "SETUP", "TEARDOWN"}}
	for _, entry := range h.Settings().Projects {
		project := listProject(entry)
		projects = append(projects, project)
		if !project.Exists {
			project.Path += " (missing)"
		}
		rows = append(rows, []string{project.Path, project.Setup, project.Teardown})
	}
	return a.report(projects, func() {
		if len(projects) == 0 {
			a.say("No project is registered. To register one: multichat project add DIR")
		} else {
			a.table(rows)
		}
	})
}
