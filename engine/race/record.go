// Package race is what is kept of a race, and all that is decided from that alone: who can
// win, in which order and why, and what its judge is asked. Package racing takes the steps.
package race

import (
	"slices"
	"time"

	"multichat/engine/check"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// ID names a race for good.
type ID = session.RaceID

// Phase is how far a race's life has come.
type Phase string

// The phases.
const (
	Forming Phase = "forming" // if its starter dies now, it is taken back
	Open    Phase = "open"
	Halted  Phase = "halted"
	Picked  Phase = "picked"
)

// Record is one race. It changes only under the store's lock.
type Record struct {
	ID      ID        `json:"id"`
	Name    string    `json:"name"`
	Task    string    `json:"task"`
	Started time.Time `json:"started"`
	Phase   Phase     `json:"phase"`
	// Closing is set until the sessions have been closed after a stop, or put away after a pick.
	Closing bool `json:"closing,omitempty"`

	Project     workspace.Workspace `json:"project"` // at the folder where the check runs
	Into        gitops.Branch       `json:"into"`
	Limit       time.Duration       `json:"limit"` // for the task, and for each follow-up
	Check       Check               `json:"check"`
	Judge       room.ModelName      `json:"judge,omitempty"`
	Room        room.ID             `json:"room,omitempty"` // of the contestants that are models
	JudgeRoom   room.ID             `json:"judgeRoom,omitempty"`
	Contestants []Contestant        `json:"contestants"`

	Base    *Outcome         `json:"base,omitempty"`
	Verdict *Verdict         `json:"verdict,omitempty"`
	Unsent  *Unsent          `json:"unsent,omitempty"`
	Pick    *Pick            `json:"pick,omitempty"`
	Landing *session.Landing `json:"landing,omitempty"` // how the latest pick ended
}

// Check is settled at the start, so that all contestants get the same.
type Check struct {
	Command string        `json:"command"`         // empty if there is none
	Given   bool          `json:"given,omitempty"` // in place of the project's
	Limit   time.Duration `json:"limit"`
}

// An Outcome is a check that has ended, or else why there is none.
type Outcome struct {
	Check   *session.Check `json:"check,omitempty"`
	Trouble string         `json:"trouble,omitempty"`
}

// Passed is false for nil too.
func (o *Outcome) Passed() bool {
	return o != nil && o.Check != nil && o.Check.State == session.CheckPassed
}

// Failed is false for nil too.
func (o *Outcome) Failed() bool { return o != nil && o.Check != nil && o.Check.Failure != "" }

// Unsent is how a race stood before the follow-up that is being sent.
type Unsent struct {
	Phase   Phase            `json:"phase"`
	Landing *session.Landing `json:"landing,omitempty"`
	To      []Contestant     `json:"to"`
}

// A Pick is under way, or has landed.
type Pick struct {
	Contestant Name       `json:"contestant"`
	Since      time.Time  `json:"since"`
	From       session.ID `json:"from,omitempty"` // the session that asked, which is not closed
}

// Name is a contestant's, within its race.
type Name string

// A Contestant is an agent or a model, in a session of its own.
type Contestant struct {
	Name    Name        `json:"name"`
	Who     string      `json:"who"` // the agent's name, or the model's
	Session session.ID  `json:"session"`
	Chat    room.ChatID `json:"chat,omitempty"` // of a model

	// Round grows whenever it goes back to work or to the check. What was begun for an earlier one is dropped.
	Round     int           `json:"round"`
	Began     time.Time     `json:"began"`            // its latest prompt's time, moved on by any time that the machine was down
	Worked    time.Duration `json:"worked,omitempty"` // before that, or once it has ended in all
	FollowUps []string      `json:"followUps,omitempty"`
	Resumes   int           `json:"resumes,omitempty"`
	// Prompted is when it was last given its work. A session that has started since does not know that it is to go on.
	Prompted time.Time `json:"prompted"`
	// Wakes counts the times in a row that it went back to work before it had a result, and Spent is what those cost it of its limit.
	Wakes int           `json:"wakes,omitempty"`
	Spent time.Duration `json:"spent,omitempty"`

	End    State       `json:"end,omitempty"` // empty while it works
	Cause  string      `json:"cause,omitempty"`
	Reply  string      `json:"reply,omitempty"`
	Usage  *room.Usage `json:"usage,omitempty"`
	Away   State       `json:"away,omitempty"` // Gone while it has no worktree; Landed while the branch has all of its work, without a pick
	Kept   string      `json:"kept,omitempty"` // why a pick has not put it away
	Step   string      `json:"step,omitempty"`
	Work   Work        `json:"work"`
	Result *Result     `json:"result,omitempty"`
	// Rewritten is the first few files that have changed while it was checked, and that are part of its work since.
	Rewritten []string `json:"rewritten,omitempty"`
	// Refusal is its latest landing, if that failed by its own fault. It counts while its files are still those of RefusedTree.
	Refusal     *session.Landing `json:"refusal,omitempty"`
	RefusedTree gitops.SHA       `json:"refusedTree,omitempty"`
	// Merged is set once the branch has taken its work without a pick. Uncompared is set until it has been
	// asked whether the branch has all of that, after each further turn or edit.
	Merged     bool `json:"merged,omitempty"`
	Uncompared bool `json:"uncompared,omitempty"`
	// Unsteady counts the checks in a row during which its files changed.
	Unsteady int `json:"unsteady,omitempty"`
}

// Work is a contestant's files at one moment.
type Work struct {
	gitops.Size
	Tree  gitops.SHA `json:"tree,omitempty"`
	Sum   Sum        `json:"sum,omitempty"`   // empty if it has changed nothing
	Paths []string   `json:"paths,omitempty"` // the first few
	Tests []string   `json:"tests,omitempty"` // the first few of the base's that it changes or deletes
	// Scripts are those of the Paths that the check's command runs.
	Scripts []string     `json:"scripts,omitempty"`
	Aside   *check.Aside `json:"aside,omitempty"`
	// Row is the tree that its session's row had then, which may lag or be reckoned otherwise.
	Row gitops.SHA `json:"row,omitempty"`
}

// A Sum is the same for identical changes.
type Sum string

// A Result speaks for the contestant's Work. Its Outcome is zero where there was nothing to check.
type Result struct {
	Outcome
	// BaseTests is the check with the base's tests put back, for one that passed with others.
	BaseTests *Outcome `json:"baseTests,omitempty"`
}

// Reopen sends it back to work, with the whole time limit.
func (c *Contestant) Reopen(now time.Time) {
	c.Worked = c.Time(now)
	c.Began, c.Prompted, c.End, c.Cause, c.Reply = now, now, "", "", ""
	c.Resumes, c.Unsteady, c.Wakes, c.Spent = 0, 0, 0, 0
	c.Recheck()
}

// Wake is Reopen for work that the race did not ask for. One that never rests for the length of a check soon gets no new time.
func (c *Contestant) Wake(now time.Time) {
	const free = 2
	wakes, spent := c.Wakes+1, c.Spent+now.Sub(c.Began)
	if c.Result != nil {
		wakes = 0
	}
	if c.Reopen(now); wakes > free {
		c.Spent = spent
	}
	c.Wakes = wakes
}

// Overdue reports whether its time has run out.
func (c Contestant) Overdue(now time.Time, limit time.Duration) bool {
	return c.Spent+now.Sub(c.Began) > limit
}

// Recheck drops its result.
func (c *Contestant) Recheck() {
	c.Round++
	c.Result, c.Step, c.Uncompared = nil, "", c.Merged
}

// Finish ends its work.
func (c *Contestant) Finish(now time.Time, end State, cause string) {
	c.Worked = c.Time(now)
	c.End, c.Cause, c.Step = end, cause, ""
}

// SetAway takes a contestant out of the race, or with no state lets it back in.
func (r *Record) SetAway(c *Contestant, away State, now time.Time) {
	if c.Away, c.Uncompared = away, c.Merged && away == ""; c.End == "" {
		c.Finish(now, Stopped, "Its session was closed")
	}
	if c.Round++; c.Result == nil && r.Phase != Open {
		c.Result = &Result{}
	}
}

// Time is how long it has worked.
func (c Contestant) Time(now time.Time) time.Duration {
	if c.End != "" {
		return c.Worked
	}
	return c.Worked + max(now.Sub(c.Began), 0)
}

// TouchedTests reports whether it passes only with the base's tests changed or deleted.
func (c Contestant) TouchedTests() bool {
	return c.Result != nil && c.Result.BaseTests != nil && !c.Result.BaseTests.Passed()
}

// Refused is nil unless these very files have failed to land.
func (c Contestant) Refused() *session.Landing {
	if c.RefusedTree != c.Work.Tree || c.Result == nil || c.Away != "" {
		return nil
	}
	return c.Refusal
}

// Settled reports whether nothing more will come of it by itself.
func (c Contestant) Settled() bool { return c.Away != "" || c.End != "" && c.Result != nil }

// Contestant is nil if the race has none of that name.
func (r *Record) Contestant(name Name) *Contestant {
	if i := slices.IndexFunc(r.Contestants, func(c Contestant) bool { return c.Name == name }); i >= 0 {
		return &r.Contestants[i]
	}
	return nil
}

// Settled reports whether all contestants are.
func (r Record) Settled() bool {
	return !slices.ContainsFunc(r.Contestants, func(c Contestant) bool { return !c.Settled() })
}

// NeedsBase reports whether the base has yet to be checked.
func (r Record) NeedsBase() bool { return r.Phase == Open && r.Check.Command != "" && r.Base == nil }

// Picking reports whether a pick is under way.
func (r Record) Picking() bool { return r.Pick != nil && r.Phase != Picked }

// Due reports whether a runner has work to do.
func (r Record) Due() bool {
	return r.Closing || r.Unsent != nil || r.Picking() || r.undecided()
}

// undecided reports whether anything that the ranking rests on is still to come.
func (r Record) undecided() bool {
	return r.Phase == Forming || r.Phase == Open && (!r.Settled() || r.NeedsBase() || r.NeedsJudge())
}
