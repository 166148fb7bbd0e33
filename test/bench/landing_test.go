//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"multichat/test/rig"
)

// BenchmarkLanding lands 8 live sessions, and puts them away. A bad one is tried in the places that cost the most checks.
func BenchmarkLanding(b *testing.B) {
	const check = "sleep 5; test ! -e bad"
	w := rig.New(b)
	alone := running(b, func() *exec.Cmd { return w.Program("bash", "-c", check) })()
	made := 0
	land := func(bad, perCommand int) time.Duration {
		made++
		repo := w.Repo(fmt.Sprint("shop", made))
		var sessions []*rig.Session
		for i := range 8 {
			sessions = append(sessions, w.Session("--project", repo))
			w.Commit(sessions[i].Workspace, map[bool]string{true: "bad", false: fmt.Sprint("file", i)}[i == bad], "work")
		}
		took := timed(func() {
			var commands []*rig.Process
			for first := 0; first < len(sessions); first += perCommand {
				args := []string{"land", "--check", check}
				for _, s := range sessions[first : first+perCommand] {
					args = append(args, s.ID)
				}
				commands = append(commands, w.Spawn(args...))
			}
			for _, p := range commands {
				p.Wait()
			}
		})()
		left := w.Status().Sessions
		rig.Equal(b, "sessions that did not land", len(left), min(bad+1, 1))
		if bad >= 0 {
			rig.Equal(b, "the one", left[0].ID, sessions[bad].ID)
			sessions[bad].Exit()
		}
		return took
	}
	for _, way := range []struct {
		name       string
		perCommand int
	}{{"one command", 8}, {"8 commands at once", 1}} {
		compare(b, "Landing 8 good sessions, by "+way.name, land(-1, way.perCommand), "the check alone", alone, 3)
		compare(b, "The same with one bad among them", max(land(0, way.perCommand), land(4, way.perCommand)), "the check alone", alone, 7)
	}
}
