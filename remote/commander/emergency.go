package commander

import (
	"context"
	"io"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

// Step is one step of an emergency stop, as it went. Detail is raw text.
type Step struct {
	Name    StepName `json:"step"`
	Account string   `json:"account"`
	Outcome Outcome  `json:"outcome"`
	Detail  string   `json:"detail"`
}

// StepName says what a step is for.
type StepName string

const (
	StepKill   StepName = "kill"
	StepRevoke StepName = "revoke"
	StepForget StepName = "remove-authorization"
	StepPurge  StepName = "purge-history"
)

// Outcome is how a step went.
type Outcome string

const (
	Done    Outcome = "done"
	Skipped Outcome = "skipped" // there was nothing to do
	Failed  Outcome = "failed"
	Planned Outcome = "planned" // in a dry run
)

// Title is the step in words.
func (s Step) Title() string {
	title := map[StepName]string{
		StepKill: "Kill Desktop Commander", StepRevoke: "Revoke the device", StepForget: "Remove the authorization", StepPurge: "Purge the tool history",
	}[s.Name]
	if s.Account != "" {
		title += " (" + s.Account + ")"
	}
	return title
}

// CodeRevokeFailed means that all else was done.
const CodeRevokeFailed fault.Code = "REVOKE_FAILED"

// RevokeByHand is what is left to the user when the server has confirmed nothing.
const RevokeByHand = "Revoke it by hand: sign in at https://mcp.desktopcommander.app and revoke this machine among your devices."

// EmergencyStop kills Desktop Commander, revokes the device, removes the saved
// authorization and purges the history, for every account. A step that fails
// does not keep the next from running. progress may be nil.
//
// The work is done by a detached process, so it is finished even if the caller
// is closed, or is itself in the tree.
func (s *Switch) EmergencyStop(ctx context.Context, dryRun bool, progress func(Step)) ([]Step, error) {
	steps := []Step{}
	note := func(step Step) {
		if steps = append(steps, step); progress != nil {
			progress(step)
		}
	}
	if dryRun {
		s.stopAll(ctx, true, note)
		return steps, nil
	}
	link, err := s.launch(ctx, "stop-everything")
	if err != nil {
		s.stopAll(ctx, false, note) // better here than not at all
		return steps, verdict(steps)
	}
	defer link.Close()
	for {
		var step Step
		if link.Next(&step) != nil {
			return steps, fault.Failed("EMERGENCY_STOP_INCOMPLETE", "the emergency stop was cut short").Next("Run it again.")
		} else if step.Name == "" {
			return steps, verdict(steps)
		}
		note(step)
	}
}

// StopEverything is the process that EmergencyStop starts. An empty step ends its output.
func (s *Switch) StopEverything(ctx context.Context, out io.Writer) {
	write := func(step Step) { proc.Report(out, step, nil) }
	proc.Report(out, nil, nil)
	s.stopAll(context.WithoutCancel(ctx), false, write)
	write(Step{})
}

func verdict(steps []Step) error {
	failed := slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Outcome != Failed })
	if len(failed) == 0 {
		return nil
	}
	hint := "Mend what they name, and run it again."
	if slices.ContainsFunc(failed, func(s Step) bool { return s.Name == StepRevoke }) {
		if len(failed) == 1 {
			return fault.Failed(CodeRevokeFailed, "remote access is Off, but the server has not confirmed that the device is revoked").Next(RevokeByHand)
		}
		hint += " " + RevokeByHand
	}
	return fault.Failed("EMERGENCY_STOP_INCOMPLETE", "%s of the emergency stop failed", plain.Count(len(failed), "step")).Next("%s", hint)
}

// Revoke is the emergency stop of one account, less the kill. Switch it Off first.
func (s *Switch) Revoke(ctx context.Context, account Account) ([]Step, error) {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return []Step{}, err
	}
	defer release()
	var steps []Step
	s.disown(ctx, account, false, false, func(step Step) { steps = append(steps, step) })
	return steps, verdict(steps)
}
