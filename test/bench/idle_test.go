//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// BenchmarkIdle counts all that the dashboard, the sessions and their children
// spend, in small worktrees and in a few large ones.
func BenchmarkIdle(b *testing.B) {
	w := rig.New(b)
	w.Set("maxSlots", 32)
	small, large := w.Repo("shop"), largeRepo(w)
	for i := range 32 {
		project := small
		if i%8 == 0 {
			project = large
		}
		dial(b, w, project).send("echo work > notes.txt")
	}
	w.Terminal(120, 45).Await("32 active")
	time.Sleep(time.Minute)
	const span = 2 * time.Minute
	before := spentIn(w)
	time.Sleep(span)
	after := spentIn(w)
	share := func(spent time.Duration) float64 { return 100 * float64(spent) / float64(span) }
	dashboard, sessions, children := share(after.dashboard-before.dashboard), share(after.sessions-before.sessions), share(after.children-before.children)
	bound("Idle CPU of the dashboard, 32 sessions and all their children", dashboard+sessions+children, 0.7, "%")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(dashboard, "%dashboard")
	b.ReportMetric(sessions, "%sessions")
	b.ReportMetric(children, "%children")
}

// spending is CPU time, by who spent it.
type spending struct {
	dashboard, sessions time.Duration
	hosts               time.Duration // the part of sessions that is multichat itself
	tmux                time.Duration
	children            time.Duration // that have ended, such as git
}

// spentIn adds up a home's processes.
func spentIn(w *rig.World) (total spending) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		env, _ := os.ReadFile(process + "/environ")
		stat, _ := os.ReadFile(process + "/stat")
		if !strings.Contains(string(env), "MULTICHAT_HOME="+w.Home+"\x00") {
			continue
		}
		var childUser, childSystem int
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		_, _ = fmt.Sscan(fields[13]+" "+fields[14], &childUser, &childSystem)
		var own time.Duration
		// In nanoseconds: ticks would round an idle process down to nothing.
		threads, _ := filepath.Glob(process + "/task/*/schedstat")
		for _, thread := range threads {
			var spent time.Duration
			text, _ := os.ReadFile(thread)
			_, _ = fmt.Sscan(string(text), &spent)
			own += spent
		}
		switch {
		case strings.Contains(string(stat), "(tmux"):
			total.tmux += own
			continue
		case strings.Contains(string(env), "TMUX_PANE="):
			total.dashboard += own
		case strings.Contains(string(stat), "(multichat"):
			total.hosts += own
			fallthrough
		default:
			total.sessions += own
		}
		total.children += time.Duration(childUser+childSystem) * 10 * time.Millisecond
	}
	return total
}
