package agent

import (
	"cmp"
	"strings"
	"time"
)

const (
	// A screen is drawn in parts, and signals come in any order, so a state must last to be believed.
	questionPause = 100 * time.Millisecond
	restPause     = 300 * time.Millisecond
	// endPause is how long the report of a turn's end may trail the screen.
	endPause = 600 * time.Millisecond
	// uptake is how long an agent may take to show that it works on a prompt. A command such as /clear may never show.
	uptake        = 10 * time.Second
	commandUptake = 2 * time.Second
	firstUptake   = 20 * time.Second
	// An unknown screen that stays this long is taken for a question, so that nothing is typed into it.
	unknownPause      = 3 * time.Second
	firstUnknownPause = 10 * time.Second
	// longestSilence ends a turn whose end was never reported.
	longestSilence = 10 * time.Minute
	// answerPause is how long a question must outlast a key such as Enter to count as asked again.
	answerPause = time.Second
)

// A Tracker tells one run's state from its screens. It is not safe for concurrent use.
type Tracker struct {
	State        State
	Question     string
	QuestionID   QuestionID
	AskedAt      time.Time
	Since        time.Time
	Conversation string
	// Reply is the agent's last words in the latest turn, if it has reported them.
	Reply string
	// Sight is what the latest look saw.
	Sight Sight
	// WasReady is set once it has shown its input line, and Prompted once it has had a turn.
	WasReady, Prompted bool

	read     func(Screen) Sight
	fallback *liner // for a profile whose screen has changed
	pastes   bool
	picks    bool // see Profile
	known    bool // the profile has recognised the screen

	turn      bool      // one was begun, and the agent has not come to rest since
	worked    bool      // it was seen to work in that turn
	reported  EventKind // the latest
	heard     time.Time
	ended     bool      // and nobody has looked since
	expected  time.Time // until when a prompt that it was given counts as work
	awaits    bool      // it has its first prompt as an argument, and has not begun
	answered  time.Time // when a key went to the question
	final     bool      // that key was one that ends a question
	submitted time.Time
	candidate State
	seenAt    time.Time // when the candidate was first seen
}

// Track begins to follow a run.
func (r *Run) Track() *Tracker {
	t := &Tracker{State: Starting, Since: r.Began, Conversation: r.Conversation, awaits: r.TookPrompt, turn: r.TookPrompt, read: new(liner).read}
	if r.profile != nil {
		t.read, t.fallback, t.picks = r.profile.Watch(r), new(liner), r.profile.Picks
	}
	return t
}

// Look takes in a screen. It returns whether the state may change with no further output.
func (t *Tracker) Look(s Screen, now time.Time) (unsettled bool) {
	t.see(s, now)
	state, question := t.judge(s, now)
	if state != t.candidate {
		t.candidate, t.seenAt = state, now
	}
	pause := map[State]time.Duration{NeedsYou: questionPause, Done: restPause, Idle: restPause}[state]
	if state == Idle && t.turn && t.reported != Stopped {
		pause = endPause
	}
	if !t.State.Busy() && (state == Idle || state == Done) && t.State != NeedsYou {
		pause = 0
	}
	if now.Sub(t.seenAt) >= pause {
		t.become(state, question, s, now)
	}
	return t.State.Busy() || t.State != state || t.Answering() || s.Quiet < firstUnknownPause+time.Second && !t.Sight.Ready || min(s.Quiet, now.Sub(t.AskedAt)) < Silence+time.Second
}

func (t *Tracker) see(s Screen, now time.Time) {
	sight := t.read(s)
	// One that takes pastes stops that while it restarts, though its input line is still drawn.
	if t.pastes = t.pastes || s.Pastes; t.fallback != nil && !s.Pastes && (t.pastes || s.Quiet < Silence) {
		sight.Ready, sight.Loading = false, sight.Loading || sight.Ready
	}
	t.known = t.known || sight.Ready
	if t.fallback != nil && !t.known && sight.Question == "" && s.Quiet >= Silence {
		// Its input line has never been found. A plain prompt will do, but it proves no end.
		if plain := t.fallback.read(s); plain.Ready && plain.Resting && t.fallback.prompt != "" && strings.HasPrefix(s.Before, t.fallback.prompt) {
			sight.Ready, sight.Draft = true, plain.Draft
		} else if !sight.Busy {
			sight.Question = plain.Question
		}
	}
	for _, event := range sight.Events {
		t.Conversation, t.Reply = cmp.Or(event.Conversation, t.Conversation), cmp.Or(event.Reply, t.Reply)
		if event.Kind == "" {
			continue
		}
		t.reported, t.heard, t.ended = event.Kind, now, event.Kind == Ended
		if t.begin(); event.Kind == Began || event.Kind == Holds {
			t.Reply = ""
		}
	}
	// Whatever prints is busy to a liner, so there only a prompt begins a turn.
	// Nor has one that fails at its start taken its first prompt.
	if sight.Busy && (t.fallback != nil || t.turn && (!t.awaits || now.Sub(t.Since) >= Silence)) {
		if !t.turn {
			t.ended, t.Reply = false, ""
		}
		t.begin()
	}
	if sight.Ready && !t.WasReady && t.awaits && t.fallback != nil {
		t.expected = now.Add(firstUptake)
	}
	t.Sight, t.WasReady = sight, t.WasReady || sight.Ready
}

