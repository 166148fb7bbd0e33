package shell_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"multichat/test/rig"
)

// The driver holds both pipes, as a chat does, but reads nothing, and each of its lines comes after a reply.
func TestADriverThatHasNotReadOfTheFailureStaysStopped(t *testing.T) {
	t.Parallel()
	rig.Need(t, "bash")
	w := rig.New(t)
	replies, out, err := os.Pipe()
	rig.Must(t, err)
	defer replies.Close()
	cmd := w.Command(append([]string{"session"}, inPlace(w, "bash")...)...)
	cmd.Stdout = out
	in, err := cmd.StdinPipe()
	rig.Must(t, err)
	defer in.Close()
	rig.Must(t, cmd.Start())
	out.Close()

	for i, line := range []string{"false || exit 3", "touch never", "touch never", "exit"} {
		rig.Eventually(t, "a reply", func() bool { return strings.Count(peek(t, replies), ">>> ") > i })
		_, err := in.Write([]byte(line + "\n"))
		rig.Must(t, err)
	}
	rig.Eventually(t, "the end", func() bool { return strings.Contains(peek(t, replies), "Process finished") })
	in.Close()
	_ = cmd.Wait() // the code is read from ProcessState
	rig.Equal(t, "it ran", w.Exists("shop/never"), false)
	rig.Equal(t, "the exit code", cmd.ProcessState.ExitCode(), 3)
}

// peek gives what is in a pipe, and leaves it there.
func peek(t *testing.T, pipe *os.File) string {
	from, to, err := os.Pipe()
	rig.Must(t, err)
	defer from.Close()
	text := make([]byte, 64<<10)
	_, _ = unix.Tee(int(pipe.Fd()), int(to.Fd()), len(text), unix.SPLICE_F_NONBLOCK) // it may be empty
	to.Close()
	n, _ := from.Read(text)
	return string(text[:n])
}
