package access

import (
	"context"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/commander"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// projectsPage lists the projects, with their settings.
type projectsPage struct {
	kit.Static
	*pane.Context
	control *commander.Switch
	table   kit.Table[config.Project]
}

func newProjectsPage(r *Item) *projectsPage {
	type row = config.Project
	return &projectsPage{Context: r.Context, control: r.control, table: kit.Table[row]{Key: func(p row) string { return p.Folder() }, Columns: []kit.Column[row]{
		{Title: "Project", Least: 20, Share: 3, Cell: func(p row) kit.Line { return kit.Strong.Of(p.Path) }},
		{Title: "Setup", Share: 1, Cell: func(p row) kit.Line { return kit.Muted.Of(p.Masked().Setup) }},
		{Title: "Check", Share: 1, Cell: func(p row) kit.Line { return kit.Muted.Of(p.Masked().Check) }},
		{Title: "Teardown", Share: 1, GivesWay: 1, Cell: func(p row) kit.Line { return kit.Muted.Of(p.Masked().Teardown) }},
		{Title: "Ports", Share: 1, GivesWay: 2, Cell: func(p row) kit.Line { return kit.Muted.Of(p.PortList()) }},
		{Title: "Env", Share: 1, GivesWay: 3, Cell: func(p row) kit.Line { return kit.Muted.Of(strings.Join(slices.Sorted(maps.Keys(p.Env)), ", ")) }},
		{Title: "Remote", Share: 1, Cell: func(p row) kit.Line { return kit.Text.Of(r.Settings().Reach(p)) }},
	}}}
}

func (p *projectsPage) Actions() []kit.Action {
	project, found := p.table.Selected()
	return append([]kit.Action{
		kit.Bind("e enter", "edit", "Change its setup, teardown, check, ports and variables", func() tea.Cmd { return p.setUp(project.Folder(), true) }).When(found),
		kit.Bind("s", "set up", "Save a setup, teardown, check, ports and variables for a folder", func() tea.Cmd { return p.setUp(p.Folder, false) }),
		kit.Bind("a n", "add", "Let a remote chat's file tools reach a folder", func() tea.Cmd { return p.add(project) }),
		kit.Bind("c", "close", "Close it to a remote chat's file tools; its settings stay", func() tea.Cmd {
			return p.take(project, commander.KeepSettings, "Took "+project.Path+" off the folders for remote chats.")
		}).When(found && project.IsRemote()),
		kit.Bind("x delete", "remove", "Take it off the list, after asking", func() tea.Cmd { return p.remove(project) }).When(found),
	}, p.table.Actions()...)
}

func (p *projectsPage) Draw(width, height int) []kit.Line {
	p.table.Set(p.Settings().Projects)
	reach := "and the workspaces"
	if roots := p.Settings().RemoteRoots; len(roots) > 0 {
		reach = strings.Join(roots, ", ") + " " + reach
	}
	if len(p.table.Rows) == 0 {
		return kit.Centre(width, height, kit.WrapAll(min(width-4, 72), []kit.Line{
			kit.Strong.Of("No project is registered"), nil, kit.Muted.Of("Press s to give one a setup command, a check, variables and ports."), nil,
			kit.Muted.Of("A remote chat's file tools may reach " + strings.TrimPrefix(reach, "and ") + "."), kit.Muted.Of("Press a to let them reach a project too."),
		}))
	}
	return p.table.Above(width, height, kit.Footnote(width, 3, kit.Strong.Of("A remote chat's file tools may reach"),
		kit.Text.Of("the projects with Remote yes, "+reach+"."), kit.Muted.Of("Its commands are not limited to them.")))
}

func (p *projectsPage) add(selected config.Project) tea.Cmd {
	folder := &kit.Field{Label: "Folder", Help: "A remote chat's file tools may reach all that is in it"}
	if folder.Set(p.Folder); !selected.IsRemote() {
		folder.Set(selected.Folder())
	}
	f := &kit.Form{Window: p.Window, Title: "Register a project", Verb: "Register", Fields: []*kit.Field{folder}}
	f.Send = func() tea.Cmd {
		dir := typedFolder(folder)
		return p.WorkThen("Registering "+dir, func(ctx context.Context) kit.Result {
			project, added, err := p.control.AddProject(ctx, dir)
			var lagging error
			if err == nil {
				lagging = p.control.Follow(ctx)
			}
			return func() tea.Cmd {
				if cmd := f.Done(err); err != nil {
					return cmd
				}
				p.table.Awaited = project.Folder()
				switch {
				case lagging != nil:
					return p.Fail(lagging)
				case !added:
					return p.Toast.Say(kit.Good, project.Path+" is registered already.")
				}
				return p.Toast.Say(kit.Good, "Registered "+project.Path+".")
			}
		})
	}
	return p.Ask(f)
}

func (p *projectsPage) remove(project config.Project) tea.Cmd {
	lines := []kit.Line{kit.Strong.Of(project.Path), nil, kit.Text.Of("Its files are not touched.")}
	how := commander.AskFirst
	if saved := project.Saved(); saved != "" {
		how, lines = commander.DropSettings, append(lines, kit.Warn.Of("Its settings go with it: "+saved+"."))
	}
	return p.Confirm("Take it off the list?", "Remove", func() tea.Cmd { return p.take(project, how, "Removed "+project.Path+" from the list.") }, lines...)
}

func (p *projectsPage) take(project config.Project, how commander.Removal, done string) tea.Cmd {
	return p.Work("Removing "+project.Path, func(ctx context.Context) (string, error) {
		if _, err := p.control.RemoveProject(ctx, project.Path, how); err != nil {
			return "", err
		}
		return done, p.control.Follow(ctx)
	})
}
