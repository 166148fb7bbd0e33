package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/commander"
)

// projectsPage lists the registered projects.
type projectsPage struct {
	still
	*desk
	door  *commander.Switch
	table table[config.Project]
}

func newProjectsPage(r *remoteItem) *projectsPage {
	type row = config.Project
	return &projectsPage{desk: r.desk, door: r.door, table: table[row]{key: func(p row) string { return p.Path }, columns: []column[row]{
		{title: "Project", least: 20, share: 3, cell: func(p row) line { return strong.of(p.Path) }},
		{title: "Setup", share: 1, cell: func(p row) line { return muted.of(p.Masked().Setup) }},
		{title: "Teardown", share: 1, cell: func(p row) line { return muted.of(p.Masked().Teardown) }},
	}}}
}

func (p *projectsPage) actions() []action {
	project, found := p.table.selected()
	return append([]action{
		bind("a n", "add", "Register a project", p.add),
		bind("x delete", "remove", "Take it off the list, after asking", func() tea.Cmd { return p.remove(project) }).when(found),
	}, p.table.actions()...)
}

func (p *projectsPage) draw(width, height int) []line {
	p.table.set(p.settings().Projects)
	reach := "and the workspaces"
	if roots := p.settings().RemoteRoots; len(roots) > 0 {
		reach = strings.Join(roots, ", ") + " " + reach
	}
	if len(p.table.rows) == 0 {
		return centre(width, height, wrapAll(min(width-4, 72), []line{
			strong.of("No project is registered"), nil, muted.of("A remote chat's file tools may reach the projects, " + reach + "."), muted.of("Press a to register one."),
		}))
	}
	return p.table.above(width, height, footnote(width, 3, strong.of("A remote chat's file tools may reach"),
		text.of("these projects, "+reach+"."), muted.of("Its commands are not limited to them.")))
}

func (p *projectsPage) add() tea.Cmd {
	folder := &field{label: "Folder", help: "A remote chat's file tools may reach all that is in it"}
	folder.set(p.folder)
	f := &form{desk: p.desk, title: "Register a project", verb: "Register", fields: []*field{folder}}
	f.send = func() tea.Cmd {
		dir := strings.Trim(folder.String(), `"`) // as Explorer copies a path
		return p.workThen("Registering "+dir, func(ctx context.Context) result {
			project, added, err := p.door.AddProject(ctx, dir)
			var lagging error
			if err == nil {
				lagging = p.door.Follow(ctx)
			}
			return func() tea.Cmd {
				if cmd := f.done(err); err != nil {
					return cmd
				}
				p.table.awaited = project.Path
				switch {
				case lagging != nil:
					return p.fail(lagging)
				case !added:
					return p.toast.say(good, project.Path+" is registered already.")
				}
				return p.toast.say(good, "Registered "+project.Path+".")
			}
		})
	}
	return p.ask(f)
}

func (p *projectsPage) remove(project config.Project) tea.Cmd {
	lines := []line{strong.of(project.Path), nil, text.of("Its files are not touched.")}
	commands := commander.Commands(project)
	if commands != "" {
		lines = append(lines, warn.of("Its commands go with it: "+commands+"."))
	}
	return p.confirm("Take it off the list?", "Remove", func() tea.Cmd {
		return p.work("Removing "+project.Path, func(ctx context.Context) (string, error) {
			if _, err := p.door.RemoveProject(ctx, project.Path, commands != ""); err != nil {
				return "", err
			}
			return "Removed " + project.Path + " from the list.", p.door.Follow(ctx)
		})
	}, lines...)
}
