package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
)

// ResumeSessions names the sessions to bring back.
type ResumeSessions struct {
	Sessions []string `json:"sessions,omitempty" flag:"session" jsonschema:"Each session's ID, branch or task, or the slot that it has or was interrupted in."`
	All      bool     `json:"all,omitempty" jsonschema:"Bring back every interrupted session."`
	Size     Size     `json:"-"`
}

// Resumed is one session's part in a resume.
type Resumed struct {
	session.Facts
	Resumed bool     `json:"resumed" jsonschema:"False if it failed, or was left for its chat to continue."`
	Notes   []string `json:"notes"`
	Failure
}

func (r Resumed) String() string {
	head := fmt.Sprintf("Resumed %s in %s, on port %d.", r.Name(), r.Slot, r.Port)
	if r.Error != "" {
		head = fmt.Sprintf("Could not resume %s: %s", r.Name(), r.Words())
	} else if !r.Resumed {
		head = fmt.Sprintf("Left %s.", r.Name())
	}
	return strings.ReplaceAll(plain.Text(strings.Join(append([]string{head}, r.Notes...), "\n")), "\n", "\n  ")
}

// ResumedAll has a report for each session.
type ResumedAll []Resumed

func (all ResumedAll) String() string {
	if len(all) == 0 {
		return "No session is interrupted."
	}
	return paragraphs(all)
}

// ExitStatus is the worst of them.
func (all ResumedAll) ExitStatus() int { return worstStatus(all) }

// Resume goes on after a session that fails.
var Resume = Define(Spec{
	Name: "resume_sessions", Route: "POST /api/resume", Command: "resume [SESSION...]", Effect: Executes, List: "sessions",
	Summary: "Bring sessions back, each with its agent and its conversation. Each gets its own slot and port if they are free. " +
		"In a live session, an agent that has exited starts again. A chat's session comes back only if it is named, as a shell on a terminal.",
}, func(ctx context.Context, e *engine.Engine, in ResumeSessions) (ResumedAll, error) {
	if in.All == (len(in.Sessions) > 0) {
		return nil, fault.Invalid("USAGE", "name the sessions to resume, or ask for all of them, but not both").
			Next("multichat status lists the interrupted ones, and multichat resume --all brings them back.")
	}
	release, err := e.Home.Lock(ctx, "resume") // a second one must see what the first has started
	if err != nil {
		return nil, err
	}
	defer release()
	_ = e.Sessions.Settle(ctx) // one that keeps its slot is refused by name, and status says why
	interrupted, err := e.Interrupted(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := in.identify(e, interrupted)
	if err != nil {
		return nil, err
	}
	records := make([]session.Record, len(ids))
	for i, id := range ids {
		records[i], _ = e.Sessions.Find(string(id)) // resuming reports what is wrong with it
	}
	all := make(ResumedAll, len(ids))
	for _, wave := range inWaves(e, records) {
		turns := make(chan struct{}, 4) // agents are heavy to start
		var starting sync.WaitGroup
		for _, i := range wave {
			turns <- struct{}{}
			starting.Go(func() {
				all[i] = resume(ctx, e, records[i], in)
				<-turns
			})
		}
		starting.Wait()
	}
	return all, context.Cause(ctx)
})

func (in ResumeSessions) identify(e *engine.Engine, interrupted []Interrupted) (ids []session.ID, _ error) {
	if in.All {
		for _, one := range interrupted {
			ids = append(ids, one.ID)
		}
		return ids, nil
	}
	return identifyEach(in.Sessions, func(name string) (session.ID, error) {
		id, err := e.Sessions.IdentifyAmong(name, func(r session.Record) bool { return isAmong(interrupted, r.ID) })
		slot, isSlot := session.ParseSlot(name)
		if !isSlot || !fault.Is(err, "SESSION_NOT_FOUND") {
			return id, err
		}
		var had []session.Facts
		for _, one := range interrupted {
			if one.Slot == slot {
				had = append(had, one.Facts)
			}
		}
		switch len(had) {
		case 0:
			return "", err
		case 1:
			return had[0].ID, nil
		}
		return "", session.Ambiguous(fmt.Sprintf("%d sessions were interrupted in %s", len(had), slot), had)
	})
}

// inWaves gives the places in records of those that can have their own slot, and then of those that must move.
// Of two that had one slot, the later keeps it.
func inWaves(e *engine.Engine, records []session.Record) (waves [2][]int) {
	for i, record := range records {
		_, vacant := e.Sessions.Identify(record.Slot.String())
		isRival := func(other session.Record) bool {
			return other.Slot == record.Slot && other.Started.After(record.Started)
		}
		if vacant == nil || int(record.Slot) > e.Settings.Current().MaxSlots || slices.ContainsFunc(records, isRival) {
			waves[1] = append(waves[1], i)
		} else {
			waves[0] = append(waves[0], i)
		}
	}
	return waves
}

func resume(ctx context.Context, e *engine.Engine, record session.Record, in ResumeSessions) Resumed {
	result := Resumed{Facts: record.Facts(), Notes: []string{}}
	var err error
	owner, isOwned := e.OwnerOf(ctx, record)
	var contest race.Record
	if record.Race != "" {
		contest, _ = e.Races.Read(record.Race) // one that was forgotten has ordinary sessions
	}
	switch presence, _ := e.Sessions.Presence(record.ID); {
	case in.All && record.Kind == session.KindTerminal && contest.Phase == race.Open: // only the race has its prompt
		e.Races.Tend(contest)
		result.Notes = append(result.Notes, fmt.Sprintf("Its race brings it back whenever it has work to do. Follow that with: %s", contest.Command("wait")))
		return result
	case in.All && record.Kind == session.KindShell:
		result.Notes = append(result.Notes, fmt.Sprintf(
			"It is a chat's shell. Its chat continues it with: multichat session --resume %s\nFor a shell of your own there: multichat resume %[1]s", record.ID))
		return result
	case presence.Owned && result.AgentName != "":
		_, err = askHosted[Nothing](ctx, e, record.ID, host.Restart, nil, 0)
	case isOwned:
		var started engine.Started
		if started, err = e.ResumeForChat(ctx, owner); err == nil {
			result.Facts, result.Notes = started.Facts, slices.DeleteFunc(started.Notes, func(note string) bool { return note == session.ResumedNote })
		}
	default:
		var started Started
		if started, err = startSession(ctx, e, StartRequest{Resume: string(record.ID), Continue: true, Device: record.Device, Size: in.Size}); err == nil {
			result.Facts, result.Notes = started.Facts, slices.DeleteFunc(started.Notes, func(note string) bool { return note == session.ResumedNote })
			if record.Relaunch() == nil {
				result.Notes = append(result.Notes, fmt.Sprintf("It has no program on record to run again, so it runs your shell: multichat attach %s", started.Slot))
			}
		} else if fault.Is(err, "RESOURCE_BUSY") {
			err = fault.From(err).Next("Resume it once %s is free: multichat locks shows who has it.", record.Device)
		}
	}
	result.Resumed, result.Failure = err == nil, FailureOf(err)
	return result
}
