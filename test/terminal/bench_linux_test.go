package terminal_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"multichat/test/rig"
)

// BenchmarkHostMemory reports a host's peak private memory, alone and against
// a silent host's, after 32 MB of each kind of output. Its screen is as large as
// a screen gets, with one viewer that keeps up and one that has stopped.
func BenchmarkHostMemory(b *testing.B) {
	var silent float64
	for _, kind := range []string{"nothing", "lines", "alt", "osc", "links", "marks", "clusters", "repeats", "colours", "questions"} {
		b.Run(kind, func(b *testing.B) {
			var peak float64
			for b.Loop() {
				peak = max(peak, peakMegabytes(stageFor(b), kind))
			}
			if b.ReportMetric(peak, "peak-MB"); kind == "nothing" {
				silent = peak
			} else if silent > 0 {
				b.ReportMetric(peak/silent, "x-silent")
			}
			if peak >= 15 {
				b.Errorf("the host took %.1f MB", peak)
			}
		})
	}
}

func peakMegabytes(s *stage, kind string) float64 {
	done := filepath.Join(s.Root, "done")
	id := s.detached("sh", "-c", `echo ready; read go; exec "$@"`, "sh", s.actor, "flood", kind, done).ID
	stopped := s.TerminalOf(400, 160, "sh", "-c", `"$0" attach 1; :`, rig.Binary(s.T))
	active := s.Terminal(400, 160, "attach", "1")
	stopped.Await("ready")
	active.Await("ready")
	viewer := viewerIn(s.T, stopped)
	rig.Must(s.T, syscall.Kill(viewer, syscall.SIGSTOP))
	defer syscall.Kill(viewer, syscall.SIGKILL) //nolint:errcheck // the rig reports a survivor
	active.Enter("")
	s.Await(done)
	status := s.Read(fmt.Sprintf("/proc/%d/status", s.hostPID(id)))
	kilobytes := func(name string) int {
		n, err := strconv.Atoi(regexp.MustCompile(name + `:\s*(\d+)`).FindStringSubmatch(status)[1])
		rig.Must(s.T, err)
		return n
	}
	s.Run("close", id, "--yes").OK()
	// The executable's pages are shared by all sessions, and how many get mapped is up to the kernel.
	return float64(kilobytes("VmHWM")-kilobytes("RssFile")) * 1024 / 1e6
}
