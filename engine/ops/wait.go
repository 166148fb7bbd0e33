package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// Turn is how a session stands after a wait.
type Turn struct {
	Session  session.ID    `json:"session"`
	Slot     session.Slot  `json:"slot"`
	Task     string        `json:"task"`
	Agent    *agent.Status `json:"agent"`
	Reply    string        `json:"reply" jsonschema:"After a wait: the agent's last words, or else the end of its screen."`
	Working  bool          `json:"working" jsonschema:"It was still at work when the wait ended."`
	TimedOut bool          `json:"timedOut"`
	Ended    string        `json:"ended" jsonschema:"How the session ended, if it has."`

	label  string
	kind   session.Kind
	chat   session.RoomChat
	waited bool
	failed bool // the session ended, and not with exit code 0
}

func turnOf(e *engine.Engine, id session.ID) Turn {
	record, _ := e.Sessions.Find(string(id)) // a damaged one still has its ID
	return Turn{Session: id, Slot: record.Slot, Task: record.Task, kind: record.Kind, chat: record.Chat, label: fmt.Sprintf("%s (%s)", record.Slot, plain.Clip(record.Facts().Title(), 60))}
}

func (t Turn) String() string {
	how, words := "is quiet", t.Reply
	switch a := t.Agent; {
	case t.Ended != "":
		how = "has ended: " + t.Ended
	case t.Working && a != nil && !a.State.Busy():
		how = fmt.Sprintf("is %s, and its prompt is still queued", a.State)
	case t.Working:
		how = "is still working"
	case a == nil:
	case a.State == agent.NeedsYou:
		how, words = "has a question (NEEDS_YOU). To answer: multichat send "+t.Slot.String()+" --key NAME", a.Question
	case a.ExitCode != nil:
		how = fmt.Sprintf("has EXITED with code %d", *a.ExitCode)
	default:
		how = "is " + string(a.State)
	}
	return strings.TrimSpace(t.label + " " + how + "\n" + plain.Text(words))
}

// ExitStatus is what a command that waited for it exits with.
func (t Turn) ExitStatus() int {
	switch {
	case t.TimedOut:
		return int(fault.KindBusy)
	case t.waited && (t.failed || t.Agent != nil && t.Agent.ExitCode != nil && *t.Agent.ExitCode != 0):
		return int(fault.KindFailed)
	}
	return 0
}

// WaitRequest names the sessions to wait for.
type WaitRequest struct {
	Sessions []string `json:"sessions" flag:"session" jsonschema:"Each session's ID, slot, branch or task."`
	Any      bool     `json:"any,omitempty" jsonschema:"Return once the first of them no longer works."`
	Timeout  Seconds  `json:"timeoutSeconds,omitempty" flag:"timeout" help:"give up after <DURATION>, with exit code 3"`
}

// Turns has one for each session, in the order that they were named.
type Turns []Turn

func (all Turns) String() string { return paragraphs(all) }

// ExitStatus is the worst of them.
func (all Turns) ExitStatus() int { return worstStatus(all) }

// Wait leaves a DONE as it is, since no person has looked.
var Wait = Define(Spec{
	Name: "wait_agents", Route: "POST /api/wait", Command: "wait SESSION...", Effect: Adds, List: "sessions",
	Summary: "Wait until agents no longer work. Each is then done, idle, at a question or gone, and its reply or question is given.",
}, func(ctx context.Context, e *engine.Engine, in WaitRequest) (Turns, error) {
	ids, err := SomeSessions{in.Sessions}.identify(e)
	if err == nil && len(ids) == 0 {
		err = fault.Invalid("SESSION_REQUIRED", "no session was named").Next("Name those to wait for.")
	}
	if err != nil {
		return nil, err
	}
	others, enough := context.WithCancelCause(ctx)
	defer enough(nil)
	all, errs := make(Turns, len(ids)), make([]error, len(ids))
	var waiting sync.WaitGroup
	for i, id := range ids {
		waiting.Go(func() {
			if all[i], errs[i] = awaitRest(others, e, id, 0, in.Timeout); errs[i] != nil || in.Any && !all[i].Working {
				enough(errEnough)
			}
		})
	}
	waiting.Wait()
	return all, errors.Join(errs...)
})

