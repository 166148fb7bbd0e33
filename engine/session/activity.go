package session

import (
	"cmp"
	"reflect"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/forecast"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// Activity is what a session is doing.
type Activity struct {
	Class     classify.Activity `json:"class"`
	Command   string            `json:"command,omitempty"`
	Waiting   string            `json:"waiting,omitempty"` // for which resource, and who holds it
	Jobs      []string          `json:"jobs,omitempty"`    // the commands running in the background
	NeedsUser bool              `json:"needsUser,omitempty"`
	Agent     *agent.Status     `json:"agent,omitempty"`
}

// SetActivity publishes what the session's own program is doing, and restarts its idle time.
func (o *Owner) SetActivity(activity Activity) {
	activity.Command = clip(activity.Command)
	o.live.setActivity(activity)
	if activity.Class == classify.Ready {
		o.noteChange()
	}
}

// SetAgent publishes how the session's agent stands.
func (o *Owner) SetAgent(status agent.Status) {
	o.live.mu.Lock()
	defer o.live.mu.Unlock()
	o.live.now.Activity.Agent, o.live.now.Since = &status, status.Since
	if o.live.write(); !status.State.Busy() || o.partlyWatched.Load() {
		o.noteChange()
	}
}

// SetLaunch records what it takes to start the session's agent again.
func (o *Owner) SetLaunch(launch agent.Launch) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.finishing {
		return HasFinished(o.claim.id)
	}
	o.record.Launch = &launch
	return o.store.Save(o.record)
}

// SetModel records the one that the session's chat now has.
func (o *Owner) SetModel(name string) error { return o.amend(func(r *Record) { r.Program = name }) }

// SetJobs publishes the commands that run beside that program, and restarts the idle time too.
func (o *Owner) SetJobs(commands []string) {
	for i, command := range commands {
		commands[i] = clip(command)
	}
	o.live.mu.Lock()
	defer o.live.mu.Unlock()
	o.live.now.Activity.Jobs, o.live.now.Since = commands, time.Now()
	o.live.write()
	o.noteChange()
}

// clip keeps a long heredoc out of the slot index, which every refresh reads.
func clip(command string) string {
	const limit = 500
	if len(command) <= limit {
		return command
	}
	return ansi.Truncate(command[:min(len(command), 4*limit)], limit, "…")
}

// live is a session's entry in the slot index. It is advisory, and carries a
// copy of the record so that a refresh opens nothing else.
type live struct {
	Record   Record    `json:"record"`
	Activity Activity  `json:"activity"`
	Since    time.Time `json:"since"`
	news
}

// news is what the latest look at the workspace found.
type news struct {
	Git      workspace.Summary `json:"git"`
	Files    int               `json:"files,omitempty"` // how many the file at filesPath names
	Forecast forecast.Forecast `json:"forecast,omitzero"`
	Pending  bool              `json:"pending,omitempty"` // the forecast is an earlier look's
	Stashes  int               `json:"stashes,omitempty"`
	Edited   time.Time         `json:"edited,omitzero"` // when files that are too much for Git.Tree were last seen to change
}

func (s *Store) livePath(id ID) string  { return s.Home.Path("slots", string(id)+".json") }
func (s *Store) filesPath(id ID) string { return s.Home.Path("slots", string(id)+".files.json") }

// startingProgress shows a slow step in the slot index too, for status and the dashboard.
func (s *Store) startingProgress(record Record, starter workspace.Progress) workspace.Progress {
	return func(step string) {
		if s.publishStarting(record, step); starter != nil {
			starter(step)
		}
	}
}

func (s *Store) publishStarting(record Record, step string) {
	_ = state.Publish(s.livePath(record.ID), live{
		Record: record, Since: record.Started, news: news{Git: record.Workspace.FirstSummary(false)},
		Activity: Activity{Class: classify.Git, Command: cmp.Or(step, "preparing the workspace")},
	})
}

// publishDelay spares a command that is over at once its two writes.
const publishDelay = 2 * time.Millisecond

type publisher struct {
	path string

	mu        sync.Mutex
	now       live
	showsWork bool // the file does
	timer     *time.Timer
	stopped   bool
}

func (s *Store) newPublisher(record Record, git workspace.Summary) *publisher {
	record.Groups = nil
	p := &publisher{
		path: s.livePath(record.ID),
		now:  live{Record: record, Activity: Activity{Class: classify.Ready}, Since: time.Now(), news: news{Git: git}},
	}
	p.write()
	return p
}

func (p *publisher) snapshot() live {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.now
}

func (p *publisher) setActivity(activity Activity) {
	p.mu.Lock()
	defer p.mu.Unlock()
	activity.Jobs, activity.Agent = p.now.Activity.Jobs, p.now.Activity.Agent
	p.now.Activity, p.now.Since = activity, time.Now()
	// Whoever has been told that a command ended, or waits, must not find the
	// index saying otherwise.
	if p.showsWork || activity.Waiting != "" {
		p.write()
	} else if p.timer == nil {
		p.timer = time.AfterFunc(publishDelay, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.timer = nil
			p.write()
		})
	}
}

func (p *publisher) setNews(now news) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !reflect.DeepEqual(now, p.now.news) {
		p.now.news = now
		p.write()
	}
}

func (p *publisher) write() {
	if !p.stopped {
		p.showsWork = p.now.Activity.Class != classify.Ready
		_ = state.Publish(p.path, p.now) // the session matters more than the view of it
	}
}

func (p *publisher) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
}
