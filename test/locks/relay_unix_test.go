//go:build unix

package locks_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"multichat/test/rig"
	"multichat/test/rig/android"
)

// sdk puts the real adb where an SDK has it, and names that in ANDROID_HOME.
func (l *lab) sdk() *lab {
	l.Script("sdk/platform-tools/adb", "exec "+rig.Quote(l.adb.Path)+` "$@"`)
	l.World = l.With("ANDROID_HOME=" + l.Path("sdk"))
	return l
}

// hidden is a script that calls the real adb by its full path.
func (l *lab) hidden(args string) string {
	return l.Script(fmt.Sprintf("scripts/%x", args), `"$ANDROID_HOME/platform-tools/adb" `+args)
}

func TestEveryWayToTheRealADBWaits(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab().sdk()
	rig.Need(t, "npm")
	rig.Need(t, "python3")
	apk := l.Write("app.apk", strings.Repeat("x", 3<<20))
	l.Write("app/package.json", `{"scripts": {"go": "$ANDROID_HOME/platform-tools/adb shell npm"}}`)
	l.Write("app/go.py", "import os, subprocess\nsubprocess.run([os.environ['ANDROID_HOME'] + '/platform-tools/adb', '-e', 'shell', 'python'], check=True)")
	lines := []string{
		l.hidden("install " + apk),
		l.hidden("-s " + l.serial + " push " + apk + " /data/app.apk"),
		l.hidden("-t 1 shell by-id"),
		l.hidden("-s model:StandIn forward tcp:0 tcp:1"),
		"npm --silent --no-update-notifier --prefix " + l.Path("app") + " run go",
		"python3 " + l.Path("app/go.py"),
		l.Script("own-path", `PATH="$ANDROID_HOME/platform-tools:$PATH"; adb shell path`),
		l.Script("mixed", "adb shell shim; "+l.hidden("shell full")+"; multichat lock db -- adb shell locked"),
	}
	holder, chat := l.chat(), l.chat()
	for _, line := range lines {
		holder.Do(":hold " + l.resource)
		before := strings.Join(l.phone.Log(), ", ")
		rig.Contains(t, until(t, chat, "WAIT", line), l.resource, "CHAT-1")
		l.used(before)
		holder.Do(":release")
		chat.Do(":wait")
	}
	l.used("install 3145728, push /data/app.apk 3145728, by-id, npm, python, path, shim, full, locked")

	holder.Do(":hold " + l.resource)
	rig.Contains(t, chat.Do(l.hidden("devices -l")), l.serial, "StandIn")
	for _, args := range []string{"start-server", "get-state", "features", "forward --list", "wait-for-device", "shell getprop", "connect " + l.serial} {
		chat.Do(l.hidden(args))
	}
	other := l.adb.Connect(&android.Phone{})
	chat.Do(l.hidden("-s " + other + " shell x"))
	rig.Contains(t, until(t, chat, "WAIT", l.hidden("exec-out which")), "android:adb-default")
	holder.Do(":release")
	rig.Contains(t, until(t, chat, "READY", ":wait"), "more than one device")
}

func TestKillServerWaitsForEveryDeviceAndTheServerComesBack(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab().sdk()
	holder, chat := l.chat(), l.chat()
	port := l.port(chat)
	holder.Do(":bg " + l.hidden("shell stream"))
	l.awaitUse("stream")
	rig.Contains(t, until(t, chat, "WAIT", l.hidden("kill-server")), "android:adb-default", "CHAT-1")
	rig.Equal(t, "the server runs", rig.Listening(l.ADBPort()), true)
	holder.Do(":stop 1")
	chat.Do(":wait")
	chat.Do(l.hidden("kill-server"))
	rig.Equal(t, "the server runs after two kills", rig.Listening(l.ADBPort()), false)

	chat.Do(l.hidden("connect " + l.serial))
	chat.Do(l.hidden("wait-for-device shell again"))
	chat.Do(l.Script("own", "adb -P $PORT start-server && adb -P $PORT kill-server"))
	late := l.Write("late", chat.Do("export -p"))
	chat.Exit()
	rig.Contains(t, l.Exec(l.adb.Path, "devices").OK().Stdout, l.serial)
	l.Exec("bash", "-c", ". "+late+"; "+l.adb.Path+" devices").Exits(1, "cannot connect")
	rig.Contains(t, l.Exec("bash", "-c", ". "+late+"; adb shell by-shim").OK().Stdout, "ran by-shim")
	rig.Equal(t, "a server on the finished session's port", rig.Listening(port), false)
}

// oldServer answers as the adb of 2018 does, until it is killed.
func oldServer(t *testing.T, port int) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	rig.Must(t, err)
	var serving sync.WaitGroup
	t.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			request := make([]byte, 256)
			n, _ := io.ReadAtLeast(conn, request, len("0009host:kill"))
			switch string(request[:n]) {
			case "000chost:version":
				fmt.Fprint(conn, "OKAY00040028")
			case "0009host:kill":
				listener.Close()
				fmt.Fprint(conn, "OKAY")
			}
			conn.Close()
		}
	})
}

