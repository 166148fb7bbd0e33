package doctor

import (
	"encoding/json"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/proc"
)

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := proc.Command(b.executable, args...)
	cmd.Dir, cmd.Env = b.folder, slices.Concat(b.env, []string{b.own.Mark})
	return cmd
}

// A process is a multichat on pipes. Nothing ever blocks on it.
type process struct {
	in                io.WriteCloser
	output, complaint transcript
	ended             chan struct{}
	code              int
}

func (b *bench) start(cmd *exec.Cmd) (p *process, err error) {
	p = &process{ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.output, &p.complaint, 5*time.Second
	if p.in, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, flawed("multichat does not start from the temporary folder: %v", explain(err))
	}
	go func() { // clear ends it at the latest
		_ = cmd.Wait() // the code says it all
		p.code = proc.ExitCode(cmd.ProcessState)
		close(p.ended)
	}()
	return p, nil
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// finish ends p's input, and waits for its end.
func (b *bench) finish(p *process) error {
	_ = p.in.Close()
	return b.until("the end of multichat", nil, p.hasEnded)
}

// exits runs multichat, which must exit with code, and returns its output.
func (b *bench) exits(code int, command literal, args ...string) (string, error) {
	p, err := b.start(b.command(append(strings.Fields(string(command)), args...)...))
	if err == nil {
		err = b.finish(p)
	}
	if err != nil {
		return "", err
	}
	return p.output.String(), expect(p.code == code, "multichat %v exited with %v%v", command, p.code, quote(p.complaint.String()))
}

func (b *bench) run(command literal, args ...string) error {
	_, err := b.exits(0, command, args...)
	return err
}

func (b *bench) ask(answer any, command literal, args ...string) error {
	out, err := b.exits(0, command, append([]string{"--json"}, args...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), answer)
}

// A transcript is output that is read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
