package session

import (
	"context"
	"fmt"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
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
	Changed bool          `json:"changed" jsonschema:"False if the branch had all of the work already."`
	Checked bool          `json:"checked" jsonschema:"False if it landed with no check."`
	Code    fault.Code    `json:"code"`
	Error   string        `json:"error,omitempty"`
	Hint    string        `json:"hint,omitempty"`
	Log     string        `json:"log"`
	// Step says what it waits for, or what is being done, such as "checking with 2 others".
	Step    string    `json:"step,omitempty"`
	Removed bool      `json:"removed" jsonschema:"It is closed, and its worktree has been put away."`
	InTrash bool      `json:"inTrash" jsonschema:"It can be restored from there."`
	Output  string    `json:"output,omitempty" jsonschema:"The last lines of a check that failed. A status leaves them out."`
	Kept    string    `json:"kept,omitempty" jsonschema:"Why a session that landed was not put away."`
	Notes   []string  `json:"notes,omitempty"`
	Since   time.Time `json:"since"` // when this state began
}

// Over reports whether nothing more will come of it.
func (l Landing) Over() bool { return l.State == LandingLanded || l.State == LandingFailed }

// Name is its session's, in a sentence.
func (l Landing) Name() string { return Facts{ID: l.Session, Task: l.Title}.Name() }

// Failure is Error, as a sentence that names the session once.
func (l Landing) Failure() string {
	if strings.Contains(l.Error, l.Name()) {
		return l.Error
	}
	return l.Name() + " did not land: " + l.Error
}

// String is how it stands or ended, for people.
func (l Landing) String() string {
	name := l.Name()
	var lines []string
	switch {
	case l.State == LandingFailed:
		lines = []string{fmt.Sprintf("%s: %s", l.Code, l.Failure()), l.Hint}
	case !l.Landed:
		lines = []string{fmt.Sprintf("%s is %s: %s.", name, l.State, l.Step)}
	case !l.Changed:
		lines = []string{fmt.Sprintf("Nothing to land: %s has already taken in all of %s.", l.Into, name)}
	case l.Checked:
		lines = []string{fmt.Sprintf("Landed %s: %s is at %s, which passed the check.", name, l.Into, l.Commit.Short())}
	default:
		lines = []string{fmt.Sprintf("Landed %s: %s is at %s. Nothing was checked, since the project has no check.", name, l.Into, l.Commit.Short())}
	}
	switch {
	case l.InTrash:
		lines = append(lines, "  The session is closed, and its worktree is in the trash.")
	case l.Removed:
		lines = append(lines, "  The session is closed, and its worktree is removed.")
	case l.Kept != "":
		lines = append(lines, "  The session is kept: "+l.Kept+".")
	}
	return plain.Text(strings.TrimSpace(strings.Join(append(lines, l.Notes...), "\n")))
}

// FailedCheck reports whether its log says why it did not land.
func (l Landing) FailedCheck() bool {
	return l.Code == "LAND_CHECK_FAILED" || l.Code == "LAND_SETUP_FAILED"
}

// FailedCommit reports whether Git or a hook refused to commit its work.
func (l Landing) FailedCommit() bool { return l.Code == "COMMIT_FAILED" }

// NoteLanded has the history say where the work of a finished session went.
func (s *Store) NoteLanded(ctx context.Context, l Landing) error {
	unlock, err := s.Lock(ctx, l.Session)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := s.Read(l.Session)
	if err != nil || record.Phase != Finished {
		return err
	}
	return s.amend(record, func(r *Record) { r.End.Landed = fmt.Sprintf("in %s as %s", l.Into, l.Commit.Short()) })
}
