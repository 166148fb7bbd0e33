package room

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/fault"
)

// The codes that faces act on.
const (
	CodeNotFound    fault.Code = "ROOM_NOT_FOUND"
	CodeNotSettled  fault.Code = "ROOM_NOT_SETTLED"
	CodeNoModel     fault.Code = "AGENT_SELECTION_REQUIRED" // a prompt is for a chat that has no model
	CodeContextFull fault.Code = "CONTEXT_FULL"
)

// Failure is why a turn, a compile or a tool failed.
type Failure struct {
	Error     string `json:"error"`
	ErrorCode string `json:"errorCode,omitempty"`
	Hint      string `json:"hint,omitempty"`
}

func failureOf(err error) Failure {
	const longest = 2000
	f := fault.From(err)
	return Failure{Error: cmp.Or(clip(f.Error(), longest), "it failed"), ErrorCode: string(f.Code), Hint: f.Hint}
}

// err is nil where nothing failed.
func (f Failure) err() error {
	if f.Error == "" {
		return nil
	}
	return fault.Failed(fault.Code(f.ErrorCode), "%s", f.Error).Next("%s", f.Hint)
}

// Blockage is the fault ROOM_BLOCKED if a chat is blocked, and otherwise nil. A
// failure that several chats share is told once.
func (v View) Blockage() error {
	var failures []Failure
	names := map[Failure][]string{}
	for _, chat := range v.Chats {
		if chat.State == Blocked {
			if !slices.Contains(failures, chat.Failure) {
				failures = append(failures, chat.Failure)
			}
			names[chat.Failure] = append(names[chat.Failure], chat.Name)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	var reasons, hints []string
	for _, f := range failures {
		reasons = append(reasons, fmt.Sprintf("%s: %s", strings.Join(names[f], ", "), f.Error))
		if f.Hint != "" && !slices.Contains(hints, f.Hint) {
			hints = append(hints, f.Hint)
		}
	}
	hints = append(hints, "To retry: multichat room retry "+string(v.ID))
	return fault.Failed("ROOM_BLOCKED", "%s", strings.Join(reasons, "\n")).Next("%s", strings.Join(hints, "\n"))
}
