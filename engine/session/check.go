package session

import (
	"time"

	"multichat/engine/classify"
	"multichat/gitops"
)

// CheckState is how a session's check stands.
type CheckState string

// The states.
const (
	CheckRunning CheckState = "RUNNING"
	CheckPassed  CheckState = "PASSED"
	CheckFailed  CheckState = "FAILED"
	CheckStale   CheckState = "STALE" // the files have changed since
)

// Check is the latest run of the project's check in a session.
type Check struct {
	State   CheckState `json:"state" jsonschema:"RUNNING, PASSED, FAILED, or STALE once the files have changed."`
	Commit  gitops.SHA `json:"commit"`         // HEAD when it began
	Tree    gitops.SHA `json:"tree,omitempty"` // the files that it speaks for, uncommitted ones too
	Log     string     `json:"log"`
	Command string     `json:"command"`
	Job     int        `json:"job"`
	Failure string     `json:"failure,omitempty"` // such as "exit 1". A STALE one keeps it
	Since   time.Time  `json:"since"`             // when it began, or ended
}

// At is the check as it stands for these files. An empty tree is one that is not known.
func (c *Check) At(tree gitops.SHA) *Check {
	if c == nil || c.State == CheckRunning || tree == "" || tree == c.Tree {
		return c
	}
	stale := *c
	stale.State = CheckStale
	return &stale
}

// SetCheck records the session's check; nil is none. tree, if known, is its files as the caller has just seen them.
func (o *Owner) SetCheck(check *Check, tree gitops.SHA) error {
	if tree != "" { // the summary may be a moment behind, and would make the result look stale
		o.live.mu.Lock()
		o.live.now.Git.Tree = tree
		o.live.mu.Unlock()
	}
	return o.amend(func(r *Record) { r.Check = check })
}

// HasRested reports whether nothing has begun or ended in the session since that time, and its own program is not at work.
func (o *Owner) HasRested(since time.Time) bool {
	now := o.live.snapshot()
	working := now.Activity.Class != classify.Ready || now.Activity.Agent != nil && now.Activity.Agent.State.Busy()
	return !working && !now.Since.After(since)
}
