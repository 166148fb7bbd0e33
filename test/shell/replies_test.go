//go:build unix

package shell_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"multichat/test/rig"
)

func checkLimits(t *testing.T, reply rig.Reply) {
	t.Helper()
	if lines := strings.Count(reply.Text, "\n") + 1; lines >= 1000 || len(reply.Text) >= 32<<10 {
		t.Errorf("a reply has %d lines and %d bytes", lines, len(reply.Text))
	}
}

// memory reads one of a process's sizes, in bytes. It is 0 where there is no /proc.
func memory(t testing.TB, pid int, name string) int {
	return statusField(t, fmt.Sprintf("/proc/%d/status", pid), name) << 10
}

func statusField(t testing.TB, path, name string) (value int) {
	status, _ := os.ReadFile(path)
	if _, rest, found := strings.Cut(string(status), name+":"); found {
		_, err := fmt.Sscan(rest, &value)
		rig.Must(t, err)
	}
	return value
}

func TestTheFirstReply(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	s := w.Session("--project", repo, "--task", "fix\x1b[2Jlogin")
	rig.Contains(t, s.Banner, `[CHAT-1] ACTIVE | shop | fix\x1b[2Jlogin`+"\nSession: "+s.ID+"\nWorkspace: ",
		"\nBranch: chat/1/", "\nBase: ", w.Git(repo, "rev-parse", "HEAD"), "\nCanonical ref: refs/heads/main\nReserved port: ",
		"\n[CHAT-1] shop | READY | "+s.Workspace+"\nCHAT-1>>> ")
	rig.Equal(t, "a reply", s.Send("echo hi; false").Text, "hi\n[CHAT-1] shop | READY | exit 1 | "+s.Workspace+"\nCHAT-1>>> ")
	rig.Contains(t, w.Run("logs", s.ID).OK().Stdout, "CHAT-1>>> echo hi; false\nhi\n[CHAT-1] shop | READY | exit 1")
}

func TestLinesThatArriveTogetherShareOnePrompt(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	status := func(code int) string {
		return fmt.Sprintf("[CHAT-1] shop | READY | exit %d | %s\n", code, c.w.Path("shop"))
	}
	rig.Equal(t, "the reply", c.Send("echo a\n\nfalse\necho b").Text, "a\n"+status(0)+status(1)+"b\n"+status(0)+"CHAT-1>>> ")

	reply := c.says("seq 50000\necho short; (exit 3)\nseq 50000 99999; (exit 4)", 4, "1\n2\n", "50000\n", status(0)+"short\n"+status(3), "99999\n", "Full log: ")
	checkLimits(t, reply)
	checkLimits(t, c.says(strings.Repeat("echo x\n", 700)+"echo end", 0, "end\n"))
}

func TestASlowCommand(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Script("bin/make", "echo compiling; "+gate("go")+"; echo built")
	w = w.With("PATH=" + w.Path("bin") + ":" + os.Getenv("PATH"))
	c := open(w, "bash")
	w.Set("replyAfterSeconds", 0.1)
	rig.Contains(t, c.until("make", "compiling"), "[CHAT-1] shop | RUNNING BUILD | ", "s | :wait or :interrupt\n")
	rig.Equal(t, "activity", w.Status().Sessions[0].Activity, "BUILD")
	reply := c.Send("touch queued")
	rig.Equal(t, "state", reply.State, "RUNNING")
	rig.Contains(t, reply.Output, "1 command queued behind this one: `touch queued`")
	rig.Contains(t, c.Send(":jobs").Output, "no jobs")

	before := c.Stdout()
	w.Write("shop/go", "")
	w.Await("shop/queued")
	w.AwaitRow(c.ID, func(row rig.Row) bool { return row.Activity == "READY" })
	rig.Equal(t, "what was printed unasked", strings.TrimPrefix(c.Stdout(), before), "")
	reply = c.says(":wait 100", 0, "built\n")
	rig.Equal(t, "status lines", strings.Count(reply.Text, "READY"), 2)
}

func TestBackgroundOutputIsHeldForTheNextReply(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	c.gives("("+gate("go")+"; echo late; touch said) &", 0, "")
	before := c.Stdout()
	c.w.Write("shop/go", "")
	c.w.Await("shop/said")
	rig.Equal(t, "what was printed unasked", strings.TrimPrefix(c.Stdout(), before), "")
	c.gives("echo next", 0, "late\nnext")
}

func TestASlowStart(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	w.Script(repo+"/.git/hooks/post-checkout", gate(w.Path("go")))
	w.Set("replyAfterSeconds", 0.1)
	s := w.SpawnSession("--project", repo)
	rig.Contains(t, s.Read().Status, "RUNNING START")
	rig.Eventually(t, "the slot in the prompt", func() bool { return strings.HasSuffix(s.Send(":wait 0.02").Text, "\nCHAT-1>>> ") })
	rig.Contains(t, s.Send("echo early").Output, "queued")
	w.Write("go", "")
	rig.Contains(t, s.Send(":wait 100").Text, "] ACTIVE | shop", "\nearly\n", "CHAT-1>>> ")
}

