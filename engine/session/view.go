package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/config"
	"multichat/engine/forecast"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
	"multichat/locks"
)

// State is a session in one word.
type State string

const (
	Free    State = "FREE" // ready for a command
	Idle    State = "IDLE" // ready, and silent for a while
	Working State = "WORKING"
	Leased  State = "LEASED" // doing nothing itself, or ended, and protected by a lease
)

// Facts are what status and history both say of a session.
type Facts struct {
	ID           ID            `json:"id"`
	Slot         Slot          `json:"slot"`
	Project      string        `json:"project"`
	ProjectName  string        `json:"projectName"`
	Task         string        `json:"task"`
	Kind         Kind          `json:"kind"`
	Program      string        `json:"program"`
	AgentName    string        `json:"agentName"` // empty if it runs none
	Workspace    string        `json:"workspace"`
	Worktree     bool          `json:"worktree"`
	Branch       gitops.Branch `json:"branch"`
	BaseRef      string        `json:"baseRef"`
	BaseSHA      gitops.SHA    `json:"baseSha"`
	CanonicalRef gitops.Ref    `json:"canonicalRef"`
	Port         int           `json:"port"`
	Started      time.Time     `json:"startedAt,omitzero"`
	SetupExit    int           `json:"setupExitCode"`        // not 0 if the project's setup command failed
	Account      string        `json:"account"`              // the restricted account, if the session is its
	Race         RaceID        `json:"race,omitempty"`       // the one that it is a contestant of
	Contestant   string        `json:"contestant,omitempty"` // its name there
	RoomChat                   // whose session it is, if any
}

// Facts is the record as users see it.
func (r Record) Facts() Facts {
	w := r.Workspace
	var agentName string
	var chat RoomChat
	if r.Launch != nil && r.Kind == KindTerminal {
		agentName = r.Launch.Name
	} else if r.Kind == KindRoom {
		agentName, chat = r.Program, r.Chat
	}
	return Facts{
		ID: r.ID, Slot: r.Slot, Project: w.Project, ProjectName: w.Name(), Task: r.Task, Kind: r.Kind, Program: plain.Mask(r.Program),
		Workspace: w.Path, Worktree: w.Worktree, Branch: w.Branch, BaseRef: w.Base.Name, BaseSHA: w.Base.SHA,
		CanonicalRef: w.CanonicalRef, Port: r.Port, Started: r.Started, SetupExit: r.SetupExit, AgentName: agentName,
		Race: r.Race, Contestant: r.Contestant, RoomChat: chat,
	}
}

// races reports whether both are contestants of one race. Only one of them will land, so they are not in each other's way.
func (f Facts) races(other Facts) bool { return f.Race != "" && f.Race == other.Race }

// Who is its agent's name, or in a race its contestant's, since one agent may run there twice.
func (f Facts) Who() string { return cmp.Or(f.Contestant, f.AgentName) }

// Title names a session for people: by its task, or else its project, and by its agent. It is the user's text.
func (f Facts) Title() string {
	title := cmp.Or(f.Task, f.ProjectName, string(f.ID))
	if who := f.Who(); who != "" && who != title {
		title += " · " + who
	}
	return title
}

// View is one row of the slot table.
type View struct {
	Facts
	State     State             `json:"state"`
	Activity  classify.Activity `json:"activity"`
	Command   string            `json:"command"`
	Waiting   string            `json:"waiting"`
	Jobs      []string          `json:"jobs"`
	Since     time.Time         `json:"since,omitzero"` // the last change
	PID       int               `json:"pid"`            // its owner's; 0 once that is gone
	Lease     LeaseState        `json:"lease"`
	Ports     []PortView        `json:"ports"` // the main one first
	Resources []locks.Resource  `json:"resources"`
	Warnings  []string          `json:"warnings"`
	NeedsUser bool              `json:"needsUser"`
	Agent     *agent.Status     `json:"agent"`
	Git       workspace.Summary `json:"git"`
	Conflicts []Conflict        `json:"conflicts"`
	Merged    bool              `json:"merged"` // the canonical ref has all of its work, and it has some
	Check     *Check            `json:"check"`
	Landing   *Landing          `json:"landing"`

	// ConflictsUnknown is why Conflicts may be incomplete or out of date.
	ConflictsUnknown string `json:"conflictsUnknown,omitempty"`
	// UnsentComments counts the user's, on its diff.
	UnsentComments int `json:"unsentComments,omitempty"`

	// TouchedTests is set for a contestant that passes only with tests of the base changed or deleted.
	TouchedTests bool   `json:"touchedTests,omitempty"`
	RaceName     string `json:"raceName,omitempty"`

	// Asks is the agent's question with nothing masked, since a mask could hide what a command does.
	Asks string `json:"-"`

	forecast forecast.Forecast
	stashes  int
	place    workspace.Workspace
	files    int
	early    bool // its owner has the slot, but has not yet written who it is
}

