package session

import (
	"time"

	"multichat/engine/fault"
	"multichat/gitops"
)

// LandingState is how far a session's landing has come.
type LandingState string

// The states.
const (
	LandingQueued   LandingState = "QUEUED"
	LandingChecking LandingState = "CHECKING"
	LandingTidying  LandingState = "TIDYING" // the branch has moved, and the session is being put away
	LandingLanded   LandingState = "LANDED"
	LandingFailed   LandingState = "FAILED" // also refused or stopped: see its code
)

// Landing is a session's way through the landing queue.
type Landing struct {
	Session ID            `json:"session"`
	Title   string        `json:"title"` // the user's text
	State   LandingState  `json:"state" jsonschema:"QUEUED, CHECKING, TIDYING, LANDED or FAILED."`
	Landed  bool          `json:"landed"`
	Into    gitops.Branch `json:"into"`
	Commit  gitops.SHA    `json:"commit" jsonschema:"Where the branch was moved to, which is the commit that passed."`
	Checked bool          `json:"checked" jsonschema:"False if it landed with no check."`
	Code    fault.Code    `json:"code"`
	Error   string        `json:"error,omitempty"`
	Hint    string        `json:"hint,omitempty"`
	Log     string        `json:"log"`
	// Step says what it waits for, or what is being done, such as "checking with 2 others".
	Step    string    `json:"step,omitempty"`
	Removed bool      `json:"removed" jsonschema:"Its worktree is in the trash."`
	Kept    string    `json:"kept,omitempty" jsonschema:"Why a session that landed was not put away."`
	Notes   []string  `json:"notes,omitempty"`
	Since   time.Time `json:"since"` // when this state began
}

// Over reports whether nothing more will come of it.
func (l Landing) Over() bool { return l.State == LandingLanded || l.State == LandingFailed }
