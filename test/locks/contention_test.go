package locks_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"multichat/test/rig"
)

const contenders = 32

// A contest is one process's turn: what it asks for and how it ends.
type contest struct {
	resources, witnessed []string
	fate                 fate
	delay                time.Duration
}

type fate int

const (
	finishes fate = iota
	killedHolding
	killedWaiting
	killedAnyTime
)

func drawContest(random *rand.Rand) contest {
	names := []string{"p", "q", "r", "s", "t", "android:serial:a", "android:serial:b", "android:adb-default"}
	c := contest{
		fate:  []fate{finishes, finishes, finishes, killedHolding, killedWaiting, killedAnyTime}[random.IntN(6)],
		delay: time.Duration(random.IntN(60_000)) * time.Microsecond,
	}
	for _, i := range random.Perm(len(names))[:1+random.IntN(3)] { // in any order
		c.resources = append(c.resources, names[i])
		if names[i] == "android:adb-default" {
			c.witnessed = append(c.witnessed, "a", "b")
		} else {
			c.witnessed = append(c.witnessed, witnessName(names[i]))
		}
	}
	c.witnessed = slices.Compact(slices.Sorted(slices.Values(c.witnessed)))
	return c
}

// play returns whether the process had the resources when it ended. One that is
// to be killed would use them for ever, so its orphan must be stopped.
func (c contest) play(s *stage) (held bool) {
	until := "never"
	if c.fate == finishes {
		until = (c.delay / 4).String()
	}
	p := s.Spawn(lock(strings.Join(c.resources, " "), append([]string{s.witness, until}, c.witnessed...)...)...)
	switch c.fate {
	case finishes:
		p.Wait().OK()
		return true
	case killedHolding:
		rig.Eventually(s.T, "a turn", func() bool { return p.Stdout() != "" || !p.Running() })
	case killedWaiting:
		rig.Eventually(s.T, "a wait or a turn", func() bool { return p.Stdout()+p.Stderr() != "" || !p.Running() })
	}
	if time.Sleep(c.delay); !p.Running() {
		s.T.Errorf("a contender ended by itself: %+v", p.Wait())
	}
	p.Kill()
	return strings.Contains(p.Stdout(), "inside")
}

func TestThirtyTwoContendersWithRandomKills(t *testing.T) {
	onBoth(t, func(t *testing.T, s *stage) {
		rounds := 8
		if s.wine {
			rounds = 2
		}
		s.Run("locks").OK()
		var finished, holdersKilled, waitersKilled atomic.Int32
		done := make(chan struct{})
		for i := range uint64(contenders) {
			go func() {
				defer func() { done <- struct{}{} }()
				random := rand.New(rand.NewPCG(32, i))
				for range rounds {
					switch c := drawContest(random); {
					case !c.play(s):
						waitersKilled.Add(1)
					case c.fate == finishes:
						finished.Add(1)
					default:
						holdersKilled.Add(1)
					}
				}
			}()
		}
		for range contenders {
			<-done // a deadlock runs out of the rig's patience
		}
		t.Logf("%d finished, %d killed holding, %d killed before their turn", finished.Load(), holdersKilled.Load(), waitersKilled.Load())
		if finished.Load() == 0 || holdersKilled.Load() == 0 || waitersKilled.Load() == 0 {
			t.Error("one kind of end never happened")
		}
		s.Run(lock("p q r s t android:adb-default --wait 0", s.witness, "0s", "p", "q", "r", "s", "t", "a", "b")...).OK()
		overlaps, _ := filepath.Glob(s.Path("*.overlap"))
		rig.Equal(t, "two users at once", strings.Join(overlaps, " "), "")
		rig.Equal(t, "locks left", len(s.locks()), 0)
		rig.Equal(t, "tickets left", strings.Join(append(s.tickets("*.ticket"), s.tickets("*.jsonl")...), " "), "")
	})
}

func TestTheCheckerCatchesTwoUsers(t *testing.T) {
	onBoth(t, func(t *testing.T, s *stage) {
		s.holding("x", "gate")
		s.Run(lock("another", s.witness, "0s", "x")...).Exits(99)
		overlaps, _ := filepath.Glob(s.Path("*.overlap"))
		rig.Equal(t, "overlaps", len(overlaps), 1)
		s.open("gate")
	})
}
