package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// briefStart is as much of a brief as is searched for its task, at each key.
const briefStart = 2000

// launch opens the form for a new session at once, so that nothing typed after
// the key is taken for a command. The agents follow when the PATH has been searched.
func (p *Pane) launch() tea.Cmd {
	brief := &kit.Field{Label: "Brief", Rows: min(max(p.Height-18, 2), 10), Help: "The agent's first prompt. Without one, it starts and waits"}
	program := &kit.Field{Label: "Agent", Help: "An agent, or any program and its arguments", Empty: "the last one used"}
	task := &kit.Field{Label: "Task", Help: "A few words, which also name the branch"}
	project := kit.Filled(p.Folder, kit.Field{Label: "Project", Help: "The folder to work on", Choices: p.Projects()})
	base := &kit.Field{Label: "Base", Help: "A branch, tag or commit to start from", Empty: "the project's HEAD"}
	task.Caption = func() string {
		if len(task.Value) > 0 {
			return ""
		}
		return cmp.Or(ops.TaskOf(string(brief.Value[:min(len(brief.Value), briefStart)])), "the brief's first words")
	}
	f := &kit.Form{Window: p.Window, Title: "New session", Verb: "Start", Fields: []*kit.Field{brief, program, task, project, base}}
	f.KeepDraft("brief")
	f.Send = func() tea.Cmd {
		request := ops.StartRequest{
			Project: config.Project{Path: project.String()}.Folder(), Task: task.String(), Prompt: brief.String(), From: base.String(),
			Terminal: true, Size: p.HostSize(),
		}
		return p.start(f, request, program.String(), program.Choices != nil)
	}
	return tea.Batch(p.Ask(f), func() tea.Msg {
		choice, _ := ops.OfferAgents.Run(p.Ctx, p.Home, ops.Nothing{})
		return kit.Result(kit.Just(func() {
			for _, agent := range choice.Agents {
				program.Choices = append(program.Choices, kit.Choice{Name: agent.Name, Value: agent.Name})
			}
			if program.Empty = "your shell"; len(program.Value) == 0 {
				program.Set(choice.Usual)
			}
		}))
	})
}

// withProgram takes an agent's name, or else a command line.
func withProgram(request ops.StartRequest, typed string, choice ops.AgentChoice) (_ ops.StartRequest, err error) {
	if choice.Has(typed) {
		request.Agent = typed
	} else if request.Program, err = config.ParseCommand(typed); err != nil {
		err = fault.Invalid("PROGRAM_INVALID", "cannot read the program: %w", err).Next("Give one program and its arguments, and close every quote.")
	}
	return request, err
}

// start takes no program for the shell, or for the usual agent if the form has yet to offer that.
func (p *Pane) start(f *kit.Form, request ops.StartRequest, program string, offered bool) tea.Cmd {
	asked := time.Now()
	return p.WorkThen("Starting "+kit.Dotted(filepath.Base(request.Project), cmp.Or(request.Task, ops.TaskOf(request.Prompt))), func(ctx context.Context) kit.Result {
		choice, _ := ops.OfferAgents.Run(ctx, p.Home, ops.Nothing{})
		if !offered {
			program = cmp.Or(program, choice.Usual)
		}
		var started ops.Started
		request, err := withProgram(request, program, choice)
		if err == nil {
			started, err = ops.StartSession.Run(ctx, p.Home, request)
		}
		if fault.Is(err, "NO_AGENT") {
			err = fault.Invalid("NO_AGENT", "%s is no agent, so nothing would take the brief", cmp.Or(program, "the shell")).
				Next("Choose an agent, or empty the brief. The agents setting makes an agent of any program.")
		}
		if err == nil && started.AgentName != "" {
			_, _ = ops.RememberAgent.Run(ctx, p.Home, ops.UsualAgent{Typed: program}) // the session runs all the same
		}
		return func() tea.Cmd {
			if cmd := f.Done(err); err != nil {
				return cmd
			}
			p.point(started.ID)
			p.watchStart(started.ID, asked)
			if len(started.Notes) == 0 {
				return p.Toast.Say(kit.Good, "Started "+pane.Mention(started.Facts)+".")
			}
			return p.Tell(kit.Warn, "Started "+pane.Mention(started.Facts), kit.Text.Lines(strings.Join(started.Notes, "\n"))...)
		}
	})
}
