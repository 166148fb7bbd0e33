package doctor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/state"
)

// scratch is a home of its own, which knows nothing of the user's sessions, claims or Git settings.
type scratch struct {
	ctx    context.Context
	dir    string
	gitEnv []string
	chats  []*chat
}

func newScratch(ctx context.Context, settings config.Settings) (*scratch, error) {
	dir, err := os.MkdirTemp("", "multichat-doctor-")
	if err != nil {
		return nil, err
	}
	s := &scratch{ctx: ctx, dir: dir, gitEnv: []string{"GIT_CONFIG_GLOBAL=" + filepath.Join(dir, "gitconfig")}}
	// Nothing may go on in the background, since the folder is removed at the end.
	return s, os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil,
		`{"portRangeStart": %d, "portRangeCount": %d, "replyAfterSeconds": 600, "autoCleanSafeWorktrees": false, "spareWorktrees": "off"}`,
		settings.PortRangeStart, max(settings.PortRangeCount, 100)), 0o600)
}

func (s *scratch) close() {
	for _, chat := range s.chats {
		_ = chat.end()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *scratch) command(args ...string) *exec.Cmd {
	again := proc.Again()
	cmd := exec.CommandContext(s.ctx, again.Path, args...)
	cmd.Args[0], cmd.Dir = again.Args[0], s.dir
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "MULTICHAT_") })
	cmd.Env = slices.Concat(inherited, s.gitEnv, []string{"MULTICHAT_HOME=" + s.dir, state.ClaimsVariable + "=" + filepath.Join(s.dir, "claims")})
	return cmd
}

// A failure is a command that did not exit with 0.
type failure struct {
	code int
	said string
}

func (f *failure) Error() string {
	return fmt.Sprintf("exit %d: %s", f.code, strings.TrimSpace(f.said))
}

func (s *scratch) run(args ...string) ([]byte, error) {
	cmd := s.command(args...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState != nil {
		err = &failure{cmd.ProcessState.ExitCode(), complaint.String()}
	}
	return out, err
}

func (s *scratch) ask(answer any, args ...string) error {
	out, err := s.run(append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, answer)
}

// A chat drives a session through pipes, as Desktop Commander does.
type chat struct {
	cmd       *exec.Cmd
	in        io.WriteCloser
	out       *bufio.Reader
	complaint strings.Builder
}

func (s *scratch) startChat(project string) (*chat, error) {
	c := &chat{cmd: s.command("session", "--project", project, "--task", "self-test")}
	c.cmd.Stderr = &c.complaint
	out, err := c.cmd.StdoutPipe()
	if err == nil {
		c.in, err = c.cmd.StdinPipe()
	}
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	c.out, s.chats = bufio.NewReader(out), append(s.chats, c)
	return c, c.awaitPrompt()
}

func (c *chat) send(line string) error {
	if _, err := io.WriteString(c.in, line+"\n"); err != nil {
		return err
	}
	return c.awaitPrompt()
}

func (c *chat) awaitPrompt() error {
	var reply []byte
	for !bytes.HasSuffix(reply, []byte(">>> ")) {
		next, err := c.out.ReadByte()
		if err != nil {
			_ = c.end()
			return &failure{c.cmd.ProcessState.ExitCode(), string(reply) + c.complaint.String()}
		}
		reply = append(reply, next)
	}
	return nil
}

func (c *chat) end() error {
	_ = c.in.Close()
	_, _ = io.Copy(io.Discard, c.out)
	return c.cmd.Wait()
}
