package terminal

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// runLaunch runs the program, and an agent again for as long as the user asks for that.
func (r *runner) runLaunch() (session.End, error) {
	var refused []string
	for number := 1; r.ctx.Err() == nil; number++ {
		run, err := r.plan(number, refused)
		var code *int
		if err == nil {
			code, err = r.runProgram(run)
		}
		if err != nil && number > 1 { // the session holds a conversation, and the program may be put back
			r.say("%s", plain.Text(err.Error()))
			code = new(int(fault.KindFailed))
		} else if err != nil {
			return session.End{Reason: session.Failed}, err
		}
		if code == nil {
			break
		}
		if last, _ := r.agentScreen(); err == nil && *code != 0 && run.Refused(last) != "" {
			refused = append(refused, run.Refused(last))
			r.tracking(func() { r.track.tracker = nil })
		} else if r.forgetIfLost(run, last, *code); !r.stays(*code) || !r.awaitRestart(*code) {
			return session.End{Reason: session.Exited, ExitCode: code}, nil
		}
		if r.ctx.Err() == nil {
			r.clearAway()
		}
	}
	return r.cutOff(), nil
}

func (r *runner) plan(number int, refused []string) (run *agent.Run, err error) {
	r.track.Lock()
	defer r.track.Unlock()
	t, record := &r.track, r.owner.Record()
	var first string
	if len(t.queue.prompts) > 0 {
		first = t.queue.prompts[0].text
	}
	run, err = t.launch.Plan(agent.Place{
		Dir: r.owner.Dir(), Shared: !record.Workspace.Worktree, Env: r.owner.Env(), Path: r.Program.Path,
		Scratch: filepath.Join(r.owner.Scratch(), "agent-"+strconv.Itoa(number)),
	}, first, refused)
	if err == nil && !slices.Equal(run.Args[:1], r.Program.Args[:1]) { // its resume command is another program
		var found host.Program
		found, err = host.Find(run.Args, run.Dir)
		run.Path = found.Path
	}
	if err != nil {
		return nil, err
	}
	if t.queue.given = run.TookPrompt; run.TookPrompt {
		t.line = typedLine{entered: first}
	} else {
		t.line = typedLine{}
	}
	if run.Forgets {
		note := plain.Line(r.Launch.Name) + " begins a new conversation, since its last one cannot be resumed."
		if !run.HasProfile() {
			note += " To keep it, give its entry in the agents setting a resume command."
		}
		if r.say("%s", note); number == 1 {
			r.owner.AddNote(note)
		}
	}
	return run, nil
}

// began is for when the program runs.
func (r *runner) began(run *agent.Run) {
	if r.isAgent() {
		r.tracking(func() { r.track.tracker = run.Track() })
	}
}

// forgetIfLost keeps a conversation that the agent no longer has from failing every start.
func (r *runner) forgetIfLost(run *agent.Run, last agent.Screen, exitCode int) {
	r.tracking(func() {
		if t := &r.track; exitCode != 0 && t.launch.Prompted && t.tracker != nil && !t.tracker.WasReady && run.Lost(last) {
			t.launch.Prompted, t.launch.Conversation, t.tracker.Conversation = false, "", ""
			_ = r.owner.SetLaunch(t.launch) // the next save of the record has it too
			r.say("%s no longer has this session's conversation. Its next start begins a new one.", plain.Line(r.Launch.Name))
		}
	})
}

// say puts a line of the host's own on the screen.
func (r *runner) say(format string, args ...any) {
	r.show(fmt.Appendf(nil, "[%s] %s\r\n", r.owner.Record().Slot, fmt.Sprintf(format, args...)), nil)
}

// stays reports whether the session outlives the program. So does that of any agent that failed
// at its start with nobody there, or its last words would go with its row.
func (r *runner) stays(exitCode int) bool {
	r.track.Lock()
	defer r.track.Unlock()
	t := r.track.tracker
	return r.Streams == nil && r.isAgent() && (r.Launch.Stays || exitCode != 0 && (t == nil || !t.WasReady) && !r.AwaitViewer && !r.isWatched())
}

// awaitRestart keeps the last screen, and gives the viewers their terminals back. It reports false if the user wants the session ended.
func (r *runner) awaitRestart(exitCode int) (goesOn bool) {
	answers := make(chan answer, 1)
	var last []byte
	r.locked(func() {
		r.takeKeys, r.needsUser, last = answering(answers, map[string]answer{"r": retry, "q": giveUp}), false, r.screen.Leave()
	})
	defer r.locked(func() { r.takeKeys = nil })
	r.show(last, nil)
	r.tracking(func() {
		t := &r.track
		if t.tracker != nil && t.tracker.Conclude(exitCode) {
			r.followTurn()
			r.keepLaunch()
		}
		t.exitCode, t.since, t.unseen = &exitCode, time.Now(), !r.isWatched()
		t.queue.given, t.queue.typing, t.queue.current = false, false, 0
		r.say("%s has exited with code %d. Press r to start it again, or q to end the session.", plain.Line(r.Launch.Name), exitCode)
	})
	r.release(exitCode)
	select {
	case given := <-answers:
		if given == retry {
			r.tracking(func() { r.track.exitCode, r.track.tracker, r.track.since = nil, nil, time.Now() })
		}
		return given == retry
	case <-r.ctx.Done():
		return true
	}
}

// answering takes every key, and passes on one of known that comes by itself. So a paste that was meant for the program answers nothing.
func answering(answers chan<- answer, known map[string]answer) func([]byte) bool {
	return func(keys []byte) bool {
		if typed := pressed(keys); len(typed) == 1 {
			if given, ok := known[string(bytes.ToLower([]byte(string(typed))))]; ok {
				select {
				case answers <- given:
				default:
				}
			}
		}
		return true
	}
}

// restart returns once the agent no longer shows as exited.
func (r *runner) restart(ctx context.Context, _ struct{}) (none struct{}, err error) {
	var exited *int
	r.tracking(func() { exited = r.track.exitCode })
	if record := r.owner.Record(); exited == nil {
		return none, fault.Busy("SESSION_LIVE", "%s still runs in %s", plain.Line(r.Program.Args[0]), record.Slot).Next("Go to it with: multichat attach %s", record.Slot)
	}
	r.key([]byte("r"), nil)
	r.until(ctx, func() bool { return r.track.exitCode != exited })
	return none, nil
}

// clearAway stops what the last run left, such as a server on the session's port, and gives the next a clean screen.
func (r *runner) clearAway() {
	r.mu.Lock()
	p, group := r.pty, r.group
	r.pty = nil
	r.mu.Unlock()
	if p != nil {
		killed, _ := r.owner.Stop(group.Members, nil)
		r.owner.Forget(group)
		if p.close(); len(killed) > 0 {
			r.say("%s", plain.Line(killed.Report()))
		}
	}
	var scroll []byte
	r.locked(func() { scroll = r.screen.ScrollHome() })
	r.show(append(scroll, "\x1b[J\x1b]2;\a"...), nil)
	for len(r.input) > 0 { // keys that the last run never read
		<-r.input
	}
}
