package access

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/commander"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// projectsPage lists the registered projects.
type projectsPage struct {
	kit.Static
	*pane.Context
	control *commander.Switch
	table   kit.Table[config.Project]
}

func newProjectsPage(r *Item) *projectsPage {
	type row = config.Project
	return &projectsPage{Context: r.Context, control: r.control, table: kit.Table[row]{Key: func(p row) string { return p.Path }, Columns: []kit.Column[row]{
		{Title: "Project", Least: 20, Share: 3, Cell: func(p row) kit.Line { return kit.Strong.Of(p.Path) }},
		{Title: "Setup", Share: 1, Cell: func(p row) kit.Line { return kit.Muted.Of(p.Masked().Setup) }},
		{Title: "Teardown", Share: 1, Cell: func(p row) kit.Line { return kit.Muted.Of(p.Masked().Teardown) }},
	}}}
}

func (p *projectsPage) Actions() []kit.Action {
	project, found := p.table.Selected()
	return append([]kit.Action{
		kit.Bind("a n", "add", "Register a project", p.add),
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
			kit.Strong.Of("No project is registered"), nil, kit.Muted.Of("A remote chat's file tools may reach the projects, " + reach + "."), kit.Muted.Of("Press a to register one."),
		}))
	}
	return p.table.Above(width, height, kit.Footnote(width, 3, kit.Strong.Of("A remote chat's file tools may reach"),
		kit.Text.Of("these projects, "+reach+"."), kit.Muted.Of("Its commands are not limited to them.")))
}

func (p *projectsPage) add() tea.Cmd {
	folder := &kit.Field{Label: "Folder", Help: "A remote chat's file tools may reach all that is in it"}
	folder.Set(p.Folder)
	f := &kit.Form{Window: p.Window, Title: "Register a project", Verb: "Register", Fields: []*kit.Field{folder}}
	f.Send = func() tea.Cmd {
		dir := strings.Trim(folder.String(), `"`) // as Explorer copies a path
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
				p.table.Awaited = project.Path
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
	commands := commander.Commands(project)
	if commands != "" {
		lines = append(lines, kit.Warn.Of("Its commands go with it: "+commands+"."))
	}
	return p.Confirm("Take it off the list?", "Remove", func() tea.Cmd {
		return p.Work("Removing "+project.Path, func(ctx context.Context) (string, error) {
			if _, err := p.control.RemoveProject(ctx, project.Path, commands != ""); err != nil {
				return "", err
			}
			return "Removed " + project.Path + " from the list.", p.control.Follow(ctx)
		})
	}, lines...)
}
