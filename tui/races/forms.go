package races

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/tui/kit"
)

// newRace opens at once, so that nothing typed after the key is taken for a command. The choices follow.
// One that was left comes back as it was, and the next has the last one's contestants.
func (p *Pane) newRace() tea.Cmd {
	if p.unsent != nil && !p.unsent.Sending {
		p.unsent.Err = nil
		return p.Ask(p.unsent)
	}
	task := &kit.Field{Label: "Task", Rows: min(max(p.Height-21, 2), 8), Help: "The prompt that each contestant gets"}
	with := kit.Filled(p.lastWith, kit.Field{Label: "With", Several: true, Empty: "agents and models; a comma adds another"})
	project := kit.Filled(p.Folder, kit.Field{Label: "Project", Help: "The folder to work on", Choices: p.Projects()})
	check := &kit.Field{Label: "Check", Empty: "the project's", Help: "A command that exits with 0 if all is well"}
	judge := &kit.Field{Label: "Judge", Empty: "none; a model would rank those that pass"}
	limit := &kit.Field{Label: "Time", Empty: "1h", Help: "How long each may work"}
	commands := kit.SwitchField("Auto-run", false, "models run commands as you", "they ask")
	f := p.ChangeForm("New race", "Start", []*kit.Field{task, with, project, check, judge, limit, commands}, func(r *kit.Reading) kit.FormChange {
		request := ops.StartRaceRequest{
			Task: task.String(), Project: config.Project{Path: project.String()}.Folder(), Check: check.String(), Judge: room.ModelName(judge.String()),
			AllowCommands: r.Yes(commands), Size: p.sessions.HostSize(),
			With: slices.DeleteFunc(strings.Split(with.String(), ","), func(name string) bool { return strings.TrimSpace(name) == "" }),
		}
		if limit.String() != "" && request.Limit.Set(limit.String()) != nil {
			r.Wrong(limit, "a length of time such as 20m or 2h")
		}
		if len(request.With) == 0 {
			r.Wrong(with, "agents or models, with commas between them")
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			started, err := ops.StartRace.Run(ctx, p.Home, request)
			return func() tea.Cmd {
				p.unsent, p.lastWith = nil, with.String()
				if p.table.Awaited = string(started.ID); len(started.StartNotes) > 0 {
					return p.Tell(kit.Warn, "Started "+started.Name, kit.Text.Lines(strings.Join(started.StartNotes, "\n"))...)
				}
				return p.Toast.Say(kit.Good, "Started "+started.Name+".")
			}, err
		}
	})
	p.unsent = f
	defer completeStarts(judge)
	return tea.Batch(p.Ask(f), p.OfferModels(judge), func() tea.Msg {
		offer, _ := ops.OfferAgents.Run(p.Ctx, p.Home, ops.Nothing{})
		var agents []kit.Choice
		for _, agent := range offer.Agents {
			if len(agent.Command) > 0 {
				agents = append(agents, kit.Choice{Name: agent.Name, Value: agent.Name})
			}
		}
		return kit.Result(func() tea.Cmd {
			defer completeStarts(with)
			return p.OfferModels(with, agents...)
		})
	})
}

// completeStarts takes the start of a listed model's name for a search, since a race would refuse it.
func completeStarts(f *kit.Field) {
	isValue := f.IsValue
	f.IsValue = func(typed string) bool {
		return slices.ContainsFunc(f.Choices, func(c kit.Choice) bool { return c.Value == typed }) ||
			isValue(typed) && !slices.ContainsFunc(f.Choices, func(c kit.Choice) bool { return strings.HasPrefix(c.Value, typed) })
	}
}

// askFollowUp sends to all if none is named. After a refusal the form stays, for those that have not had it.
func (p *Pane) askFollowUp(v race.View, to []race.Name) tea.Cmd {
	b, prompt := p.board, &kit.Field{Label: "Prompt", Rows: 6, Help: "Afterwards they are checked and ranked again"}
	f := &kit.Form{Window: p.Window, Title: "Tell all of " + v.Name, Verb: "Send", Fields: []*kit.Field{prompt}}
	if to != nil {
		f.Title = "Tell " + plain.Join(to)
	}
	f.KeepDraft("follow-up " + string(v.ID) + plain.Join(to))
	f.Send = func() tea.Cmd {
		request := ops.FollowUpRequest{InRace: in(v), Text: prompt.String()}
		for _, name := range to {
			request.To = append(request.To, string(name))
		}
		return p.WorkThen("Sending", func(ctx context.Context) kit.Result {
			said, refused, err := send(ctx, p.Context, request)
			return func() tea.Cmd {
				if refused != nil {
					to, f.Title = refused, "Tell "+plain.Join(refused)
				}
				if err != nil {
					return f.Done(err)
				}
				b.marked = nil
				return tea.Batch(f.Done(nil), p.Toast.Say(kit.Good, said))
			}
		})
	}
	return p.Ask(f)
}
