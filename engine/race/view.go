package race

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"multichat/engine/agent"
	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/gitops"
)

// State is a race or a contestant in one word.
type State string

// The states of a race, of a contestant, and of both.
const (
	Starting State = "STARTING"
	Underway State = "RUNNING"
	Judging  State = "JUDGING"
	Landing  State = "LANDING"

	Working  State = "WORKING"
	NeedsYou State = "NEEDS_YOU"
	Checking State = "CHECKING"
	Empty    State = "EMPTY"
	Crashed  State = "CRASHED"
	TimedOut State = "TIMED_OUT"
	Gone     State = "GONE"

	Done    State = "DONE"
	Stopped State = "STOPPED"
	Landed  State = "LANDED"
)

// Busy reports whether a race goes on by itself.
func (s State) Busy() bool { return s != Done && s != Stopped && s != Landed }

// Summary is a race in a list.
type Summary struct {
	ID          ID        `json:"id"`
	Name        string    `json:"name"`
	State       State     `json:"state" jsonschema:"STARTING, RUNNING, JUDGING, DONE, STOPPED, LANDING or LANDED."`
	Winner      Name      `json:"winner" jsonschema:"A contestant's name. It is empty while the race runs, and if none can be recommended."`
	Picked      Name      `json:"picked" jsonschema:"The contestant that is landing or has landed, by a pick or by land."`
	Title       string    `json:"title"` // the task's first words
	Project     string    `json:"project"`
	ProjectName string    `json:"projectName"`
	Started     time.Time `json:"startedAt"`
	With        []Name    `json:"with"`
	Results     int       `json:"results" jsonschema:"How many of them have a result."`

	refused bool // the winner has failed to land
}

// View is a race at one moment.
type View struct {
	Summary
	Task         string           `json:"task"`
	BaseSHA      gitops.SHA       `json:"baseSha"`
	Into         gitops.Branch    `json:"into"`
	Limit        float64          `json:"limitSeconds"`
	CheckCommand string           `json:"checkCommand" jsonschema:"Empty if nothing is checked."`
	OwnCheck     bool             `json:"-"` // it was given, and is a pick's too
	Base         *session.Check   `json:"baseCheck" jsonschema:"The check on the base. If that passes too, a pass proves less."`
	Judge        room.ModelName   `json:"judge"`
	JudgeError   string           `json:"judgeError,omitempty"`
	Contestants  []Entry          `json:"contestants" jsonschema:"Best first."`
	Landing      *session.Landing `json:"landing"`
	Notes        []string         `json:"notes"`
}

// An Entry is a contestant at one moment.
type Entry struct {
	Name    Name           `json:"name"`
	Who     string         `json:"who"`
	Session session.ID     `json:"session"`
	Slot    session.Slot   `json:"slot,omitempty"`
	State   State          `json:"state" jsonschema:"WORKING, NEEDS_YOU, CHECKING, DONE, EMPTY, CRASHED, TIMED_OUT, STOPPED, LANDED or GONE."`
	Rank    int            `json:"rank" jsonschema:"From 1. It is 0 until it has a result."`
	Check   *session.Check `json:"check"`
	gitops.Size
	TouchedTests bool        `json:"touchedTests" jsonschema:"It passes only with tests of the base changed or deleted, and can be picked only by name."`
	Seconds      float64     `json:"seconds"`
	Usage        *room.Usage `json:"usage"`

	Reason    string         `json:"reason"`
	Verdict   string         `json:"verdict,omitempty" jsonschema:"The judge's words on it."`
	Agrees    []Name         `json:"agreesWith"`
	Paths     []string       `json:"paths" jsonschema:"The first 20 that it changes."`
	Tests     []string       `json:"changedTests"`
	BaseTests *session.Check `json:"baseTestsCheck,omitempty" jsonschema:"The check with the base's tests put back."`
	Tree      gitops.SHA     `json:"tree" jsonschema:"Stands for the files that all of this speaks for. A pick takes it as seen."`
	Aside     *check.Aside   `json:"setAside,omitempty" jsonschema:"New files that appeared during a check, and were moved out of its work."`
	Conflicts []string       `json:"conflicts,omitempty" jsonschema:"The files in which it would conflict with the branch, while its session is live."`
	NotLanded fault.Code     `json:"notLanded,omitempty" jsonschema:"Why these files failed to land, if they have."`
	Question  string         `json:"question,omitempty"`
	Reply     string         `json:"reply,omitempty" jsonschema:"The end of its last words."`
	Kept      string         `json:"kept,omitempty" jsonschema:"After a pick: why its worktree is not in the trash."`
	Setback   Setback        `json:"-"`
}

// Live is what a contestant's session and chat add to the record. It is zero for a race that is over.
type Live struct {
	Row   session.View // zero unless it has a slot
	Usage *room.Usage
}

