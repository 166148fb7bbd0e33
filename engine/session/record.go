// Package session is a session's life: it hands out slots and ports, keeps each
// session's record and log, publishes what live ones are doing, and gives back
// what dead ones held.
package session

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"multichat/engine/agent"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// ID names a session for good: "session-" and 12 hex digits.
type ID string

const idPrefix = "session-"

// ParseID accepts only a whole ID, so the result is safe in a path.
func ParseID(text string) (ID, bool) { return ID(text), state.IsID(text, idPrefix) }

// Key is the ID's hex digits.
func (id ID) Key() string { return strings.TrimPrefix(string(id), idPrefix) }

// Slot is a place in the table, from 1.
type Slot int

func (s Slot) String() string { return "CHAT-" + strconv.Itoa(int(s)) }

// Kind says what a session runs.
type Kind string

const (
	KindShell    Kind = "shell"    // a persistent shell that speaks in replies
	KindTerminal Kind = "terminal" // a program on a pseudo-terminal
	KindRoom     Kind = "room"     // a persistent shell for a chat in a room
	KindExec     Kind = "exec"     // a finished session, for as long as programs run in its worktree
)

// RoomChat names a chat in a room, by their IDs.
type RoomChat struct {
	Room string `json:"room,omitempty"`
	Chat string `json:"chat,omitempty"`
}

// RaceID names a race for good.
type RaceID string

// Phase is how far a session's life has come.
type Phase string

const (
	Creating Phase = "creating" // nothing of the user's is in the workspace yet
	Live     Phase = "live"
	Finished Phase = "finished"
)

// Record is what is kept of a session. While the session is live only its
// owner writes it, and afterwards only the holder of Store.Lock.
type Record struct {
	ID        ID                  `json:"id"`
	Slot      Slot                `json:"slot"`
	Port      int                 `json:"port"`
	Ports     []NamedPort         `json:"ports,omitempty"` // the further ones
	Task      string              `json:"task"`
	Kind      Kind                `json:"kind"`
	Program   string              `json:"program"` // the shell's name, the hosted command line, or a chat's model
	Workspace workspace.Workspace `json:"workspace"`
	// Launch is what its terminal runs, or last ran. It is nil if it never had one, or an earlier release hosted it.
	Launch *agent.Launch `json:"launch,omitempty"`

	// Chat is the one that it was made for. It counts while the Kind is KindRoom.
	Chat RoomChat `json:"chat,omitzero"`

	// Race is the one that it was made for, and Contestant its name there.
	Race       RaceID `json:"race,omitempty"`
	Contestant string `json:"contestant,omitempty"`
	// SetAside is what it hosted before it was resumed as only a shell, or between pipes.
	SetAside *agent.Launch `json:"setAside,omitempty"`
	// Device is the serial number that was held for it, and that multichat resume holds again.
	Device string `json:"device,omitempty"`

	Phase   Phase     `json:"phase"`
	Started time.Time `json:"started"`
	End     End       `json:"end,omitzero"`

	// Borrowed is how a finished session stood before exec gave it a slot, and will stand again.
	Borrowed *Ended `json:"borrowed,omitempty"`

	Owner       proc.Identity `json:"owner"`
	Protocol    int           `json:"protocol,omitempty"`  // what the owner speaks on its socket
	Groups      []proc.Group  `json:"groups,omitempty"`    // none once all have been stopped
	SetupExit   int           `json:"setupExit,omitempty"` // of the project's setup command
	TeardownDue bool          `json:"teardownDue,omitempty"`
	TearingDown proc.Identity `json:"tearingDown,omitzero"` // the shell that runs the teardown command

	Check *Check `json:"check,omitempty"` // as it ended: see Check.At

	// Removed is when cleanup took the worktree away, and is zero while it is there.
	Removed  time.Time `json:"removed,omitzero"`
	Restored time.Time `json:"restored,omitzero"`
}

// HasWorktree reports whether a worktree of the session's should be in place.
func (r Record) HasWorktree() bool { return r.Workspace.Worktree && r.Removed.IsZero() }

// SetupFailure says that the project's setup command failed, if it did.
func (r Record) SetupFailure() string {
	if r.SetupExit == 0 {
		return ""
	}
	return fmt.Sprintf("setup failed with exit %d", r.SetupExit)
}

// Outcome is how the session ended, with all that went wrong in it.
func (r Record) Outcome() string {
	if r.SetupExit == 0 {
		return r.End.String()
	}
	return r.End.String() + "; " + r.SetupFailure()
}

// Reason is why a session ended.
type Reason string

const (
	Exited     Reason = "exited"       // by exit or quit, or its program ended
	EndOfInput Reason = "end-of-input" // it ran all that it was given
	ReaderGone Reason = "reader-gone"
	Signalled  Reason = "signalled"
	Closed     Reason = "closed"
	Expired    Reason = "expired"
	Died       Reason = "died"   // its owner was killed, or the machine went down
	Failed     Reason = "failed" // MultiChat could not go on
)

// End is how a session ended.
type End struct {
	At       time.Time   `json:"at"`
	Reason   Reason      `json:"reason"`
	ExitCode *int        `json:"exitCode,omitempty"`
	Killed   proc.Killed `json:"killed,omitempty"`
	Landed   string      `json:"landed,omitempty"` // where and as what, if a landing put it away
}

// EndBy keeps exitCode only for a session that ended by itself.
func EndBy(reason Reason, exitCode int) End {
	if reason == Exited || reason == EndOfInput {
		return End{Reason: reason, ExitCode: &exitCode}
	}
	return End{Reason: reason}
}

// Abnormal reports whether the session may have been cut off in mid-task.
func (e End) Abnormal() bool {
	return e.Reason != Exited && e.Reason != EndOfInput && e.Reason != Closed
}

// String is the end in a few words.
func (e End) String() string {
	text := string(e.Reason)
	switch e.Reason {
	case EndOfInput:
		text = "end of input"
	case ReaderGone:
		text = "its chat went away"
	case Signalled:
		text = "stopped by a signal"
	case Closed:
		text = "closed by the user"
	case Expired:
		text = "expired while idle"
	case Died:
		text = "its owner died"
	}
	if e.Landed != "" {
		text = "landed " + e.Landed
	} else if e.ExitCode != nil {
		text += fmt.Sprintf(" (exit %d)", *e.ExitCode)
	}
	if len(e.Killed) > 0 {
		text += "; " + plain.Line(e.Killed.String())
	}
	return text
}

// Ended is what a new owner replaces in a finished session's record.
type Ended struct {
	Slot    Slot        `json:"slot"`
	Port    int         `json:"port"`
	Ports   []NamedPort `json:"ports,omitempty"`
	Kind    Kind        `json:"kind"`
	Program string      `json:"program"`
	Started time.Time   `json:"started"`
	End     End         `json:"end"`
}
