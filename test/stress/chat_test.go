//go:build linux

package stress

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"multichat/test/rig"
)

// A chat drives one session, whose owner may die at any instant.
type chat struct {
	*storm
	rig.Header
	cmd     *exec.Cmd
	in, out *os.File
	stderr  bytes.Buffer
	promise *promise
	going   atomic.Bool // set before anything that ends it
	reaped  atomic.Bool
}

var prompt = regexp.MustCompile(`CHAT-\d+>>> $`)

// converse is one session from its start to its end.
func (s *storm) converse(dice *rand.Rand) {
	c, repo := &chat{storm: s}, pick(dice, s.repos)
	args, inPlace := []string{"--project", repo, "--from", "trunk"}, false
	switch old, n := s.someSession(dice), dice.IntN(10); {
	case n < 2 && old != "":
		args = []string{"--resume", old}
	case n == 2:
		args, inPlace = []string{"--project", repo, "--no-worktree"}, true
	}
	defer c.end()
	if !c.start(args) {
		s.rest(dice, 4*time.Second)
		return
	}
	if !inPlace {
		s.locked(func() {
			if s.sessions[c.ID] == nil {
				s.sessions[c.ID] = &promise{id: c.ID, repo: repo, files: map[string]string{}}
			}
			c.promise = s.sessions[c.ID]
			c.promise.live = c
			c.going.Store(s.doomed[c.cmd.Process.Pid])
		})
	}
	_, alive := c.say(fmt.Sprintf(":bg %s %s 1h slot-%d port-%d", s.witness, c.ID, c.Slot, c.Port))
	for n := dice.IntN(8); n > 0 && alive && s.calm.Err() == nil; n-- {
		s.rest(dice, 4*time.Second)
		switch {
		case dice.IntN(10) == 0:
			alive = c.fail(dice)
		case inPlace || dice.IntN(5) < 2:
			alive = c.compete(dice)
		default:
			alive = c.work(dice)
		}
	}
	c.going.Store(true)
	if dice.IntN(6) == 0 {
		s.try(nil, "close", c.ID, "--yes")
	}
}

// visit is a session of the user's other home, which wants the same ports and resources.
func (s *storm) visit(dice *rand.Rand) {
	c := &chat{storm: s}
	defer c.end()
	if !c.start([]string{"--home", s.Path("other"), "--project", s.repos[0], "--no-worktree"}) {
		s.rest(dice, 4*time.Second)
		return
	}
	_, alive := c.say(":bg %s %s 1h port-%d", s.witness, c.ID, c.Port)
	for n := dice.IntN(8); n > 0 && alive && s.calm.Err() == nil; n-- {
		s.rest(dice, 4*time.Second)
		var reply rig.Reply
		if reply, alive = c.say("multichat lock r%d -- %s %s 200ms r%[1]d", dice.IntN(8), s.witness, c.ID); strings.Contains(reply.Output, "witnessed") {
			s.count("done: lock in the other home")
		}
	}
}

// fail sends a script whose first line ends the shell, unless a kill does so sooner.
func (c *chat) fail(dice *rand.Rand) bool {
	end := pick(dice, []string{"false", "cd nowhere || exit 1", "kill -9 $$", ": ${NOTHING:?}"})
	_, alive := c.say("set -e; sleep 0.2; %s\n: > %s/ran-on-%s", end, rig.Quote(c.witnesses), c.ID)
	if alive {
		c.count("done: failure")
		_, alive = c.say("set +e")
	}
	return alive
}

// someSession is one that has had a worktree, and most often a finished one.
func (s *storm) someSession(dice *rand.Rand) (id string) {
	s.locked(func() {
		ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.sessions)), func(id string) bool {
			live := s.sessions[id].live
			return live != nil && !live.going.Load() && dice.IntN(20) > 0
		})
		if len(ids) > 0 {
			id = pick(dice, ids)
		}
	})
	return id
}

func (c *chat) start(args []string) bool {
	c.cmd = c.Command(append([]string{"session"}, args...)...)
	in, inErr := c.cmd.StdinPipe()
	out, outErr := c.cmd.StdoutPipe()
	c.cmd.Stderr, c.cmd.WaitDelay = &c.stderr, time.Second
	if inErr != nil || outErr != nil || c.cmd.Start() != nil {
		panic("cannot start a session")
	}
	c.in, c.out = in.(*os.File), out.(*os.File)
	banner, ok := c.await()
	c.Header = rig.ParseHeader(banner)
	return ok && c.ID != ""
}