var (
	errEnough   = errors.New("another session has ended the wait")
	errTimedOut = errors.New("the time is up")
)

// awaitRest waits for the turn of one prompt, or with no ticket until the session no longer works.
func awaitRest(ctx context.Context, e *engine.Engine, id session.ID, ticket terminal.Ticket, timeout Seconds) (Turn, error) {
	turn := turnOf(e, id)
	turn.waited = true
	if own, _ := e.Sessions.Current(); own == id {
		return turn, fault.Invalid("WAIT_FOR_SELF", "this runs inside %s, which works for as long as it waits", turn.Slot).Next("Name another session.")
	}
	limited, cancel := context.WithTimeoutCause(ctx, timeout.orForever(), errTimedOut)
	defer cancel()
	rest, err := restOf(limited, e, id, ticket)
	if err != nil && (errors.Is(context.Cause(limited), errTimedOut) || errors.Is(context.Cause(limited), errEnough)) {
		turn.TimedOut = errors.Is(context.Cause(limited), errTimedOut)
		// One that was resting all along may have had no time to say so.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
		defer cancel()
		if rest, err = restOf(last, e, id, ticket); err != nil && last.Err() != nil {
			view, _ := viewOf(context.WithoutCancel(ctx), e, id)
			turn.Working, turn.Agent = true, view.Agent
			return turn, nil
		}
		turn.TimedOut = false
	}
	if err != nil && fault.From(err).Code == "SESSION_FINISHED" {
		_ = e.Sessions.Await(ctx, id)
		_ = e.Sessions.Recover(ctx) // Status reports what could not be recovered
		record, _ := e.Sessions.Read(id)
		tail, _ := session.Tail(e.Sessions.LogPath(id), replyBytes)
		turn.failed = record.End.ExitCode == nil || *record.End.ExitCode != 0
		turn.Ended, turn.Reply = cmp.Or(record.End.String(), string(session.Died)), strings.TrimSpace(plain.Output(string(tail)))
		return turn, nil
	}
	turn.Agent, turn.Reply = rest.Agent, rest.Reply
	return turn, err
}

const (
	lastLook   = 250 * time.Millisecond
	replyBytes = 4 << 10
)

func restOf(ctx context.Context, e *engine.Engine, id session.ID, ticket terminal.Ticket) (terminal.Rest, error) {
	if record, err := e.Sessions.Find(string(id)); err != nil || record.Kind == session.KindTerminal || record.Kind == session.KindRoom {
		return askHosted[terminal.Rest](ctx, e, id, host.Await, ticket, host.Unbounded)
	}
	// A shell tells of its commands in the slot index.
	watching, rested := context.WithCancel(ctx)
	defer rested()
	var err error
	e.Watch(watching, func() {
		if view, live := viewOf(ctx, e, id); !live {
			err = session.HasFinished(id)
			rested()
		} else if view.State != session.Working {
			rested()
		}
	})
	return terminal.Rest{}, cmp.Or(err, context.Cause(ctx))
}

func viewOf(ctx context.Context, e *engine.Engine, id session.ID) (session.View, bool) {
	views, _ := e.Sessions.Views(ctx)
	i := slices.IndexFunc(views, func(v session.View) bool { return v.ID == id && v.PID != 0 })
	if i < 0 {
		return session.View{}, false
	}
	return views[i], true
}

// askHosted makes a request of a session that hosts a program.
func askHosted[R any](ctx context.Context, e *engine.Engine, id session.ID, request host.Request, params any, wait time.Duration) (none R, _ error) {
	if record, err := e.Sessions.Find(string(id)); err == nil && record.Phase == session.Live && record.Kind == session.KindTerminal && record.Launch == nil {
		return none, host.OtherVersion(record)
	}
	return host.Ask[R](ctx, e.Sessions, id, request, params, wait)
}