func TestAServerOfAnotherVersionIsReplacedOnlyWhenNoDeviceIsHeld(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	l := (&lab{stage: s, adb: s.withADB()}).sdk()
	oldServer(t, s.ADBPort())
	holder, chat := s.chat(), s.chat()
	holder.Do(":hold android:serial:a")
	rig.Contains(t, chat.Send(l.hidden("devices")).Output, "RESOURCE_BUSY", "version 40", "CHAT-1")
	holder.Do(":release")
	rig.Equal(t, "the answer", chat.Do(l.hidden("devices")), "List of devices attached")
}

func TestAHostedProgramKeepsTheDeviceForOneCommand(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab().sdk()
	term := l.Terminal(200, 40, "session", "--no-worktree", "--", "bash", "--norc")
	term.Await("bash-")
	stillHeld := func() { l.Run(lock(l.resource+" --wait 1", l.witness, "0s")...).Exits(3, "CHAT-1") }
	term.Enter(l.hidden("shell typed") + " && (cd / && " + l.steps("@typed") + "; true)")
	l.awaitUse("typed")
	stillHeld()
	l.open("typed")
	l.awaitNoLocks()

	term.Enter(l.droidAs("goose"))
	term.Await("agent is ready")
	l.holding(l.resource, "free")
	term.Enter(l.Script("tool", l.hidden("shell install")+"; "+l.steps("@call")))
	l.awaitWaiters(1)
	rig.Contains(t, l.Run("status").OK().Stdout, "WAIT")
	l.open("free")
	l.awaitUse("install")
	stillHeld()
	l.open("call")
	term.Await("tool call over: <nil>")
	l.awaitNoLocks()
}

func TestASessionInASessionAndAServerOfTheUsersOwn(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab().sdk()
	l.World = l.With("ADB_SERVER_SOCKET=tcp:localhost:"+strconv.Itoa(l.ADBPort()), "ANDROID_ADB_SERVER_PORT="+strconv.Itoa(l.ADBPort()-1))
	outer := l.chat()
	inner := func(args string) string {
		return "multichat session --no-worktree --device " + l.serial + " -- " + l.hidden(args)
	}
	rig.Contains(t, outer.Do(inner("shell inner")), "ran inner")
	outer.Do(":hold " + l.resource)
	outer.Do(":bg multichat session --no-worktree -- " + l.hidden("shell other"))
	l.awaitWaiters(1)
	rig.Equal(t, "who waits", l.locks()[0].Queue[0].Name, "CHAT-2")
	outer.Do(":release")
	l.awaitUse("other")
}

func TestATmuxServerThatOutlivesItsSessionStillTakesLocks(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab().sdk()
	tmux := []string{rig.Need(t, "tmux"), "-S", l.Path("tmux")}
	chat := l.chat()
	port := l.port(chat)
	chat.Do(strings.Join(tmux, " ") + " new-session -d -c /")
	chat.Exit()
	rig.Eventually(t, "an heir", func() bool { return rig.Listening(port) })
	l.holding(l.resource, "gate")
	l.Exec(tmux[0], append(tmux[1:], "new-window", "adb shell shim; "+l.hidden("shell full")+"; adb shell shim")...).OK()
	l.Exec(tmux[0], append(tmux[1:], "new-window", l.hidden("shell pane"))...).OK()
	l.awaitWaiters(2)
	l.used("")
	l.open("gate")
	rig.Eventually(t, "both panes to have had the phone", func() bool { return len(l.phone.Log()) == 4 })
	l.awaitNoLocks()

	pause := "until [ -e " + l.Path("go-on") + " ]; do sleep 0.05; done"
	l.Exec(tmux[0], append(tmux[1:], "new-window", l.hidden("shell install")+"; "+pause+"; adb shell test")...).OK()
	l.awaitUse("install")
	l.chat().Write(l.hidden("shell other") + "\n")
	l.awaitWaiters(1)
	l.Write("go-on", "")
	l.awaitUse("other")
	rig.Equal(t, "the order", strings.Join(l.phone.Log()[4:], " "), "install test other")
	l.Exec(tmux[0], append(tmux[1:], "kill-server")...).OK()
	rig.Eventually(t, "the heir to go", func() bool { return !rig.Listening(port) })
}

func TestAnotherUserGetsNoLockAndStartsNoServer(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root can be another user")
	}
	l := newStage(t).lab()
	port := l.port(l.chat())
	asNobody := func(args ...string) rig.Result {
		cmd := l.In("/").Program(l.adb.Path, append([]string{"-H", "127.0.0.1", "-P", strconv.Itoa(port)}, args...)...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		return l.Launch(cmd).Wait()
	}
	asNobody("shell", "x").Exits(1, "ADB_CLIENT_UNKNOWN")
	l.used("")
	l.Exec(l.adb.Path, "kill-server").OK()
	asNobody("devices").Exits(1, "ADB_CLIENT_UNKNOWN")
	rig.Equal(t, "a server runs", rig.Listening(l.ADBPort()), false)
}
