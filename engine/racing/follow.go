package racing

import (
	"context"
	"fmt"
	"strings"
	"time"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

const (
	// patience is how long an agent that gives no sign of a turn's end must be silent.
	patience = time.Minute
	// mostResumes ends a contestant whose session dies again and again.
	mostResumes = 5
	// replyLength is how much of its last words is kept.
	replyLength = 1500
)

// ending is how a contestant's work has ended. It is empty while that goes on, or can be resumed.
func ending(c race.Contestant, f facts, limit time.Duration, now time.Time) (end race.State, cause string) {
	if c.Chat != "" {
		end, cause = chatEnding(f.chat)
	} else if !wasResumed(c, f) {
		end, cause = agentEnding(c, f, now)
	}
	if end == "" && c.Overdue(now, limit) {
		if cause = "Its time ran out after " + plain.Duration(limit); f.row.NeedsUser {
			cause += ", at a question"
		}
		return race.TimedOut, cause
	}
	return end, cause
}

func chatEnding(chat *room.ChatView) (race.State, string) {
	switch {
	case chat == nil:
		return race.Stopped, "Its chat was removed or archived"
	case chat.State == room.Blocked:
		return race.Crashed, "Its turn failed: " + strings.TrimRight(plain.Clip(chat.Error, 300), ".")
	case chat.State.Busy():
		return "", ""
	case chat.Stopped:
		return race.Stopped, "Its turn was stopped"
	}
	return race.Done, ""
}

func agentEnding(c race.Contestant, f facts, now time.Time) (race.State, string) {
	a := f.row.Agent
	switch {
	case a == nil && f.row.ID != "": // it is ending, or lent to a command
	case a == nil && f.unknown:
		return race.Crashed, "Its session's record cannot be read"
	case a == nil && !f.session.EndedUnasked() && f.session.End.Abnormal():
		return race.Crashed, "Its session ended: " + f.session.Outcome()
	case a == nil && !f.session.EndedUnasked():
		return race.Stopped, "Its session was closed"
	case a == nil && c.Resumes >= mostResumes:
		return race.Crashed, fmt.Sprintf("Its session was cut off %d times", c.Resumes+1)
	case a == nil:
	case a.State == agent.Exited && *a.ExitCode != 0:
		return race.Crashed, fmt.Sprintf("It exited with code %d", *a.ExitCode)
	case a.State == agent.Exited, rests(a) && (!a.Unsure || now.Sub(a.Since) >= patience):
		return race.Done, ""
	}
	return "", ""
}

func rests(a *agent.Status) bool {
	return (a.State == agent.Done || a.State == agent.Idle) && len(a.Queued) == 0
}

// wasResumed is true of an agent that someone else has brought back, as multichat resume does. It then rests, though its work is not done.
func wasResumed(c race.Contestant, f facts) bool {
	return c.Chat == "" && f.row.Agent != nil && f.row.Started.After(c.Prompted)
}

// follow begins a contestant's next step, if it has one.
func (run *runner) follow(ctx context.Context, r race.Record, c race.Contestant, f facts) {
	fly := func(step func(context.Context, bool) error) { run.fly(ctx, subject(c.Name), c.Round, step) }
	if c.End != "" {
		fly(func(ctx context.Context, isLast bool) error { return run.assess(ctx, r, c, isLast) })
		return
	}
	const cheap = 20 // the size of work in progress is only for show
	last := run.flights[subject(c.Name)]
	switch end, cause := ending(c, f, r.Limit, time.Now()); {
	case end != "":
		fly(func(ctx context.Context, isLast bool) error { return run.finish(ctx, r, c, f, end, cause, isLast) })
	case f.lacksFolder:
		fly(func(ctx context.Context, isLast bool) error {
			if err := run.close(ctx, r, c); err != nil && !isLast {
				return err
			}
			return run.finish(ctx, r, c, facts{chat: f.chat}, race.Stopped, "It lost its folder while it worked", isLast)
		})
	case c.Chat == "" && f.row.ID == "" || wasResumed(c, f): // a room brings its own sessions back
		fly(func(ctx context.Context, isLast bool) error { return run.carryOn(ctx, r, c, f.row.ID != "", isLast) })
	case f.row.Git.Tree == "" || f.row.Git.Tree == c.Work.Row || c.Work.Row == "" && f.row.Git.Clean() && f.row.Git.Ahead == 0:
	case last == nil || last.cancel == nil && time.Since(last.ended) > cheap*last.took:
		fly(func(ctx context.Context, _ bool) error {
			work, _, _ := run.measure(ctx, r, c) // the assessment reports what is wrong
			work.Row = f.row.Git.Tree
			return run.amend(ctx, r.ID, c, func(c *race.Contestant) { c.Work = work })
		})
	}
}

// finish records the end of a contestant's work. A row may lag behind a prompt, so an agent's host has the last word.
func (run *runner) finish(ctx context.Context, r race.Record, c race.Contestant, f facts, end race.State, cause string, isLast bool) error {
	var reply string
	if c.Chat != "" && end == race.Done {
		reply, _, _ = run.Rooms.ReplyTo(r.Room, c.Chat, 0) // it is only for show
	} else if c.Chat == "" && f.row.Agent != nil && end != race.TimedOut {
		soon, cancel := context.WithTimeoutCause(ctx, 2*beat, errNotYet)
		defer cancel()
		rest, err := host.Ask[terminal.Rest](soon, run.Sessions, c.Session, host.Await, 0, 0)
		if err == nil && (rest.Agent == nil || rest.Agent.State != agent.Exited && !rests(rest.Agent)) {
			err = errNotYet
		}
		if reply = rest.Reply; err != nil && (isWait(err) && !c.Overdue(time.Now(), r.Limit) || !isWait(err) && !isLast) {
			return err
		}
	}
	if at := strings.LastIndex(reply, "["+f.row.Slot.String()+"] "); at >= 0 && c.Chat == "" && f.row.Agent.State == agent.Exited {
		reply = reply[:at] // the host's own words on that
	}
	words := []rune(strings.TrimSpace(plain.Mask(plain.Text(reply))))
	return run.amend(ctx, r.ID, c, func(c *race.Contestant) {
		if c.End == "" { // else the race has been stopped
			c.Finish(time.Now(), end, cause)
			c.Reply, c.Usage = string(words[max(len(words)-replyLength, 0):]), f.usage()
		}
	})
}

// carryOn brings back an agent that a kill or a restart cut off in its work.
func (run *runner) carryOn(ctx context.Context, r race.Record, c race.Contestant, isLive, isLast bool) (err error) {
	record, _ := run.Sessions.Read(c.Session) // resuming reports what is wrong with it
	prompt := "You were interrupted, and your files are as you left them. Go on with your task.\n\n" + brief(r, c.FollowUps)
	if launch := record.Relaunch(); launch != nil && !launch.Prompted && terminal.HasQueued(run.Sessions.Folder(c.Session)) {
		prompt = "" // it has yet to get its first
	}
	if !isLive {
		err = run.resume(ctx, c, prompt)
	} else if prompt != "" {
		err = run.tell(ctx, r, c, prompt, prompt)
	}
	if fault.Is(err, "AGENT_ASKS") || fault.Is(err, "LINE_IN_USE") || fault.Is(err, "SESSION_LIVE") {
		return errNotYet
	}
	amended := run.amend(ctx, r.ID, c, func(c *race.Contestant) {
		switch c.Step = ""; {
		case err == nil:
			c.Resumes, c.Prompted = c.Resumes+1, time.Now()
		case fault.Is(err, "NO_FREE_SLOT"):
			c.Step = waitsForSlot
		case isLast && c.End == "":
			c.Finish(time.Now(), race.Crashed, "Its session was cut off, and could not be resumed: "+err.Error())
		}
	})
	if err != nil {
		return err
	}
	return amended
}

const waitsForSlot = "It waits for a free slot."

// brief is all that a contestant has been asked, for one that may no longer know. It leaves room for a few more words in a prompt.
func brief(r race.Record, followUps []string) string {
	text := r.Task
	for _, followUp := range followUps {
		text += "\n\nThen you were told:\n" + followUp
	}
	const half = agent.MaxPrompt/2 - 256
	if len(text) > 2*half {
		text = strings.ToValidUTF8(text[:half]+"\n[…]\n"+text[len(text)-half:], "")
	}
	return text
}

// resume runs a finished session's agent again, with its conversation and one more prompt.
func (s Steps) resume(ctx context.Context, c race.Contestant, prompt string) error {
	_ = s.Sessions.Settle(ctx) // one that keeps its slot is refused by name
	_, err := s.StartDetached(ctx, engine.Start{Request: session.Request{Resume: c.Session, Kind: session.KindTerminal}, Continue: true, Prompt: prompt})
	return err
}

// close ends a contestant's session and its chat's turn. The worktree stays.
func (s Steps) close(ctx context.Context, r race.Record, c race.Contestant) error {
	if c.Chat != "" {
		_, _ = s.Rooms.Stop(ctx, string(r.Room), string(c.Chat)) // a room that has gone has no turn
	}
	if _, err := s.Sessions.Close(ctx, c.Session); err != nil && !fault.Is(err, "SESSION_FINISHED") {
		return err
	}
	return s.Sessions.DismissIfCutOff(c.Session)
}
