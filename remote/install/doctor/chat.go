package doctor

import (
	"io"
	"regexp"
	"strconv"
	"strings"

	"multichat/engine/session"
)

// A chat drives a session through pipes, as Desktop Commander does.
type chat struct {
	*process
	b         *bench
	id        session.ID
	workspace string
	read      int // how much of the output has been in a reply
}

// A reply is a command's output, and its exit code if it has one.
type reply struct {
	text string
	code int
}

func (b *bench) startChat(project string, flags ...string) (*chat, error) {
	p, err := b.start(b.command(append([]string{"session", "--project", project, "--task", "self-test", "--shell", b.shell.Path}, flags...)...))
	if err != nil {
		return nil, err
	}
	c := &chat{process: p, b: b}
	banner, err := c.await()
	if err != nil {
		return nil, err
	}
	facts := regexp.MustCompile(`(?m)^Session: (.+)\nWorkspace: (.+)$`).FindStringSubmatch(banner.text)
	if facts == nil {
		return nil, flawed("the session named no workspace%v", quote(banner.text))
	}
	c.id, c.workspace = session.ID(facts[1]), facts[2]
	return c, nil
}

// write sends a line. If the session has ended, await says so.
func (c *chat) write(line string) { _, _ = io.WriteString(c.in, line+"\n") }

func (c *chat) hasReplied() bool { return strings.HasSuffix(c.output.String()[c.read:], ">>> ") }

func (c *chat) await() (reply, error) {
	err := c.b.until("a reply", c.process, c.hasReplied)
	all := c.output.String()
	text := strings.ReplaceAll(all[c.read:], "\r\n", "\n")
	c.read = len(all)
	var code int
	if status := regexp.MustCompile(`\| READY \| exit (-?\d+) \|`).FindStringSubmatch(text); status != nil {
		code, _ = strconv.Atoi(status[1])
	}
	text = regexp.MustCompile(`(?m)^(\[CHAT-\d+\] .*\n|CHAT-\d+>>> )`).ReplaceAllString(text, "")
	if err != nil && c.complaint.String() == "" { // else that has the cause
		err = flawed("%v%v", explain(err), quote(text))
	}
	return reply{text, code}, err
}

// do runs a command that must succeed, and returns its output.
func (c *chat) do(line string) (string, error) {
	c.write(line)
	answer, err := c.await()
	if err != nil {
		return "", err
	}
	return answer.text, expect(answer.code == 0, "a command exited with %v%v", answer.code, quote(answer.text))
}

// doAll runs commands until one fails.
func (c *chat) doAll(lines ...string) error {
	for _, line := range lines {
		if _, err := c.do(line); err != nil {
			return err
		}
	}
	return nil
}

func (c *chat) end() error { return c.b.finish(c.process) }
