//go:build unix

package rooms

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"multichat/test/rig"
)

// The project's test wants the numbers 1 to 12 in a file, so a command that ran twice fails it for good.
const countingTest = `n=1
while read -r line; do [ "$line" = $n ] || { echo "broken at $n"; exit 2; }; n=$((n+1)); done < numbers.txt
[ $n -gt 12 ] && echo passed || { echo "missing $n"; exit 1; }
`

// mender is a model that goes only by what it is sent. Each of its commands first signs the ledger with a number of its own.
func mender(ledger string, serial *atomic.Int64) func(*rig.Turn) {
	missing := regexp.MustCompile(`(?m)^missing (\d+)$`)
	return func(turn *rig.Turn) {
		time.Sleep(15 * time.Millisecond)
		command, result := "sh test.sh", turn.Last().Content
		if found := missing.FindStringSubmatch(result); found != nil {
			command = "echo " + found[1] + " >> numbers.txt; sleep 0.03"
		} else if strings.Contains(result, "passed\n") || strings.Contains(result, "broken at") {
			turn.Say("Over: " + result)
			return
		}
		turn.Call("shell", shell(fmt.Sprintf("echo %d >> '%s'; %s", serial.Add(1), ledger, command)))
	}
}

func TestThreeDialectsEachMendATestThroughKills(t *testing.T) {
	const leastKills = 3
	for name, everything := range map[string]bool{"of the runner": false, "of everything": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo, ledger := w.Repo("shop"), w.Write("ledger", "")
			w.Commit(repo, "numbers.txt", "")
			w.Commit(repo, "test.sh", countingTest)
			var serial, kills atomic.Int64
			// The models wait for the first kills, which they could otherwise outrun.
			awaitsKill := func() bool { return kills.Load() < leastKills && serial.Load() >= 20*(kills.Load()+1) }
			script := func(turn *rig.Turn) {
				for awaitsKill() && turn.Request.Context().Err() == nil {
					time.Sleep(5 * time.Millisecond)
				}
				mender(ledger, &serial)(turn)
			}
			var backends []object
			var servers []*rig.ModelServer
			create := []string{"create", "r", "--project", repo, "--allow-commands"}
			for _, dialect := range []rig.Dialect{rig.DeepSeek, rig.Gemini, rig.OpenRouter} {
				server := rig.NewDialectServer(t, dialect, script)
				servers, backends = append(servers, server), append(backends, object{"name": dialect, "url": server.URL + "/v1"})
				create = append(create, "--model", string(dialect)+"/alpha")
			}
			w.Set("backends", backends)
			w.room(create...).OK()
			sessions := w.Status().Sessions
			w.room("broadcast", "r", "Make test.sh pass").OK()

			random := rand.New(rand.NewPCG(19, 3))
			for room := w.show("r"); room.State != "SETTLED"; room = w.show("r") {
				// Each kill comes at a random time after a few more requests, so that a slow machine gets on too.
				due := serial.Load() + 1 + random.Int64N(3)
				rig.Eventually(t, "more requests", func() bool {
					if serial.Load() >= due || awaitsKill() {
						return true
					}
					w.room("retry", "r").OK() // a chat may be killed five times in one step
					return w.show("r").State == "SETTLED"
				})
				time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
				if kills.Add(int64(w.KillRunners()))%3 == 0 && everything {
					w.KillAll()
				}
			}

			signed, unknown := strings.Fields(w.Read(ledger)), 0
			slices.Sort(signed)
			rig.Equal(t, "the commands that ran, without repeats", len(slices.Compact(slices.Clone(signed))), len(signed))
			results := 0
			for i, chat := range w.show("r").Chats {
				rig.Contains(t, chat.Messages[len(chat.Messages)-1].Content, "Over: ", "passed")
				w.In(sessions[i].Workspace).Exec("sh", "test.sh").OK()
				rig.Equal(t, "the refusals", fmt.Sprint(servers[i].Refusals()), "[]")
				unknown += strings.Count(chat.history(), "outcome of this command is unknown")
				results += strings.Count(chat.history(), "[exit code") - 1 // the last answer quotes one
			}
			t.Logf("%d kills, %d commands, %d outcomes unknown", kills.Load(), len(signed), unknown)
			if kills.Load() < leastKills || !everything && (unknown > 0 || len(signed) != 3*25) || len(signed) < results || len(signed) > results+unknown {
				t.Errorf("after %d kills %d commands had run, with %d results and %d unknown", kills.Load(), len(signed), results, unknown)
			}
			rig.Equal(t, "the user's file", w.Read(repo+"/numbers.txt"), "")
		})
	}
}

func TestACommandOutlivesItsRunnerAndNotItsHost(t *testing.T) {
	w := newWork(t)
	const slow = "echo >> begun; while [ ! -e end ]; do sleep 0.05; done; echo over"
	w.begin("go").use("shell", shell(slow))
	asked := w.awaitAgent(1, "NEEDS_YOU")
	rig.Equal(t, "the runners", w.KillRunners(), 1)
	w.Run("send", "1", "--key", "y", "--question", asked.QuestionID).OK()
	w.Await(w.file(1, "begun"))
	w.KillRunners()
	w.Write(w.file(1, "end"), "")
	c := w.next() // the session has started another
	rig.Equal(t, "the result", c.prompt(), "over\n[exit code 0]")

	c.Call("shell", shell("rm end; touch again; "+slow), "shell", shell("touch behind"))
	c.hangUp()
	w.awaitAgent(1, "NEEDS_YOU")
	w.Run("send", "1", "--key", "y").OK()
	rig.Eventually(t, "the second command", func() bool { return w.Read(w.file(1, "begun")) == "\n\n" })
	w.KillAll()
	w.room("list").OK()
	c = w.next()
	rig.Contains(t, c.sent(), "tool: The outcome of this command is unknown", "tool: Not run")
	c.say("over")
	rig.Contains(t, w.Run("wait", "1").OK().Stdout, "DONE")
	rig.Equal(t, "the commands", w.Read(w.file(1, "begun")), "\n\n")
	rig.Equal(t, "the session", w.Status().Sessions[0].ID, w.sessions[0].ID)

	w.KillAll()
	rig.Contains(t, w.Run("resume", "--all").OK().Stdout, "Resumed")
	rig.Equal(t, "the agent", w.awaitAgent(1, "IDLE").Name, "s/alpha")
}
