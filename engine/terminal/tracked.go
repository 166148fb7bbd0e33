package terminal

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/agent"
	"multichat/engine/plain"
)

const (
	// lookPause is the time between two looks at an agent that may be changing, and slowLookPause at one that works in silence.
	lookPause     = 100 * time.Millisecond
	slowLookPause = 250 * time.Millisecond
	replyLines    = 40
)

// tracked is what the host knows of its program's turns, and of what is typed for it.
// Its lock comes before the runner's.
type tracked struct {
	sync.Mutex
	launch  agent.Launch
	tracker *agent.Tracker // nil until an agent runs, and for any other program
	shown   agent.Status
	looked  chan struct{} // closed and replaced when anything here may have changed

	// While no program runs, the host speaks for it.
	asking   string // the host's own question
	exitCode *int
	unseen   bool
	since    time.Time

	queue  queue
	line   typedLine
	sentAt time.Time
}

func (r *runner) isAgent() bool { return r.Launch.Name != "" }

// tracking makes a change, and publishes what comes of it.
func (r *runner) tracking(change func()) {
	r.track.Lock()
	defer r.track.Unlock()
	change()
	r.publish()
	wake(r.stirred)
}

// trackAgent sleeps for as long as the agent is at rest and silent.
func (r *runner) trackAgent() {
	for {
		r.track.Lock()
		pause := r.look()
		r.track.Unlock()
		stirred := r.stirred
		var tick <-chan time.Time
		if pause > 0 {
			tick, stirred = time.After(pause), nil
		}
		select {
		case <-tick:
		case <-stirred:
		case <-r.ctx.Done():
			return
		}
	}
}

// look brings the state up to the screen, and returns when to look again, or 0. The caller holds the track's lock.
func (r *runner) look() (pause time.Duration) {
	t := &r.track
	if t.tracker == nil || t.exitCode != nil {
		return 0
	}
	s, midFrame := r.agentScreen()
	if midFrame && s.Quiet < lookPause {
		return lookPause / 5
	}
	unsettled := t.tracker.Look(s, time.Now())
	t.line.isBack = t.tracker.Sight.Draft && t.tracker.ReadsDraft() && t.line.entered != "" && s.Holds(t.line.entered)
	r.followTurn()
	if r.isWatched() {
		t.tracker.Seen()
	}
	r.keepLaunch()
	switch r.publish(); {
	case !unsettled && len(t.queue.prompts) == 0 && time.Since(t.sentAt) > 2*keyUptake:
		return 0
	case s.Quiet > agent.Silence+time.Second:
		return slowLookPause
	}
	return lookPause
}

func (r *runner) agentScreen() (_ agent.Screen, midFrame bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, modes := r.screen.Text(), r.screen.Modes()
	return agent.Screen{
		Lines: text.Lines, Bright: text.Bright, Row: text.Row, Before: text.Before,
		Title: r.screen.Title(), Progress: modes.ShowsProgress(), Pastes: modes.TakesPastes(), Alert: r.needsUser, Quiet: time.Since(r.printed),
	}, modes.MidFrame()
}

// isWatched reports whether someone is attached, in a window that has not said that it lost the focus.
func (r *runner) isWatched() (watched bool) {
	r.locked(func() {
		watched = slices.ContainsFunc(r.clients, func(s *client) bool { return !s.readOnly && !s.unfocused && s.parting == nil })
	})
	return watched
}

// keepLaunch records what a resume will need, as soon as it is known.
func (r *runner) keepLaunch() {
	t := &r.track
	if prompted := t.launch.Prompted || t.tracker.Prompted; prompted != t.launch.Prompted || t.tracker.Conversation != t.launch.Conversation {
		t.launch.Prompted, t.launch.Conversation = prompted, t.tracker.Conversation
		_ = r.owner.SetLaunch(t.launch) // the next save of the record has it too
	}
}

// status is nil for a program that is no agent.
func (r *runner) status() *agent.Status {
	t := &r.track
	if !r.isAgent() {
		return nil
	}
	status := &agent.Status{Name: r.Launch.Name, State: agent.Starting, Since: t.since}
	switch tracker := t.tracker; {
	case t.exitCode != nil:
		status.State, status.ExitCode, status.Unseen = agent.Exited, t.exitCode, t.unseen
	case t.asking != "":
		status.State, status.Question, status.QuestionID = agent.NeedsYou, t.asking, agent.QuestionAt(t.since)
	case tracker == nil:
	case tracker.State != agent.NeedsYou && !tracker.State.Busy() && (t.queue.typing || t.queue.unsure || r.hasNext()):
		status.State, status.Since = agent.Working, t.shown.Since // between two prompts it is not done
	default:
		status.State, status.Question, status.QuestionID, status.Since = tracker.State, tracker.Question, tracker.QuestionID, tracker.Since
		status.Unseen, status.Unsure = tracker.State == agent.Done, tracker.Unsure()
	}
	status.Queued = t.queue.shown(status.State)
	return status
}

func (r *runner) publish() {
	t := &r.track
	if now := r.status(); now != nil && !now.Equal(t.shown) {
		t.shown = *now
		r.owner.SetAgent(*now)
	}
	close(t.looked)
	t.looked = make(chan struct{})
}

// until waits for holds, which it calls with the track's lock held. It reports whether that came before ctx or the session ended.
func (r *runner) until(ctx context.Context, holds func() bool) bool {
	for {
		r.track.Lock()
		done := ctx.Err() == nil && holds()
		looked := r.track.looked // after holds, which may look
		r.track.Unlock()
		if done {
			return true
		}
		select {
		case <-looked:
		case <-ctx.Done():
			return false
		case <-r.ctx.Done():
			return false
		}
	}
}

// seen is for when a person has looked.
func (r *runner) seen(context.Context, struct{}) (struct{}, error) {
	r.tracking(r.track.markSeen)
	return struct{}{}, nil
}

func (t *tracked) markSeen() {
	if t.unseen = false; t.tracker != nil {
		t.tracker.Seen()
	}
}

// rest is how the program stands now.
func (r *runner) rest() Rest {
	rest := Rest{Agent: r.status()}
	if t := &r.track; t.tracker != nil && t.exitCode == nil && t.tracker.State != agent.NeedsYou {
		rest.Reply = plain.Tabbed(t.tracker.Reply)
	}
	if rest.Reply == "" {
		s, _ := r.agentScreen()
		lines := slices.CompactFunc(s.Lines, func(a, b string) bool { return a == "" && b == "" })
		if began := strings.TrimSuffix(r.track.queue.began, "…"); began != "" {
			lines = lines[promptLine(lines, began):]
		}
		rest.Reply = strings.Trim(strings.Join(lines[max(len(lines)-replyLines, 0):], "\n"), "\n")
	}
	return rest
}

// promptLine is the last of lines on which a prompt that begins so was entered, or 0.
func promptLine(lines []string, begins string) int {
	for i, line := range slices.Backward(lines) {
		before, _, found := strings.Cut(line, begins)
		if mark := strings.TrimRight(before, " \u00a0"); found && i < len(lines)-1 && mark != strings.TrimRight(mark, ">❯›┃:") {
			return i
		}
	}
	return 0
}
