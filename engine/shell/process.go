package shell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"multichat/engine/proc"
)

// maxReport bounds the variables of a shell that can be carried to another.
const maxReport = 64 << 20

var errShellEnded = errors.New("the shell ended")

// A process is one run of a shell.
type process struct {
	group    proc.Group
	requests *os.File
	reports  chan string
	ended    chan struct{} // closed once code is set
	code     int
	// noise is the end of what came on the pipe of reports, where a shell complains as it starts.
	noise  Recent
	silent chan struct{} // closed once that pipe is
}

// watch takes over a started shell and the driver's ends of its pipes.
func watch(cmd *exec.Cmd, group proc.Group, requests, reports *os.File, token string) *process {
	p := &process{group: group, requests: requests, reports: make(chan string, 4), ended: make(chan struct{}), silent: make(chan struct{})}
	go func() {
		p.read(reports, []byte(token))
		close(p.silent)
	}()
	go func() {
		_ = cmd.Wait()
		p.code = proc.ExitCode(cmd.ProcessState)
		_ = requests.Close()
		close(p.ended)
	}()
	return p
}

// read passes on what stands between two tokens. The rest is the shell's own noise.
func (p *process) read(reports io.ReadCloser, token []byte) {
	defer reports.Close()
	scanner := bufio.NewScanner(io.TeeReader(reports, &p.noise))
	scanner.Buffer(nil, maxReport)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		noise, rest, opened := bytes.Cut(data, token)
		if report, _, closed := bytes.Cut(rest, token); opened && closed {
			return len(noise) + len(report) + 2*len(token), report, nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		select {
		case p.reports <- scanner.Text():
		case <-p.ended:
			return
		}
	}
	if scanner.Err() != nil { // a shell that cannot report is of no use
		p.kill()
	}
}

// send does not wait for a shell that is slow to read. A failure shows as its end.
func (p *process) send(request string) {
	const alwaysFits = 2048
	if len(request) <= alwaysFits {
		_, _ = p.requests.WriteString(request)
	} else {
		go p.requests.WriteString(request) //nolint:errcheck // see above
	}
}

// await returns the next report. The pipe's closing means nothing: after exec
// a program runs on in the shell's place, and a subshell may outlive it.
func (p *process) await(ctx context.Context) (string, error) {
	select {
	case report := <-p.reports:
		return report, nil
	case <-p.ended:
		return "", errShellEnded
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// complaint is what a shell said that ended before its first report.
func (p *process) complaint() string {
	select {
	case <-p.silent:
	case <-time.After(time.Second): // something that it started has the pipe
	}
	return p.noise.String()
}

func (p *process) alive() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	if p.group.KillShell() == nil {
		<-p.ended
	}
}