// Views is the slot table, lowest slot first. It gives back what dead owners
// held, and otherwise reads only the slot index.
func (s *Store) Views(ctx context.Context) ([]View, error) {
	claims, err := s.claims()
	if err != nil {
		return nil, err
	}
	settings := s.Settings.Current()
	dead := s.recoverEach(ctx, claims, false)
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		_, isDead := dead[c]
		return isDead && !state.Exists(s.claimPath(c))
	})
	views := make([]View, len(claims))
	fill := func(from, to int) {
		for i := from; i < to; i++ {
			stuck, isDead := dead[claims[i]]
			if views[i] = s.view(claims[i], !isDead, settings); stuck != nil {
				views[i].Warnings = append(views[i].Warnings, fmt.Sprintf("its owner is gone, but the slot is kept: %v", stuck))
			}
		}
	}
	var half sync.WaitGroup // decoding the entries is the largest part of status
	half.Go(func() { fill(0, len(views)/2) })
	fill(len(views)/2, len(views))
	half.Wait()
	views = slices.DeleteFunc(views, func(v View) bool { return v.early })
	warnOfConflicts(views)
	s.warnOfCollisions(views)
	warnOfStashes(views)
	return views, nil
}

func (s *Store) view(c claim, owned bool, settings config.Settings) View {
	var warnings []string
	var early bool
	now, err := s.lives.read(c.slot, s.livePath(c.id))
	if err != nil || now.Record.ID != c.id {
		now = live{Activity: Activity{Class: classify.Run}, news: news{Git: workspace.Summary{Text: "Unknown"}}}
		now.Record, err = s.Read(c.id)
		now.Since = now.Record.Started
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			warnings = append(warnings, "its record is unreadable")
		} else if owned {
			early = err != nil || now.Record.Phase == Finished && !now.Record.Owner.Alive()
		}
	}
	if failure := now.Record.SetupFailure(); failure != "" {
		warnings = append(warnings, failure)
	}
	if now.Git.Branch != now.Record.Workspace.Branch {
		now.Record.Workspace = s.onItsBranch(now.Record)
	}
	now.Record.Slot, now.Record.Port = c.slot, c.port
	view := View{
		Facts: now.Record.Facts(), Activity: classify.Ready, Since: now.Since, Git: now.Git, Lease: s.Leases(c.id),
		Ports: now.Record.portViews(), Jobs: []string{}, Resources: []locks.Resource{}, Warnings: append([]string{}, warnings...),
		Conflicts: []Conflict{}, Check: now.Record.Check.At(now.Git.Tree),
		place: now.Record.Workspace, files: now.Files, early: early,
	}
	comments, _ := s.comments.read(c.slot, filepath.Join(s.Folder(c.id), CommentsFile)) // the diff page tells of damage
	view.UnsentComments = len(comments)
	if owned {
		view.showForecast(now.news)
		a := now.Activity
		view.PID, view.Activity, view.Command, view.Waiting, view.NeedsUser = now.Record.Owner.PID, a.Class, plain.Mask(a.Command), plain.Mask(a.Waiting), a.NeedsUser
		if a.Agent != nil {
			view.showAgent(*a.Agent)
		} else if view.AgentName != "" && a.Command != ending { // its host has yet to run it
			view.showAgent(agent.Status{Name: view.AgentName, State: agent.Starting, Since: now.Record.Started})
		}
		for _, job := range a.Jobs {
			view.Jobs = append(view.Jobs, plain.Mask(job))
		}
	} else if view.Lease == LeaseNone {
		view.Activity, view.Command = classify.Run, ending
	}
	switch {
	case view.Activity != classify.Ready:
		view.State = Working
	case view.Lease != LeaseNone:
		view.State = Leased
	case time.Since(view.Since) >= settings.IdleAfter.Duration():
		view.State = Idle
	default:
		view.State = Free
	}
	return view
}

// ending stands for the command of a session whose programs are being stopped.
const ending = "ending"

// showAgent makes the fields that every session has follow its agent.
func (v *View) showAgent(status agent.Status) {
	v.Agent, v.Asks, v.NeedsUser = status.Masked(), status.Question, status.State == agent.NeedsYou
	if status.State.Busy() && v.Activity == classify.Ready {
		v.Activity, v.Command = classify.Run, v.Program
	}
}

// Detail is the class of work and what it is done on. It is the user's text:
// pass it through package plain.
func (v View) Detail() string {
	switch {
	case v.Waiting != "":
		return string(v.Activity) + " " + v.Waiting
	case v.PID == 0 && v.State == Leased:
		return "ended; its lease is " + string(v.Lease)
	case v.Command != "":
		return string(v.Activity) + " " + v.Command
	case v.Kind == KindExec:
		return "finished; exec runs " + strings.Join(v.Jobs, ", ")
	case len(v.Jobs) == 1:
		return fmt.Sprintf("%s, job: %s", v.Activity, v.Jobs[0])
	case len(v.Jobs) > 1:
		return fmt.Sprintf("%s, %d jobs", v.Activity, len(v.Jobs))
	}
	return string(v.Activity)
}
