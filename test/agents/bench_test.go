//go:build linux

package agents

import (
	"fmt"
	"testing"
	"time"

	"multichat/test/rig"
)

const (
	benchTurns = 20
	// Each true state lasts this long at least, so that one which is never shown misses the target.
	dwell  = 1500 * time.Millisecond
	target = time.Second
)

// A moment is a state, from when it became true or when it was shown.
type moment struct {
	at    time.Time
	state string
}

// BenchmarkStates holds what status shows against what the model and the user know.
//
//	go test ./test/agents -run '^$' -bench States -benchtime 1x -timeout 30m
func BenchmarkStates(b *testing.B) {
	for _, p := range programs {
		b.Run(p.name, func(b *testing.B) {
			w := watch{session: newStage(b, p).ready("--agent", p.name)}
			for i := range benchTurns {
				w.turn(i)
			}
			longest, early := judge(w.truth, w.shown)
			for _, state := range []string{working, needsYou, done} {
				b.ReportMetric(float64(longest[state].Milliseconds()), "ms-not-"+state)
				if longest[state] > target {
					b.Logf("missed: for %v it was not shown as %s", longest[state], state)
				}
			}
			b.ReportMetric(float64(early), "false-DONEs")
			b.ReportMetric(0, "ns/op")
		})
	}
}

type watch struct {
	*session
	truth, shown []moment
}

func (w *watch) turn(i int) {
	prompt := fmt.Sprintf("turn %d slow:%v run:file%d", i, dwell.Seconds(), i)
	sent := time.Now()
	sending := w.Spawn("send", w.ID, prompt)
	question := w.through(needsYou, prompt, 1)
	sending.Wait().OK()
	answered := time.Now()
	answering := w.Spawn("send", w.ID, "--key", "enter", "--question", question.Agent.QuestionID)
	w.through(done, prompt, 2)
	answering.Wait().OK()
	replies := w.exchanges(prompt)
	w.truth = append(w.truth, moment{sent, working}, moment{replies[0].Ended, needsYou}, moment{answered, working}, moment{replies[1].Ended, done})
}

// through looks until the model has sent that many replies and the state has been shown, and for a while longer.
func (w *watch) through(state, prompt string, replies int) (r row) {
	var reached time.Time
	for began := time.Now(); reached.IsZero() || time.Since(reached) < dwell; time.Sleep(25 * time.Millisecond) {
		r = w.now()
		w.shown = append(w.shown, moment{time.Now(), r.Agent.State})
		if all := w.exchanges(prompt); reached.IsZero() && r.Agent.State == state && len(all) >= replies && !all[replies-1].Ended.IsZero() {
			reached = time.Now()
		}
		if time.Since(began) > rig.Patience {
			w.T.Fatalf("%s never became %s in %q", w.name, state, prompt)
		}
	}
	return r
}

// judge gives, for each true state, the longest stretch in which another was shown: from the
// last look that was right to the next. It also counts the changes to DONE that were not true.
func judge(truth, shown []moment) (longest map[string]time.Duration, falseDones int) {
	longest = map[string]time.Duration{}
	right, missed := truth[0].at, ""
	for i, look := range shown {
		for len(truth) > 1 && !truth[1].at.After(look.at) {
			truth = truth[1:]
		}
		if look.state != truth[0].state {
			missed = truth[0].state
			if look.state == done && i > 0 && shown[i-1].state != done {
				falseDones++
			}
		}
		if missed != "" {
			longest[missed] = max(longest[missed], look.at.Sub(right))
		}
		if look.state == truth[0].state {
			right, missed = look.at, ""
		}
	}
	return longest, falseDones
}

func TestAWrongStretchRunsBetweenTwoRightLooks(t *testing.T) {
	at := func(second int64, state string) moment { return moment{time.Unix(second, 0), state} }
	longest, falseDones := judge(
		[]moment{at(0, working), at(10, needsYou), at(20, working)},
		[]moment{at(1, working), at(2, done), at(3, done), at(4, working), at(9, working), at(11, working), at(14, needsYou), at(21, working)})
	rig.Equal(t, "the stretches", fmt.Sprint(longest), "map[NEEDS_YOU:5s WORKING:3s]")
	rig.Equal(t, "the false DONEs", falseDones, 1)
}
