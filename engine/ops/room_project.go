package ops

import "multichat/engine/room"

// ProjectChange is room.ProjectChange, with names for the faces.
type ProjectChange struct {
	AllowCommands *bool    `json:"allowCommands,omitempty" help:"run the chats' commands as you, without asking" jsonschema:"With a project: run the chats' commands without the user's approval."`
	TurnSteps     *int     `json:"turnSteps,omitempty" help:"with a project, end a turn after <N> steps (250 in a new room)" jsonschema:"With a project: the most steps in one turn (250)."`
	TurnSeconds   *Seconds `json:"turnSeconds,omitempty" flag:"turn-time" help:"with a project, end a turn after <DURATION> of work (2h in a new room)" jsonschema:"With a project: the most seconds of work in one turn (7200)."`
	TurnTokens    *int     `json:"turnTokens,omitempty" help:"with a project, end a turn after <N> tokens in and out (20000000 in a new room)" jsonschema:"With a project: the most tokens, in and out, in one turn (20000000)."`
}

func (in ProjectChange) change() room.ProjectChange {
	return room.ProjectChange{AllowCommands: in.AllowCommands, Steps: in.TurnSteps, Seconds: (*float64)(in.TurnSeconds), Tokens: in.TurnTokens}
}
