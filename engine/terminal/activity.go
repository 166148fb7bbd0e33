package terminal

import (
	"time"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/session"
)

// settleEvery is how often the log gets the screen of a program that is never quiet.
const settleEvery = 10 * time.Second

// noteTyping notes that someone has typed. The caller holds the lock.
func (r *runner) noteTyping() {
	if r.needsUser {
		r.needsUser = false
		wake(r.changed)
	}
}

// watchActivity keeps the log current, and publishes what a program that is no agent
// is doing. It sleeps for as long as the program is quiet.
func (r *runner) watchActivity() {
	type status struct{ runs, working, needsUser bool }
	var published status
	var tick <-chan time.Time
	for settled := time.Now(); ; {
		select {
		case <-r.changed:
		case <-tick:
		case <-r.ctx.Done():
			return
		}
		var now status
		r.locked(func() {
			now = status{r.pty != nil, time.Since(r.printed) < agent.Silence, r.needsUser}
			if tick == nil {
				settled = time.Now()
			}
			settles := !now.working || time.Since(settled) >= settleEvery
			if r.screen.Transcribe(settles); settles {
				settled = time.Now()
			}
			_ = r.log.Flush()
		})
		if tick = nil; now.working {
			tick = time.After(agent.Silence / 4)
		}
		if now.runs && now != published && !r.isAgent() { // until it runs, the setup speaks for the session
			activity := session.Activity{Class: classify.Ready, NeedsUser: now.needsUser}
			if now.working {
				activity.Class, activity.Command = classify.Run, r.Program.String()
			}
			r.owner.SetActivity(activity)
			published = now
		}
	}
}
