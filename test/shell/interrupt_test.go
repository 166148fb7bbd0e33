//go:build unix

package shell_test

import (
	"testing"
	"time"

	"multichat/test/rig"
)

func TestInterruptAbortsTheWholeLine(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.Do("A=kept; sleep 300 & echo $! >older")
		sleep := sleeper("pid")
		for _, line := range []string{
			sleep + "; touch next",
			sleep + " || touch next",
			sleep + " | cat; touch next",
			"(" + sleep + "; touch next); touch next",
			"f() { " + sleep + "; touch next; }; g() { while :; do f; touch next; done; }; g; touch next",
			"x=$(" + sleep + " >&2); touch next",
			"echo begun; while :; do :; done; touch next",
			"set -e; " + sleep + "; touch next",
		} {
			c.begin(line)
			rig.Omits(t, c.says(":interrupt", 130).Text, "restarted")
			c.gives("set +e; ls next 2>/dev/null; rm -f next; echo $A", 0, "kept")
			rig.Equal(t, line+": alive", rig.Alive(c.pidIn("pid")), false)
		}
		rig.Equal(t, "an earlier command's server is alive", rig.Alive(c.pidIn("older")), true)
	})
}

func TestInterruptDropsTheQueue(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	c.begin(sleeper("pid"))
	c.Send("touch one\ntouch two\n:wait 0")
	c.says(":interrupt\necho after", 0, "dropped 2 queued commands: `touch one`, `touch two`", "exit 130", "after")
	c.gives("ls one two 2>/dev/null || :", 0, "")
}

func TestAnInterruptThatComesWithItsCommand(t *testing.T) {
	inEach(t, posixShells, func(_ *testing.T, c chat) {
		for i := range 20 {
			c.Write("sleep 300; touch next\n")
			time.Sleep(time.Duration(i) * 100 * time.Microsecond) // to meet it at each step of its start
			c.says(":interrupt", 130)
			c.gives("ls next 2>/dev/null; rm -f next; echo fine", 0, "fine")
		}
	})
}

func TestInterruptEndsWhatWillNotListen(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	c.Do("cd 'sub dir'; export A=kept")
	for _, loop := range []string{"trap '' INT; echo begun; while :; do :; done", "trap 'echo cleanup' INT TERM; echo begun; while :; do sleep 1; done"} {
		c.begin(loop)
		c.says(":interrupt", 130, "had to be ended", "restarted")
		c.gives(`echo $A; basename "$PWD"`, 0, "kept\nsub dir")
	}
}
