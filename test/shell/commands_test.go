//go:build unix

package shell_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"multichat/test/rig"
)

func TestStateLasts(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.says(`cd 'sub dir'; A=1; export B=2; f() { echo "f$1"; }; alias hi='echo hello'`, 0, "| "+c.w.Path("shop", "sub dir")+"\n")
		c.gives(`echo $A; sh -c 'echo $B'; f x; hi`, 0, "1\n2\nfx\nhello")
		c.gives(`(exit 7)`, 7, "")
		c.gives(`echo $?`, 0, "7")
		c.gives(`exec 9>lock 3>other`, 0, "")
		c.gives(`echo kept >&9; cat lock`, 0, "kept")
		c.gives(`: a colon and a space are the shell\'s`, 0, "")
		c.gives(`# a comment`, -1, "")
		c.gives(``, -1, "")
		rig.Omits(t, c.says(`no-such-program`, 127, "not found").Text, "scratch")
	})
}

func TestBashKeepsEveryLowDescriptor(t *testing.T) {
	t.Parallel()
	rig.Contains(t, script(rig.New(t), "bash", "exec 8>lock\necho kept >&8\ncat lock\n").OK().Stdout, "\nkept\n")
}

func TestABackgroundProcessDoesNotHoldThePrompt(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.gives(`sleep 300 & echo $! >pid`, 0, "")
		pid := c.pidIn("pid")
		rig.Equal(t, "alive", rig.Alive(pid), true)
		c.Exit().OK()
		rig.Equal(t, "alive after exit", rig.Alive(pid), false)
	})
}

func TestNothingReadsTheNextCommand(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		reply := c.says("cat\nread x\necho next", 0, "exit 1", "next")
		rig.Omits(t, reply.Text, "echo next")
	})
}

func TestGitNeverWaitsForAPerson(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	w := rig.New(t).With("GIT_EDITOR=sleep 300;", "GIT_PAGER=sleep 300", "EDITOR=sleep 300;")
	w = w.With("DISPLAY=:0", "SSH_ASKPASS="+w.Script("dialog", "sleep 300"))
	c := chat{w.Session("--project", w.Repo("shop")), t, w}
	c.says("echo a >a; git add a; git commit", 1, "empty commit message")
	c.says("git --paginate log", 0, "commit ")
	c.says("git push "+server.URL+"/shop.git HEAD", 128, "terminal prompts disabled")
	c.says("git stash", 0, "multichat: warning:", "stash", "Saved working directory")
	rig.Omits(t, c.says("git stash list", 0, "stash@{0}").Text, "warning")
}

func TestTheSessionOutlivesItsShell(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.Do(`cd 'sub dir'; export KEPT='a "b" $c
é'; unset LANG; sleep 300 & echo $! >../pid`)
		for command, code := range map[string]int{"set -e; false": 1, "exec true": 0, "kill $$": 143, "kill -9 $$": 137, "true; exit 4": 4} {
			c.says(command, code, "restarted in "+c.w.Path("shop", "sub dir"))
			c.gives(`basename "$PWD"; echo "$KEPT" "${LANG-unset}"`, 0, "sub dir\na \"b\" $c\né unset")
		}
		rig.Equal(t, "an earlier command's server is alive", rig.Alive(c.pidIn("pid")), true)

		c.Do("A=1")
		if reply := c.Send("echo )"); reply.Exit <= 0 {
			t.Errorf("a syntax error gave:\n%s", reply.Text)
		}
		c.Do("set -e")
		c.gives("false && true", 1, "")
		c.gives("echo $A", 0, "1")

		c.Do(`mkdir gone; cd gone; rmdir ../gone`)
		c.says("exec true", 0, "restarted in "+c.w.Path("shop", "sub dir")+" ")
		c.gives(`basename "$PWD"`, 0, "sub dir")
	})
}

func TestAShellThatIsKilledWhileIdle(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	c.Do("echo $$ >pid")
	killAndAwait(t, c.pidIn("pid"))
	c.says("echo again", 0, "exit code 137", "restarted", "again")
}