func (t *Tracker) begin() {
	t.turn, t.worked, t.Prompted, t.awaits, t.expected = true, true, true, false, time.Time{}
}

func (t *Tracker) judge(s Screen, now time.Time) (State, string) {
	sight := t.Sight
	quiet, unheard := min(s.Quiet, now.Sub(t.heard)), t.turn && s.Quiet >= now.Sub(t.submitted)
	switch loading := sight.Loading && s.Quiet < longestLoad; {
	case sight.Question != "":
		return NeedsYou, sight.Question
	case sight.Busy && (t.WasReady || t.turn), t.reported == Holds && quiet < longestSilence:
		return Working, ""
	case t.reported == Began && !sight.Resting && quiet < unknownPause:
		return Working, ""
	case loading && !t.turn && t.State.Busy():
		return Starting, ""
	case !sight.Ready && t.WasReady && s.Quiet >= unknownPause && !loading, !sight.Ready && s.Quiet >= firstUnknownPause && !loading && len(s.tail(1)) > 0:
		return NeedsYou, s.dialogAt(len(s.Lines) - 1)
	case !t.WasReady, t.awaits && now.Before(t.expected):
		return Starting, ""
	case now.Before(t.expected), !sight.Ready && t.turn, unheard && now.Sub(t.submitted) < unknownPause:
		return Working, ""
	case t.ended || t.turn && sight.Ready && sight.Finished && !unheard && (t.worked || t.fallback == nil):
		return Done, ""
	}
	return Idle, ""
}

func (t *Tracker) become(state State, question string, s Screen, now time.Time) {
	same := state == NeedsYou && t.State == NeedsYou && sameQuestion(question, t.Question)
	pause := map[bool]time.Duration{false: promptPause, true: answerPause}[t.final]
	if since := now.Sub(t.answered); same && t.Answering() && (since < pause || s.Quiet >= since && since < 3*pause) {
		return // it has yet to take the key
	}
	if state != t.State || state == NeedsYou && t.final && !same {
		t.Since = now
	}
	if state != NeedsYou {
		t.QuestionID = ""
	} else if !same || t.final {
		t.QuestionID, t.AskedAt = QuestionAt(now), now
	}
	if state == Done || state == Idle {
		// Silence ends no turn for good: a liner's prompt may yet come back.
		// Nor is it known what a liner has to resume.
		t.Prompted, t.turn = t.Prompted || t.awaits || t.fallback == nil, t.turn && state == Idle && t.fallback == nil
		t.awaits, t.reported, t.ended = false, "", state == Done
	}
	t.State, t.Question, t.answered, t.final = state, question, time.Time{}, false
}

// Answering reports whether a key has gone to the question, and its effect is not yet known.
func (t *Tracker) Answering() bool { return !t.answered.IsZero() }

// Stands reports whether the latest look still found the question.
func (t *Tracker) Stands() bool {
	return t.State == NeedsYou && t.candidate == NeedsYou && (t.Sight.Question == "" || sameQuestion(t.Sight.Question, t.Question))
}

// Typing reports whether keys have gone to a question that is still there, and none that would end it.
func (t *Tracker) Typing() bool { return t.State == NeedsYou && t.candidate == NeedsYou && !t.final }

// Conclude is for when the program has exited. It reports whether it had taken its first prompt.
func (t *Tracker) Conclude(exitCode int) (prompted bool) {
	t.Prompted = t.Prompted || t.awaits && exitCode == 0 && t.fallback == nil
	return t.Prompted
}

// Answered notes a key, other than an arrow, that went to the question. final is for one such as Enter.
func (t *Tracker) Answered(now time.Time, final bool) { t.answered, t.final = now, t.final || final }

// Entered notes that someone has pressed Enter on a line. A profile sees for itself whether a turn begins.
func (t *Tracker) Entered(now time.Time) {
	if t.fallback == nil {
		t.Submitted(now, "")
	}
}

// Submitted notes that a prompt was entered, which counts as work at once.
func (t *Tracker) Submitted(now time.Time, prompt string) {
	wait := uptake
	switch {
	case t.fallback == nil: // its screen must have the time to change, and no more
		t.Prompted, wait = true, promptPause
	case !t.known || IsCommand(prompt):
		wait = commandUptake
	}
	t.turn, t.worked, t.ended, t.reported, t.Reply, t.expected = true, false, false, "", "", now.Add(wait)
	t.State, t.candidate, t.Since, t.submitted = Working, Working, now, now
}

// Taken notes that the prompt has left its line, which a stalled agent may do long after Enter.
func (t *Tracker) Taken(now time.Time, prompt string) {
	if !t.worked && t.candidate != NeedsYou && t.State != NeedsYou {
		t.Submitted(now, prompt)
	}
}

// Untaken notes that the agent would not take the prompt.
func (t *Tracker) Untaken() { t.expected = time.Time{} }

// Unsure reports whether only silence says that its turn has ended.
func (t *Tracker) Unsure() bool { return t.State == Idle && t.turn }

// HasProfile reports whether it is one of the agents that are known.
func (t *Tracker) HasProfile() bool { return t.fallback != nil }

// Seen notes that the user has looked at the end of the turn.
func (t *Tracker) Seen() {
	if t.State == Done {
		t.State, t.candidate, t.ended = Idle, Idle, false
	}
}

// ReadsDraft reports whether Sight.Draft can be believed when it is not set.
func (t *Tracker) ReadsDraft() bool { return t.known && t.fallback != nil }
