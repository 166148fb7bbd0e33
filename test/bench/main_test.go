//go:build linux

// Package bench measures the built binary against its targets, each figure beside
// a baseline from the same run:
//
//	go test ./test/bench -bench . -benchtime 1x
package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// medians takes turns between ways of doing one job, so that a busy moment hits
// them all. Each returns how long it took. The first round only warms up.
func medians(rounds int, ways ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(ways))
	for range rounds + 1 {
		for i, way := range ways {
			samples[i] = append(samples[i], way())
		}
	}
	var middles []time.Duration
	for _, taken := range samples {
		middles = append(middles, slices.Sorted(slices.Values(taken[1:]))[rounds/2])
	}
	return middles
}

func timed(do func()) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		do()
		return time.Since(began)
	}
}

// running times a command, but not the making of it.
func running(b *testing.B, command func() *exec.Cmd) func() time.Duration {
	return func() time.Duration {
		cmd := command()
		return timed(func() { rig.Must(b, cmd.Run()) })()
	}
}

func verdict(value, target float64) string {
	if value > target {
		return "MISSED"
	}
	return "met"
}

// compare prints one row of the table in docs/performance.md.
func compare(b *testing.B, work string, took time.Duration, baseline string, base time.Duration, target float64) {
	ratio := float64(took) / float64(base)
	b.ReportMetric(0, "ns/op")
	fmt.Printf("| %s | %s | %s | %s | %.2f× | %v× | %s |\n", work, spell(took), baseline, spell(base), ratio, target, verdict(ratio, target))
}

func bound(work string, value, target float64, unit string) {
	fmt.Printf("| %s | %.1f%s | | | | %v%s | %s |\n", work, value, unit, target, unit, verdict(value, target))
}

// A line is a session, read without the rig's polling, which would be most of what is measured.
type line struct {
	b       *testing.B
	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *bufio.Reader
}

func dial(b *testing.B, w *rig.World, project string) *line {
	l := &line{b: b, cmd: w.Command("session", "--project", project, "--shell", "bash")}
	out, err := l.cmd.StdoutPipe()
	rig.Must(b, err)
	l.in, err = l.cmd.StdinPipe()
	rig.Must(b, err)
	rig.Must(b, l.cmd.Start())
	b.Cleanup(l.hangUp)
	l.replies = bufio.NewReaderSize(out, 64<<10)
	l.read()
	return l
}

func (l *line) read() {
	for reply := []byte{}; !bytes.HasSuffix(reply, []byte(">>> ")); {
		word, err := l.replies.ReadBytes(' ')
		rig.Must(l.b, err)
		reply = append(reply, word...)
	}
}

func (l *line) send(command string) {
	_, err := io.WriteString(l.in, command+"\n")
	rig.Must(l.b, err)
	l.read()
}

func (l *line) hangUp() {
	_ = l.in.Close()
	_ = l.cmd.Wait()
}

// megabytes reads one field of a process's status.
func (l *line) megabytes(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.cmd.Process.Pid))
	rig.Must(l.b, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	rig.Must(l.b, err)
	return kibibytes * 1024 / 1e6
}

func spell(took time.Duration) string {
	if took < time.Millisecond {
		return fmt.Sprint(took.Microseconds(), " µs")
	}
	return fmt.Sprintf("%.1f ms", took.Seconds()*1000)
}