func TestDirectivesThatAreMisused(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	c.says(":help", -1, ":wait [SECONDS]", ":interrupt", ":cancel", ":hold RESOURCE...", ":release", ":bg COMMAND", ":jobs", ":stop N", ":interactive COMMAND", ":eof", "exit")
	c.says(":wiat", 2, "DIRECTIVE_UNKNOWN", ":help")
	for _, line := range []string{":wait soon", ":wait -1", ":wait NaN", ":bg", ":hold", ":stop", ":stop all", ":interactive", ":jobs 1"} {
		c.says(line, 2, "USAGE", "Send "+strings.Fields(line)[0])
	}
	c.says(":stop 1", 2, "JOB_UNKNOWN")
	c.says(":release db", 2, "NOT_HELD")
	c.says(":hold "+strings.Repeat("x", 200), 2, "RESOURCE_INVALID")
	c.says(":interrupt", -1, "nothing is running")
	c.says(":cancel", -1, "no unfinished command")
	c.says(":eof", -1, "no interactive program")
	c.gives(":wait 300", -1, "")
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for input, code := range map[string]int{
		"": 0, "false\n": 1, "false\ntrue\n": 0, "false\nexit\n": 1, "false\nquit\n": 0, "exit 7\ntouch never\n": 7, "quit\n": 0,
		"(exit 5)\n:jobs\n\n": 5, "(exit 6)\ntouch never; echo 'open\n": 2, ":bg sleep 300\n": 0,
		"sleep 300; touch never\n:interrupt\n(exit 8)\n": 8, "trap 'touch trapped' EXIT\n": 0,
	} {
		if out := script(w, "bash", input).Exits(code).Stdout; !strings.HasSuffix(out, "\nProcess finished\n") {
			t.Errorf("%q gave:\n%s", input, out)
		}
	}
	rig.Equal(t, "dropped input ran", w.Exists("shop/never"), false)
	rig.Equal(t, "the exit trap ran", w.Exists("shop/trapped"), true)
	rig.Equal(t, "sessions left", len(w.Status().Sessions), 0)
}

func TestNoRunningRepliesAfterTheEndOfInput(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Set("replyAfterSeconds", 0.05)
	_, out, _ := strings.Cut(script(w, "bash", "sleep 0.5; echo done\n").OK().Stdout, "ACTIVE")
	rig.Contains(t, out, "\ndone\n")
	rig.Omits(t, out, "RUNNING RUN")
}

func TestASessionThatIsCutOff(t *testing.T) {
	t.Parallel()
	for name, cut := range map[string]func(chat){
		"SIGINT":      func(c chat) { c.Signal(syscall.SIGINT) },
		"SIGTERM":     func(c chat) { c.Signal(syscall.SIGTERM) },
		"reader gone": func(c chat) { c.CloseInput(); c.CloseOutput() },
		"closed":      func(c chat) { c.w.Run("close", "--yes", c.ID).OK() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			w.Set("stopGraceSeconds", 0.5)
			c := open(w, "bash")
			c.Do(":hold db")
			c.Do(":bg trap '' INT TERM; " + sleeper("job"))
			c.begin("trap '' INT TERM; " + sleeper("pid") + "; touch next")
			pids := []int{c.pidIn("pid"), c.pidIn("job")}
			cut(c)
			c.Wait().Exits(130)
			for _, pid := range pids {
				rig.Equal(t, "alive", rig.Alive(pid), false)
			}
			rig.Equal(t, "the rest of the line ran", c.w.Exists("shop/next"), false)
			rig.Equal(t, "sessions left", len(c.w.Status().Sessions), 0)
			c.w.Run("lock", "db", "--wait", "0", "--", "true").OK()
		})
	}
}

func TestAReaderThatIsStuckDoesNotBlockTheRelease(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	unread, out, err := os.Pipe()
	rig.Must(t, err)
	defer unread.Close()
	cmd := w.Command(append([]string{"session"}, inPlace(w, "bash")...)...)
	cmd.Stdout = out
	cmd.Stdin = strings.NewReader(strings.Repeat("head -c 99999 /dev/zero\n", 5) + "touch full\n" + strings.Repeat("head -c 99999 /dev/zero\n", 50))
	rig.Must(t, cmd.Start())
	out.Close()
	w.Await("shop/full")
	rig.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	_ = cmd.Wait()
	rig.Equal(t, "exit", cmd.ProcessState.ExitCode(), 130)
	rig.Equal(t, "sessions left", len(w.Status().Sessions), 0)
}
