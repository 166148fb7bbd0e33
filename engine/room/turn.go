package room

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/locks"
)

// A turn is one try at the prompt at the front of a lane.
type turn struct {
	*runner
	prompt     *prompt
	chat       Chat
	system     string
	transcript transcript

	try          int // 0 until it has begun
	continuation string
	draft        draft
	window       window
	timeout      time.Duration
	place        locks.Release // nil while it has none
	note         string        // for the user, with the answer
	ended        string        // why the model is asked no more

	project   *Project // nil for a chat with no workspace
	workspace Workspace
	given     delivery // by an earlier try
	heard     HostID   // whose notice the model has had
	notice    string   // that goes with the prompt
	last      string   // its last words, for the session's log
}

// errOvertaken ends a try that nobody wants the result of any more.
var errOvertaken = errors.New("the turn was stopped")

// nextTurn is nil if the lane has nothing that may run.
func (r *runner) nextTurn(h *held, l *lane) *turn {
	if h.Archived || l.state() != Pending {
		return nil
	}
	t := &turn{runner: r, prompt: l.queue[0], transcript: l.transcript}
	if l.id == compiler {
		t.chat = Chat{ID: compiler, Model: t.prompt.Model, Params: t.prompt.Params, HistoryLimit: 1}
	} else if chat := h.chat(l.id); chat != nil {
		t.chat = *chat
	} else {
		return nil
	}
	return t
}

// run fails only if the outcome could not be recorded.
func (t *turn) run(ctx context.Context) error {
	trying, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		t.watch(trying, cancel)
	}()
	failure := t.attempt(trying)
	cancel(nil)
	<-watched
	if failure != nil && !errors.Is(failure, errOvertaken) && t.draft.streamed() { // it stays to be read
		t.publish()
	} else {
		defer t.transcript.withdraw()
	}
	if failure != nil && ctx.Err() != nil {
		return ctx.Err() // as after a kill, the next runner takes the prompt up
	}
	if errors.Is(failure, errOvertaken) {
		return nil
	}
	err := t.step(context.WithoutCancel(ctx), func(h *held, l *lane) error {
		if failure != nil {
			l.fail(failure)
			return l.save()
		}
		return t.commit(h, l)
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	t.tell(ctx, t.last)
	return cmp.Or(err, t.transcript.sync())
}

// step runs change under the lock, unless the prompt has been dropped.
func (t *turn) step(ctx context.Context, change func(*held, *lane) error) error {
	err := t.store.with(ctx, string(t.room), func(h *held) error {
		l, err := h.lane(t.chat.ID)
		if err != nil {
			return err
		}
		if len(l.queue) == 0 || l.queue[0].Serial != t.prompt.Serial {
			return errOvertaken
		}
		return change(h, l)
	})
	if fault.Is(err, CodeNotFound) {
		return errOvertaken
	}
	return err
}

func (t *turn) attempt(ctx context.Context) error {
	if t.chat.Model == "" {
		return fault.Invalid(CodeNoModel, "the chat has no model").Next("Choose one, then retry.")
	}
	defer t.leavePlace()
	if err := t.takePlace(ctx); err != nil {
		return err
	}
	if err := t.step(ctx, t.begin); err != nil {
		return err
	}
	if t.project != nil {
		t.leavePlace() // the project's setup may take minutes
		if err := t.openSession(ctx); err != nil {
			return err
		}
		if err := t.noticeWithPrompt(ctx); err != nil {
			return err
		}
		if t.try == 1 {
			t.tell(ctx, quoted(t.prompt.Text))
		}
	}
	t.draft.starting(true)
	model, err := t.store.Backends.Open(ctx, t.chat.Model)
	t.draft.starting(false)
	if err != nil {
		return err
	}
	return t.converse(ctx, model)
}

// begin takes the settings as they are now, after any wait for a place.
func (t *turn) begin(h *held, l *lane) error {
	current := t.nextTurn(h, l)
	if current == nil || current.chat.Model != t.chat.Model {
		return errOvertaken
	}
	if t.chat = current.chat; l.id != compiler {
		t.system, t.continuation, t.project = h.System, l.Continuation, h.Project
	}
	if t.prompt.Replaces != 0 {
		t.continuation = "" // the backend's copy of the conversation has the turn that is being replaced
		if old := l.standingTurn(t.prompt.Replaces); old != nil && !strings.Contains(l.Notice, old[0].Notice) {
			l.Notice = merged(old[0].Notice, l.Notice)
		}
	}
	t.try = l.Front.Try + 1
	l.Front.Try, l.Front.Began, l.Front.Note, l.Stopped = t.try, now(), "", false
	var earlier journalled
	if t.project != nil {
		var err error
		if earlier, err = l.readJournal(); err != nil {
			return err
		}
	}
	t.given, t.heard, t.notice = earlier.given, l.Heard, l.Notice
	t.draft.begin(t.prompt, t.try, earlier.rounds)
	return l.save()
}

func (t *turn) commit(h *held, l *lane) error {
	messages := t.draft.messages()
	last := &messages[len(messages)-1]
	last.Note = sentences(l.Front.Note, t.note, t.window.note, last.Note)
	if chat := h.chat(l.id); chat != nil && chat.Model == t.chat.Model && (t.prompt.Replaces == 0 || answered(messages)) {
		l.Continuation = t.continuation
	}
	t.last = last.words()
	return l.finish(t.prompt.Serial, messages)
}

// finish records the turn of the prompt at the front, and takes the prompts up to done off the queue, in one line.
func (l *lane) finish(done serial, messages []Message) error {
	for _, m := range messages {
		l.Usage = l.Usage.Plus(m.Usage)
	}
	if len(messages) > 2 || answered(messages) { // the model will see it again
		messages[0].Notice, l.Notice = l.Notice, ""
	}
	if l.Front.Error != "" {
		defer l.transcript.withdraw()
	}
	l.Done, l.Front, l.Count = done, front{}, l.Count+len(messages)
	e := entry{mark: l.mark, Messages: messages}
	if len(messages) > 0 {
		e.Origin = l.queue[0].Origin
	}
	if last := l.queue[len(l.queue)-1]; last.Serial == done && l.id != compiler && (len(messages) == 0 || len(l.queue) > 1) {
		e.Dropped = new(last.message())
	}
	if err := l.transcript.add(e); err != nil {
		return err
	}
	return l.closeJournal()
}

// fail blocks a chat. A compile is not kept for a retry: the user asks again.
func (l *lane) fail(err error) {
	l.Front.Began, l.Front.Failure = time.Time{}, failureOf(err)
	if l.id == compiler {
		l.Done, l.Stopped = l.Front.Prompt, false
	}
}
