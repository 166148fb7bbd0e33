package ops

import (
	"context"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/racing"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// PickRequest names the contestant to land.
type PickRequest struct {
	InRace
	Contestant string     `json:"contestant,omitempty" jsonschema:"A contestant's name or session (default: the winner)."`
	Squash     bool       `json:"squash,omitempty" jsonschema:"Make one ordinary commit of it."`
	Message    string     `json:"message,omitempty" short:"m" stdin:"" help:"the <TEXT> of the commits that it makes (default: the task's first words)" jsonschema:"The message of the commits that it makes (default: the task's first words)."`
	Seen       gitops.SHA `json:"seen,omitempty" help:"land only the files with this <TREE>, from race show --json" jsonschema:"The contestant's tree, as get_race gave it (default: the one that was last shown). Other files are refused."`
	Detach     bool       `json:"detach,omitempty" jsonschema:"Return once it is queued, and go on in the background."`
	Timeout    Seconds    `json:"timeoutSeconds,omitempty" flag:"-"`
	// Progress, if set, hears how the landing stands while the caller waits.
	Progress func(session.Landing) `json:"-"`
}

// Picked is the race after a pick. Its landing says how that went.
type Picked struct{ RaceReport }

// ExitStatus is 1 if it did not land.
func (p Picked) ExitStatus() int {
	if p.Landing != nil && p.Landing.State == session.LandingFailed {
		return int(fault.KindFailed)
	}
	return 0
}

// Pick never asks.
var Pick = Define(Spec{
	Name: "pick_race", Route: "POST /api/races/{race}/pick", Effect: Executes,
	Summary: "Commit the work of a race's winner, or of the named contestant, exactly as it was last shown, and land it through the queue. " +
		"Only once it has landed do the others go to the trash. See landing for the outcome; while the state is LANDING, call wait_race.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, in PickRequest) (picked Picked, err error) {
	if seen := string(in.Seen); seen != "" && (len(seen) < 7 || !state.IsHex(seen)) {
		return picked, fault.Invalid("USAGE", "%q names no tree", plain.Clip(seen, 70)).Next("Give a contestant's tree from race show --json, or its first 7 digits at least.")
	}
	choice := racing.Choice{Race: id, Contestant: in.Contestant, Seen: in.Seen, Viewer: viewerOf(ctx), Squash: in.Squash, Message: in.Message}
	if in.Detach || in.Timeout != 0 {
		err = s.PickDetached(ctx, choice)
	} else {
		err = s.Pick(ctx, choice, func(l session.Landing) {
			if in.Progress != nil {
				in.Progress(l)
			}
		})
		ctx = context.WithoutCancel(ctx) // a landing that was stopped is a result too
	}
	if err != nil {
		return picked, err
	}
	if !in.Detach {
		limited, cancel := context.WithTimeout(ctx, in.Timeout.orForever())
		defer cancel()
		s.AwaitPick(limited, id)
	}
	if picked.View, err = s.Look(ctx, id); picked.Landing != nil {
		picked.Landing = &withOutput(Landings{*picked.Landing})[0]
	}
	picked.TimedOut = !in.Detach && picked.State == race.Landing
	return picked, err
}))