// await reads until a command is over, and is false if the session is.
func (c *chat) await() (string, bool) {
	var text []byte
	_ = c.out.SetReadDeadline(time.Now().Add(stuck))
	defer func() { c.hear(string(text)) }()
	for buffer := make([]byte, 64<<10); ; {
		n, err := c.out.Read(buffer)
		if text = append(text, buffer[:n]...); os.IsTimeout(err) {
			c.breach(3, "%s is stuck:\n%s", c.ID, text)
			c.going.Store(true)
			_ = c.cmd.Process.Kill()
		}
		if err != nil {
			return string(text), false
		}
		if prompt.Match(text) {
			if state := rig.ParseReply(string(text)).State; state != "RUNNING" && state != "WAIT" {
				return string(text), true
			}
			_, _ = c.in.WriteString(":wait\n")
		}
	}
}

func (c *chat) say(format string, args ...any) (rig.Reply, bool) {
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	_, _ = c.in.WriteString(format + "\n") // await notices a dead owner
	text, alive := c.await()
	c.steps.Add(1)
	return rig.ParseReply(text), alive
}

func (c *chat) end() {
	c.going.Store(true)
	c.say("exit")
	_ = c.cmd.Wait() // any end will do
	c.reaped.Store(true)
	c.hear(c.stderr.String())
}

// gaveUp waits for its end, and reports whether the session failed by itself, as when a full disk leaves it no shell.
func (c *chat) gaveUp() bool {
	for end := time.Now().Add(stuck); !c.reaped.Load() && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
	return c.reaped.Load() && c.cmd.ProcessState.ExitCode() > 0 && refusal.MatchString(c.stderr.String())
}

var committed = regexp.MustCompile(`(?m)^commit ([0-9a-f]{40})$`)

// work writes a file that is left new, ignored or staged, or is committed.
func (c *chat) work(dice *rand.Rand) bool {
	name, text, then := fmt.Sprintf("f%x", dice.Uint64()), fmt.Sprint(dice.Uint64()), ""
	switch dice.IntN(8) {
	case 0:
	case 1:
		name += ".local"
	case 2:
		then = " && git add -A"
	default:
		then = " && git add -A && git commit -qm work && echo commit $(git rev-parse HEAD)"
	}
	reply, alive := c.say("echo %s > %s && echo written%s", text, name, then)
	c.locked(func() {
		if slices.Contains(strings.Split(reply.Output, "\n"), "written") {
			c.promise.files[name] = text + "\n"
			c.tally["done: file"]++
		}
		if match := committed.FindStringSubmatch(reply.Output); match != nil {
			c.promise.commits = append(c.promise.commits, match[1])
			c.promise.inGit = append(c.promise.inGit, name)
			c.tally["done: commit"]++
		}
	})
	return alive
}

// compete uses resources, in each of the ways that there are to hold them.
func (c *chat) compete(dice *rand.Rand) bool {
	a, b := fmt.Sprint("r", dice.IntN(8)), fmt.Sprint("r", dice.IntN(8))
	use := fmt.Sprintf("%s %s %dms %s %s", c.witness, c.ID, dice.IntN(300), a, b)
	var reply rig.Reply
	var alive bool
	way := pick(dice, []string{"lock", "lock", "nested lock", "hold", "lease"})
	switch way {
	case "lock":
		reply, alive = c.say("multichat lock %s %s -- %s", a, b, use)
	case "nested lock":
		reply, alive = c.say("multichat lock %s -- multichat lock %s %[1]s -- %[3]s", a, b, use)
	case "lease":
		reply, alive = c.say("%s%s multichat lease run --owner storm --ttl 2s --resource %s --resource %s -- %s slot-%d port-%d",
			leaseMark, c.ID, a, b, use, c.Slot, c.Port)
	case "hold":
		if reply, alive = c.say(":hold %s %s", a, b); reply.Exit != 0 {
			return alive
		}
		// A shell that is killed leaves its command running, and :release would be a lie.
		if reply, alive = c.say(use); reply.Exit != 0 {
			return false
		}
		if released, _ := c.say(":release"); released.Exit != 0 {
			return false
		}
	}
	if strings.Contains(reply.Output, "witnessed") {
		c.count("done: " + way)
	}
	return alive
}
