package sessions

import (
	"context"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// launch opens the form for a new session at once, so that nothing typed after
// the key is taken for a command. The agents follow when the PATH has been searched.
func (p *Pane) launch() tea.Cmd {
	project := &kit.Field{Label: "Project", Help: "The folder to work on", Choices: p.projects()}
	task := &kit.Field{Label: "Task", Help: "A few words, which also name the branch"}
	base := &kit.Field{Label: "Base", Help: "A branch, tag or commit to start from", Empty: "the project's HEAD"}
	program := &kit.Field{Label: "Program", Help: "A program and its arguments", Empty: "your shell"}
	project.Set(p.Folder)
	f := &kit.Form{Window: p.Window, Title: "New session", Verb: "Start", Fields: []*kit.Field{project, task, base, program}, Focus: 1}
	f.Send = func() tea.Cmd {
		request := ops.StartRequest{
			Project: config.Project{Path: project.String()}.Folder(), Task: task.String(), From: base.String(),
			Terminal: true, Size: ops.Size{Columns: p.Width, Rows: p.Height},
		}
		return p.start(f, request, program.String())
	}
	return tea.Batch(p.Ask(f), func() tea.Msg {
		agents := ops.Agents(p.Home.Settings())
		return kit.Result(kit.Just(func() {
			for _, agent := range agents {
				program.Choices = append(program.Choices, kit.Choice{Name: agent.Name, Value: agent.Name})
			}
			if len(program.Value) == 0 && len(agents) > 1 && !f.Sending && f.Fields[f.Focus] != program {
				program.Cycle(1)
			}
		}))
	})
}

// projects are the folders worth offering: this one, and those in use or in the settings.
func (p *Pane) projects() []kit.Choice {
	paths := []string{p.Folder}
	for _, v := range p.Sessions() {
		paths = append(paths, v.Project)
	}
	for _, project := range p.Settings().Projects {
		paths = append(paths, project.Folder())
	}
	var choices []kit.Choice
	for _, path := range paths {
		if c := (kit.Choice{Name: filepath.Base(path), Value: path}); path != "" && !slices.Contains(choices, c) {
			choices = append(choices, c)
		}
	}
	return choices
}

// withProgram takes an agent's name, or else a command line.
func withProgram(request ops.StartRequest, typed string, agents []config.Agent) (_ ops.StartRequest, err error) {
	if slices.ContainsFunc(agents, func(a config.Agent) bool { return a.Name == typed }) {
		request.Agent = typed
	} else if request.Program, err = config.ParseCommand(typed); err != nil {
		err = fault.Invalid("PROGRAM_INVALID", "cannot read the program: %w", err).Next("Give one program and its arguments, and close every quote.")
	}
	return request, err
}

func (p *Pane) start(f *kit.Form, request ops.StartRequest, program string) tea.Cmd {
	return p.WorkThen("Starting "+kit.Dotted(filepath.Base(request.Project), request.Task), func(ctx context.Context) kit.Result {
		var started ops.Started
		request, err := withProgram(request, program, ops.Agents(p.Home.Settings()))
		if err == nil {
			started, err = ops.StartSession.Run(ctx, p.Home, request)
		}
		return func() tea.Cmd {
			if cmd := f.Done(err); err != nil {
				return cmd
			}
			p.table.Awaited = string(started.ID)
			if len(started.Notes) == 0 {
				return p.Toast.Say(kit.Good, "Started "+started.Slot.String()+". Enter attaches to it, and Ctrl-] comes back here.")
			}
			var notes []kit.Line
			for _, note := range started.Notes {
				notes = append(notes, kit.Text.Lines(note)...)
			}
			return p.Tell(kit.Warn, "Started "+started.Slot.String(), notes...)
		}
	})
}

// attach hands the terminal to a session until the user detaches or it ends.
func attach(c *pane.Context, v session.View) tea.Cmd {
	return c.HandOver(func() (string, error) {
		viewer, err := c.Home.Attach(c.Ctx, ops.In(v.ID), false, c.Streams)
		if err == nil {
			err = viewer.Run()
		}
		return viewer.Outcome().String(), err
	})
}
