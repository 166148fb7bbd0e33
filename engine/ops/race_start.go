package ops

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/race"
	"multichat/engine/racing"
	"multichat/engine/room"
	"multichat/engine/workspace"
)

// StartRaceRequest is one task for several agents and models.
type StartRaceRequest struct {
	Task          string         `json:"task" stdin:"" jsonschema:"The prompt that each contestant gets."`
	With          []string       `json:"with" help:"a contestant, as <WHO>: an agent's name or BACKEND/MODEL; repeat it, or use commas" jsonschema:"The contestants, each an agent's name or BACKEND/MODEL. One may come several times."`
	Name          string         `json:"name,omitempty" help:"the race's <NAME> (default: the task's first three words)" jsonschema:"The race's name (default: the task's first three words)."`
	Check         string         `json:"check,omitempty" help:"run <COMMAND> in place of the project's check, also when the pick lands" jsonschema:"A command line to run in place of the project's check, also when the pick lands."`
	Judge         room.ModelName `json:"judge,omitempty" help:"have <MODEL> rank those that pass; it is sent the task and their diffs" jsonschema:"A BACKEND/MODEL that ranks those that pass, from the task and their diffs."`
	Limit         Seconds        `json:"limitSeconds,omitempty" flag:"timeout" help:"stop a contestant that has worked for <DURATION> (default 1h)" jsonschema:"How long a contestant may work on the task, or on a follow-up (default 3600)."`
	CheckLimit    Seconds        `json:"checkLimitSeconds,omitempty" flag:"check-timeout" help:"fail a check after <DURATION> (default: checkTimeoutMinutes, or --timeout if less)" jsonschema:"How long a check may run (default: the checkTimeoutMinutes setting, or limitSeconds if that is less)."`
	AllowCommands bool           `json:"allowCommands,omitempty" help:"run the models' commands as you, without asking; agents still ask" jsonschema:"Run the commands of contestants that are models without the user's approval. It changes nothing for an agent."`
	Project       string         `json:"project,omitempty" help:"the project's <DIR> (default: the current folder)" jsonschema:"The project's folder (default: the one that the server runs in)."`
	From          string         `json:"from,omitempty" help:"start from <REF> (default: the project's HEAD)" jsonschema:"The ref to start from (default: the project's HEAD)."`
	CanonicalRef  string         `json:"canonicalRef,omitempty" help:"the <REF> that the winner is to land on (default: the branch it starts from)" jsonschema:"The ref that the winner is to land on."`
	ThenWait
	Size Size `json:"-"`
}

// StartRace refuses before anything is made.
var StartRace = Define(Spec{
	Name: "start_race", Route: "POST /api/races", Effect: Executes,
	Summary: "Give one task to several agents and models, each in a session of its own at one base. Each is checked as it finishes, and then all are ranked. " +
		"Nothing lands by itself: follow with wait_race, get_diff on a contestant's session, and pick_race.",
}, func(ctx context.Context, e *engine.Engine, in StartRaceRequest) (RaceReport, error) {
	plan, err := in.plan(ctx, e)
	if err != nil {
		return RaceReport{}, err
	}
	id, notes, err := racing.Steps{Engine: e}.Start(ctx, plan)
	if err != nil {
		return RaceReport{}, err
	}
	return in.report(ctx, e, id, notes...)
})

func (in StartRaceRequest) plan(ctx context.Context, e *engine.Engine) (plan racing.Plan, err error) {
	plan = racing.Plan{
		Name: strings.TrimSpace(in.Name), Check: in.Check, Limit: in.Limit.Duration(), CheckLimit: in.CheckLimit.Duration(), AllowCommands: in.AllowCommands, Size: in.Size,
		Workspace: workspace.Request{Project: in.Project, From: in.From, CanonicalRef: in.CanonicalRef},
	}
	const year = 365 * 24 * 60 * 60
	var names []string
	for _, typed := range in.With {
		for name := range strings.SplitSeq(typed, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	switch plan.Task, err = agent.Prompt(in.Task); {
	case err != nil:
	case in.Limit < 0:
		err = fault.Invalid("USAGE", "a race's time limit cannot be negative").Next("Give a length of time such as 20m or 2h.")
	case max(in.Limit, in.CheckLimit) > year:
		err = fault.Invalid("OUT_OF_RANGE", "a time limit is longer than a year").Next("Give a length of time such as 20m or 2h.")
	case len(names) == 0 || len(names) > config.MaxSlots:
		err = fault.Invalid("OUT_OF_RANGE", "%d contestants are named", len(names)).Next("Name from 1 to %d, each an agent or BACKEND/MODEL.", config.MaxSlots)
	case plan.Name != "":
		err = race.CheckName(plan.Name)
	}
	if err = cmp.Or(err, WithCheck{in.Check, in.CheckLimit}.validate()); err != nil {
		return plan, err
	}
	plan.With = make([]racing.Entrant, len(names))
	errs := make([]error, len(names)+1)
	var asking sync.WaitGroup // a model's server may be slow to answer
	for i, name := range names {
		asking.Go(func() { plan.With[i], errs[i] = entrant(ctx, e, name) })
	}
	if in.Judge != "" {
		plan.Judge, errs[len(names)] = e.Rooms.ConfirmedModel(ctx, in.Judge)
	}
	asking.Wait()
	return plan, cmp.Or(errs...)
}

func entrant(ctx context.Context, e *engine.Engine, name string) (racing.Entrant, error) {
	launch, err := namedAgent(e.Settings.Current(), name)
	switch {
	case fault.Is(err, "AGENT_NOT_FOUND") && strings.Contains(name, "/"):
		model, err := e.Rooms.ConfirmedModel(ctx, room.ModelName(name))
		return racing.Entrant{Model: model}, err
	case fault.Is(err, "AGENT_NOT_FOUND") || err == nil && launch.Name == "":
		var agents []string
		for _, entry := range Agents(e.Settings.Current()) {
			if len(entry.Command) > 0 {
				agents = append(agents, entry.Name)
			}
		}
		err = fault.Invalid("AGENT_NOT_FOUND", "there is no agent %q", name).
			Next("The agents here are: %s. A model is written BACKEND/MODEL: see multichat backend models.", cmp.Or(strings.Join(agents, ", "), "none"))
	}
	return racing.Entrant{Launch: &launch}, err
}