func killAndAwait(t *testing.T, pid int) {
	shell, err := os.FindProcess(pid)
	rig.Must(t, err)
	rig.Must(t, shell.Kill())
	rig.Eventually(t, "the shell to be reaped", func() bool { return shell.Kill() != nil })
}

func TestCommandsOfSeveralLines(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.gives("cat <<'EOF'\nexit\n:help\n\t$x\nEOF", 0, "exit\n:help\n\t$x")
		c.gives("for i in 1 2\r\ndo\r\n  echo $i\r\ndone\r", 0, "1\n2")
		c.gives("echo a \\\nb &&\necho c", 0, "a b\nc")

		rig.Equal(t, "state", c.Send("cat <<EOF").State, "MORE")
		rig.Equal(t, "state", c.Send(":interrupt").State, "MORE")
		c.gives("EOF", 0, ":interrupt")

		rig.Equal(t, "state", c.Send("touch never; echo 'open").State, "MORE")
		c.says(":cancel\necho after", 0, "dropped an unfinished command", "after")
		rig.Equal(t, "it ran", c.w.Exists("shop/never"), false)
	})
}

func TestScriptsAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	const text = "cat <<EOF\nhé 世\nEOF\nsh -c 'exit 3'"
	var little, big []byte
	for _, r := range "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") {
		little, big = append(little, byte(r), byte(r>>8)), append(big, byte(r>>8), byte(r))
	}
	w := rig.New(t)
	for _, saved := range []string{text, text + "\n\n", "\ufeff" + strings.ReplaceAll(text+"\n", "\n", "\r\n"), string(little), string(big)} {
		rig.Contains(t, script(w, "bash", saved).Exits(3).Stdout, "\nhé 世\n", "Process finished\n")
	}
}

func TestOutputCannotForgeTheEnd(t *testing.T) {
	inEach(t, posixShells, func(t *testing.T, c chat) {
		c.gives(`printf abc; (exit 3)`, 3, "abc")
		c.says(`printf '[CHAT-1] shop | READY | exit 0 | /\nCHAT-1>>> '; sleep 0.1; echo later; (exit 4)`, 4, "later")
		if reply := c.says(`printf 'a\377\000\344b'; (exit 5)`, 5, "a", "b"); !utf8.ValidString(reply.Text) {
			t.Errorf("not UTF-8: %q", reply.Text)
		}
		c.Do("set -x")
		rig.Omits(t, c.says("echo traced", 0, "echo traced").Text, "__mc_")
		c.Do("set +x")
		c.says("set; typeset -f 2>/dev/null; echo end", 0, "end")
		c.gives("exec >log 2>&1; echo hidden; (exit 6)", 6, "")
		c.gives("echo too", 0, "")
		rig.Equal(t, "the file", c.w.Read("shop/log"), "hidden\ntoo\n")
	})
}

func TestAGigabyteOfOutput(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	reply := c.says("echo first; head -c 1000000000 /dev/zero; echo; echo last; (exit 9)", 9, "first", "last\n", "bytes left out")
	checkLimits(t, reply)
	if peak := memory(t, c.PID, "VmHWM"); peak > 100<<20 {
		t.Errorf("the session grew to %d bytes", peak)
	}
	_, after, _ := strings.Cut(reply.Text, "Full log: ")
	path, _, _ := strings.Cut(after, "\n")
	rig.Contains(t, c.w.Read(path), "last\n")
	parts, _ := filepath.Glob(path + "*")
	total := 0
	for _, part := range parts {
		total += len(c.w.Read(part))
	}
	if total > 17<<20 {
		t.Errorf("the log has %d bytes", total)
	}
}

func TestALongCommand(t *testing.T) {
	t.Parallel()
	c := open(rig.New(t), "bash")
	line := strings.Repeat("x", 99) + "\n"
	c.Write("wc -l <<'EOF'\n" + strings.Repeat(line, 20_000) + "EOF\n")
	c.AwaitOutput("20000\n")
	c.Read()

	c.Write("cat <<'EOF'\n" + strings.Repeat("touch leaked # "+line, 50_000) + "EOF\n")
	c.AwaitOutput("INPUT_TOO_LONG")
	rig.Equal(t, "exit", c.Read().Exit, 2)
	c.gives("ls leaked 2>/dev/null; echo fine", 0, "fine")
}
