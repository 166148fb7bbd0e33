package access

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/tui/kit"
)

// setUp opens the form for the project that a folder is in, with the setup and the checks that its files call for on offer.
func (p *projectsPage) setUp(dir string, isListed bool) tea.Cmd {
	return p.WorkThen("Reading "+dir, func(ctx context.Context) kit.Result {
		project, suggested := p.Home.ProjectFor(ctx, dir)
		return func() tea.Cmd { return p.Ask(p.settingsForm(project.Masked(), suggested, isListed)) }
	})
}

// settingsForm sends only what was changed, so a secret that it shows masked stays as it is.
func (p *projectsPage) settingsForm(was config.Project, suggested ops.Suggestions, isListed bool) *kit.Form {
	folder := kit.Filled(was.Folder(), kit.Field{Label: "Folder", Help: "Saving does not open it to remote chats"})
	setup := kit.Filled(was.Setup, kit.Field{Label: "Setup", Help: "Runs in each new worktree", Empty: "none"})
	teardown := kit.Filled(was.Teardown, kit.Field{Label: "Teardown", Help: "Runs when a session ends", Empty: "none"})
	ports := kit.Filled(was.PortList(), kit.Field{Label: "Ports", Help: "Names of further ports: api gives PORT_API", Empty: "only PORT"})
	env := kit.Filled(strings.Join(was.Env.Pairs(), "\n"), kit.Field{Label: "Env", Help: "NAME=value, one to a line. ${PORT} is filled in", Rows: 4})
	check := kit.Filled(was.Check, kit.Field{Label: "Check", Help: "Says whether a commit is good, before it lands", Empty: "none"})
	if suggested.Setup != "" {
		setup.Choices = []kit.Choice{{Name: "none"}, {Name: suggested.Setup, Value: suggested.Setup}}
	}
	check.Choices = []kit.Choice{{Name: "none"}}
	for _, proposed := range suggested.Checks {
		check.Choices = append(check.Choices, kit.Choice{Name: proposed.Command, Value: proposed.Command})
	}
	title, fields := "Set a project up", []*kit.Field{folder, setup, teardown, check, ports, env}
	if isListed {
		title, fields = "Set up "+was.Path, fields[1:]
	}
	return p.ChangeForm(title, "Save", fields, func(*kit.Reading) kit.FormChange {
		request := ops.ProjectRequest{Dir: typedFolder(folder)}
		before := was
		if request.Dir != was.Folder() {
			before = config.Project{}
		}
		request.Env, request.UnsetEnv = changedVariables(before.Env, env.String())
		changed := slices.Clone(request.Env)
		if setup.String() != before.Setup {
			request.Setup, changed = new(setup.String()), append(changed, setup.String())
		}
		if teardown.String() != before.Teardown {
			request.Teardown, changed = new(teardown.String()), append(changed, teardown.String())
		}
		if check.String() != before.Check {
			request.Check, changed = new(check.String()), append(changed, check.String())
		}
		if ports.String() != before.PortList() {
			request.Ports = []string{ports.String()}
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if strings.Contains(strings.Join(changed, " "), "***") {
				return nil, fault.Invalid("USAGE", "*** stands for a secret, and would be saved in its place").Next("Type the secret again.")
			}
			saved, err := ops.SetProject.Run(ctx, p.Home, request)
			return func() tea.Cmd {
				p.table.Awaited = saved.Path
				return p.Toast.Say(kit.Good, "Saved for new sessions of "+saved.Path+".")
			}, err
		}
	})
}

// changedVariables compares the lines that were typed with those that were shown.
func changedVariables(was config.Variables, typed string) (set, unset []string) {
	typed = "\n" + typed + "\n"
	for _, pair := range was.Pairs() {
		if rest := strings.Replace(typed, "\n"+strings.TrimSpace(pair)+"\n", "\n", 1); rest != typed { // also a value of several lines
			typed = rest
		} else {
			name, _, _ := strings.Cut(pair, "=")
			unset = append(unset, name)
		}
	}
	for line := range strings.Lines(typed) {
		if line = strings.TrimSpace(line); line != "" {
			set = append(set, strings.TrimPrefix(line, "export "))
		}
	}
	return set, unset
}

// typedFolder takes a path as Explorer copies it, too.
func typedFolder(f *kit.Field) string { return strings.Trim(f.String(), `"`) }