// Summary needs the record alone.
func (r Record) Summary() Summary {
	s := Summary{
		ID: r.ID, Name: r.Name, State: r.state(), Winner: r.Winner(), Title: agent.Task(r.Task),
		Project: r.Project.Origin, ProjectName: r.Project.Name(), Started: r.Started,
	}
	s.refused = s.Winner != "" && r.Contestant(s.Winner).Refused() != nil
	if r.Pick != nil {
		s.Picked = r.Pick.Contestant
	}
	for _, c := range r.Contestants {
		if c.Settled() {
			s.Results++
		}
		if s.With = append(s.With, c.Name); c.Away == Landed && s.Picked == "" {
			s.Picked = c.Name
		}
	}
	return s
}

func (r Record) state() State {
	switch {
	case r.Phase == Forming:
		return Starting
	case r.Picking() || r.Phase == Picked && r.Closing:
		return Landing
	case r.Phase == Picked:
		return Landed
	case r.NeedsJudge():
		return Judging
	case r.Due():
		return Underway
	case r.Phase == Halted:
		return Stopped
	}
	return Done
}

// View asks live of each contestant.
func (r Record) View(now time.Time, live func(Contestant) Live) View {
	v := View{
		Summary: r.Summary(), Task: r.Task, BaseSHA: r.Project.Base.SHA, Into: r.Into, Limit: r.Limit.Seconds(),
		CheckCommand: plain.Mask(r.Check.Command), OwnCheck: r.Check.Given, Judge: r.Judge, Landing: r.Landing, Notes: r.notes(),
	}
	if r.Base != nil {
		v.Base = r.Base.Check
	}
	if r.wasAsked() {
		v.JudgeError = r.Verdict.Error
	}
	order, rank := r.Order(), 0
	for i, p := range order {
		e := r.entry(p, now, live(p.Contestant))
		if e.Reason = strings.TrimSpace(r.reason(order, i) + r.remarks(p.Contestant, e.Conflicts)); p.class != pending {
			rank++
			e.Rank = rank
		}
		v.Contestants = append(v.Contestants, e)
	}
	return v
}

func (r Record) entry(p Place, now time.Time, live Live) Entry {
	e := Entry{
		Name: p.Name, Who: p.Who, Session: p.Session, Slot: live.Row.Slot, State: cmp.Or(p.End, Working), Size: p.Work.Size, TouchedTests: p.TouchedTests(),
		Seconds: p.Time(now).Round(100 * time.Millisecond).Seconds(), Usage: cmp.Or(live.Usage, p.Usage), Agrees: p.Agrees,
		Paths: append([]string{}, p.Work.Paths...), Tests: append([]string{}, p.Work.Tests...), Tree: p.Work.Tree, Reply: p.Reply, Kept: p.Kept, Aside: p.Work.Aside,
	}
	e.Setback = r.SetbackOf(p.Contestant)
	if l := p.Refused(); l != nil {
		e.NotLanded = l.Code
	}
	for _, conflict := range live.Row.Conflicts {
		if conflict.With == string(live.Row.CanonicalRef) {
			e.Conflicts = conflict.Files
		}
	}
	if p.Result != nil {
		if e.Check = p.Result.Check; p.Result.BaseTests != nil {
			e.BaseTests = p.Result.BaseTests.Check
		}
	} else if c := live.Row.Check; p.End != "" && c != nil && c.State == session.CheckRunning {
		e.Check = c
	}
	if p.judged > 0 && p.judged <= len(r.Verdict.Ranking) {
		e.Verdict = r.Verdict.Ranking[p.judged-1].Reason
	}
	switch {
	case p.class == landed || r.Phase == Picked && r.Pick.Contestant == p.Name:
		e.State = Landed
	case p.class == gone:
		e.State = Gone
	case p.class == empty && p.End == Done:
		e.State = Empty
	case p.class == pending && p.End != "":
		e.State = Checking
	case p.class == pending && live.Row.NeedsUser && live.Row.Agent != nil:
		e.State, e.Question = NeedsYou, live.Row.Agent.Question
	}
	return e
}

// notes are what should be known before a pick.
func (r Record) notes() []string {
	notes := []string{}
	switch {
	case r.Check.Command == "":
		notes = append(notes, "Nothing is checked, since the project had no check and none was given.")
	case r.Base.Passed():
		notes = append(notes, "The base was already green, so a pass does not show that the task is done.")
	case r.Base != nil && r.Base.Trouble != "":
		notes = append(notes, fmt.Sprintf("It is not known whether the base passes: %s.", r.Base.Trouble))
	}
	if r.wasAsked() && r.Verdict.Error != "" {
		notes = append(notes, fmt.Sprintf("The judge failed, so the order is without it: %s", r.Verdict.Error))
	}
	for _, c := range r.Contestants {
		if c.Merged && c.Away == "" && r.Phase != Picked {
			notes = append(notes, fmt.Sprintf("%s was merged earlier, so %s may have some of its work already.", c.Name, r.Into))
		}
	}
	return notes
}

// Entry is zero if the race has no contestant of that name.
func (v View) Entry(name Name) (e Entry) {
	if i := slices.IndexFunc(v.Contestants, func(e Entry) bool { return e.Name == name }); i >= 0 {
		e = v.Contestants[i]
	}
	return e
}
