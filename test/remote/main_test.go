// Package remote tests the switch, hardening and the emergency stop through the
// real binary. Nothing here reaches beyond the loopback interface.
package remote

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var standIn = rig.Program("", "./test/remote/standin", "npx")

const onWindows = runtime.GOOS == "windows"

// door is a world whose node and npx are the stand-in.
type door struct {
	*rig.World
	calls chan *commander
}

// newDoor is for what is the same on every system. Under Wine each takes many seconds.
func newDoor(t *testing.T) *door {
	if onWindows && testing.Short() {
		t.Skip("a short run on Windows has only what differs there")
	}
	return newSystemsDoor(t)
}

// newSystemsDoor is for what each system does in its own way.
func newSystemsDoor(t *testing.T) *door {
	t.Parallel()
	w := rig.New(t)
	bin := installStandIn(w)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	d := &door{calls: make(chan *commander, 16), World: w.With("PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"STANDIN_TEST="+listener.Addr().String(), "DBUS_SYSTEM_BUS_ADDRESS=unix:path="+w.Path("bus"))}
	go d.answer(listener)
	t.Cleanup(func() {
		d.Run("remote", "off")
		_ = listener.Close()
	})
	return d
}

// installStandIn lays it out as Node's installer would, in a folder with an awkward name.
func installStandIn(w *rig.World) (folder string) {
	folder = w.Path("R&D (é)", "nodejs")
	rig.Must(w.T, os.MkdirAll(folder, 0o755))
	names, link := []string{"node", "npx"}, os.Symlink
	if onWindows {
		names, link = []string{"node.exe", "standin.exe"}, os.Link
		w.Write(filepath.Join(folder, "npx.cmd"), "@\"%~dp0standin.exe\" %*\r\n")
	}
	for _, name := range names {
		rig.Must(w.T, link(standIn(w.T), filepath.Join(folder, name)))
	}
	return folder
}

func (d *door) answer(listener net.Listener) {
	for {
		line, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer line.Close()
			c := &commander{t: d.T, line: line, gone: make(chan struct{}), said: make(chan string, 16)}
			if words := json.NewDecoder(line); words.Decode(c) == nil {
				d.calls <- c
				for word := ""; words.Decode(&word) == nil; {
					c.said <- word
				}
			}
			close(c.gone)
		}()
	}
}

// commander is one running stand-in.
type commander struct {
	Args       []string
	PID, Guard int
	Dir        string

	t    testing.TB
	line net.Conn
	gone chan struct{}
	said chan string
}

// next waits for a stand-in to be started.
func (d *door) next() *commander {
	d.T.Helper()
	select {
	case c := <-d.calls:
		return c
	case <-time.After(rig.Patience):
		d.T.Fatalf("no stand-in was started: %+v", d.status())
		return nil
	}
}

func (c *commander) tell(order map[string]any) {
	c.t.Helper()
	rig.Must(c.t, json.NewEncoder(c.line).Encode(order))
}

func (c *commander) print(text string)    { c.tell(map[string]any{"out": text}) }
func (c *commander) complain(text string) { c.tell(map[string]any{"err": text}) }
func (c *commander) exit(code int)        { c.tell(map[string]any{"exit": code}) }

func (c *commander) dead() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

func awaitDeath(t testing.TB, all ...*commander) {
	t.Helper()
	for _, c := range all {
		rig.Eventually(t, "the stand-in to die", c.dead)
	}
}

// helper has c start a process of its own.
func (d *door) helper(c *commander) *commander {
	c.tell(map[string]any{"helper": true})
	return d.next()
}

// session has c start a session, as a chat would.
func (d *door) session(c *commander, task, input string) rig.Row {
	before := len(d.Status().Sessions)
	c.tell(map[string]any{"input": input, "run": append([]string{rig.Binary(d.T), "session"}, d.sessionFlags(task)...)})
	return d.AwaitSessions(before + 1)[before]
}

func (d *door) sessionFlags(task string) []string {
	flags := []string{"--no-worktree", "--project", d.User, "--task", task}
	if onWindows {
		flags = append(flags, "--shell", "cmd") // which starts at once
	}
	return flags
}

// status is declared apart from the product's type, so that renaming a promised field fails a test.
type status struct {
	On                    bool
	State, Reason, Detail string
	SignIn                *struct{ URL, Code string }
	Version               string
	PID, Restarts         int
	Ended                 []struct{ ID, Task string }
	Warnings              []string
}

func (d *door) status() (s status) {
	d.T.Helper()
	d.Run("remote", "status", "--json").OK().JSON(&s)
	return s
}

func (d *door) await(what string, want func(status) bool) (s status) {
	d.T.Helper()
	met := false
	defer func() {
		if !met {
			d.T.Logf("the last status: %+v", s)
		}
	}()
	rig.Eventually(d.T, what, func() bool {
		s = d.status()
		met = want(s)
		return met
	})
	return s
}

func (d *door) awaitState(state string) status {
	d.T.Helper()
	return d.await(state, func(s status) bool { return s.State == state })
}

const onlineLine = "[10:00:01] ✅ Device ready (device d1)\n"

// open switches it On and brings the stand-in online.
func (d *door) open() *commander {
	d.T.Helper()
	d.Run("remote", "on").OK()
	c := d.next()
	c.print(onlineLine)
	d.awaitState("ONLINE")
	return c
}

func (d *door) inHome(path string) string { return filepath.Join(d.User, path) }

const (
	configFile = ".claude-server-commander/config.json"
	deviceFile = ".desktop-commander-device/device.json"
)

var historyFiles = []string{
	".claude-server-commander/tool-history.jsonl", ".claude-server-commander/tool-history-2.jsonl",
	".claude-server-commander/claude_tool_call.log", ".claude-server-commander/claude_tool_call_2026-01-01.log",
	".claude-server-commander-logs/fuzzy-search.log", ".desktop-commander-device/remote-mon.1.log",
}

func (d *door) writeHistory() {
	for _, file := range historyFiles {
		d.Write(d.inHome(file), "what a chat did")
	}
}

func (d *door) history() (left int) {
	for _, file := range historyFiles {
		if d.Exists(d.inHome(file)) {
			left++
		}
	}
	return left
}

// kill pauses them all first, so that none acts on another's death.
func kill(t testing.TB, pids ...int) {
	t.Helper()
	for _, act := range []func(*process.Process) error{(*process.Process).Suspend, (*process.Process).Kill} {
		for _, pid := range pids {
			if pid <= 1 {
				t.Fatalf("%d is no process of this test", pid)
			}
			rig.Must(t, act(&process.Process{Pid: int32(pid)}))
		}
	}
}
