package locks_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
	"multichat/test/rig/android"
)

var (
	nativeDroid  = rig.Program("", "./test/locks/testdata/droid", "droid")
	windowsDroid = rig.Program("windows", "./test/locks/testdata/droid", "droid")
)

func (s *stage) withADB() android.ADB {
	adb := android.New(s.World)
	if !s.wine { // which finds its own server by TMPDIR
		s.World = adb.World
	}
	return adb
}

// A lab is a stage with a real adb server, and a phone on it.
type lab struct {
	*stage
	adb              android.ADB
	phone            *android.Phone
	serial, resource string
	droid            string
}

func (s *stage) lab() *lab {
	l := &lab{stage: s, adb: s.withADB(), phone: &android.Phone{}, droid: nativeDroid(s.T)}
	if s.wine {
		l.droid = rig.WindowsPath(windowsDroid(s.T))
	}
	l.serial = l.adb.Connect(l.phone)
	l.resource = "android:serial:" + l.serial
	s.brisk()
	return l
}

// spelled is a path of the world's as its programs take it.
func (l *lab) spelled(name string) string {
	if l.wine {
		return rig.WindowsPath(l.Path(name))
	}
	return l.Path(name)
}

// steps is a command line that uses the phone in a way that cannot be seen in it.
func (l *lab) steps(steps ...string) string { return l.droid + " " + l.on(l.serial, steps...) }

func (l *lab) on(serial string, steps ...string) string {
	for i, step := range steps {
		if gate, waits := strings.CutPrefix(step, "@"); waits {
			steps[i] = "@" + l.spelled(gate)
		}
	}
	return serial + " " + strings.Join(steps, " ")
}

// droidAs copies the stand-in under another name.
func (l *lab) droidAs(name string) string {
	name, source := "as/"+name+l.either("", ".exe"), l.droid
	if l.wine {
		source = rig.HostPath(source)
	}
	rig.Must(l.T, os.Chmod(l.Write(name, l.Read(source)), 0o755))
	return l.spelled(name)
}

func (l *lab) awaitUse(command string) {
	l.T.Helper()
	rig.Eventually(l.T, "the phone to get "+command, func() bool { return slices.Contains(l.phone.Log(), command) })
}

func (l *lab) awaitWaiters(count int) {
	l.T.Helper()
	rig.Eventually(l.T, fmt.Sprint(count, " in the queue"), func() bool {
		waiters := map[party]bool{}
		for _, row := range l.locks() {
			for _, p := range row.Queue {
				waiters[p] = true
			}
		}
		return len(waiters) == count
	})
}

func (l *lab) used(want string) {
	l.T.Helper()
	rig.Equal(l.T, "what the phone got", strings.Join(l.phone.Log(), ", "), want)
}

func (l *lab) port(chat *rig.Session) int {
	port, err := strconv.Atoi(chat.Do(l.either("echo $ANDROID_ADB_SERVER_PORT", "echo %ANDROID_ADB_SERVER_PORT%")))
	rig.Must(l.T, err)
	return port
}

// awaitExit does not wait for the output's end, which under Wine a detached process keeps open.
func awaitExit(t *testing.T, chat *rig.Session) {
	t.Helper()
	rig.Eventually(t, "the session's process to exit", func() bool { return !chat.Running() })
}

func TestNobodyComesBetweenAnInstallAndItsTest(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *stage) {
		l := s.lab()
		first, second := s.chat(), s.chat()
		pause := l.steps("@gate") // a program that never connects
		until(t, first, "RUNNING", l.steps("install")+" && "+pause+" && "+l.steps("test"))
		l.awaitUse("install")
		rig.Contains(t, until(t, second, "WAIT", l.steps("given-up")), l.resource, "held by CHAT-1")
		rig.Contains(t, s.Run("status").OK().Stdout, "WAIT "+l.resource[:20])
		until(t, second, "READY", ":interrupt")
		l.awaitWaiters(0)
		second.Do(l.steps("getprop"))

		until(t, second, "WAIT", l.steps("second"))
		last := s.Spawn(lock(l.resource, strings.Fields(l.steps("last"))...)...)
		l.awaitWaiters(2)
		s.open("gate")
		last.Wait().OK()
		l.used("install, test, second, last")

		first.Do(":wait")
		first.Do(l.steps("again"))
		s.try(l.resource).OK()
	})
}

func TestCrossedScriptsAreRefused(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab()
	other := &android.Phone{}
	serial := l.adb.Connect(other)
	first, second := l.chat(), l.chat()
	until(t, second, "RUNNING", l.droid+" "+l.on(serial, "b", "@gate")+" && "+l.steps("never"))
	rig.Eventually(t, "the other phone to be used", func() bool { return len(other.Log()) == 1 })
	until(t, first, "WAIT", l.steps("a")+" && "+l.droid+" "+l.on(serial, "b"))
	l.open("gate")
	rig.Contains(t, until(t, second, "READY", ":wait"), "FAIL", "multichat: DEADLOCK", "CHAT-1 holds "+l.resource)
	first.Do(":wait")
	l.used("a")
}

func TestJobsAndExecHoldTheDeviceToTheirEnd(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *stage) {
		l := s.lab()
		chat := s.chat()
		both := func(name string) string { return l.steps(name) + " && " + l.steps("@"+name) }
		for name, start := range map[string]func(line string){
			"bg": func(line string) { chat.Do(":bg " + line) },
			"job": func(line string) {
				s.Run(append([]string{"exec", chat.ID, "--detach", "--"}, s.line(line)...)...).OK()
			},
			"exec":     func(line string) { s.Spawn(append([]string{"exec", chat.ID, "--"}, s.line(line)...)...) },
			"leftover": func(string) { chat.Do(s.background(l.steps("leftover", "@leftover"))) },
		} {
			start(both(name))
			l.awaitUse(name)
			chat.Do(l.steps("beside"))
			s.Run(lock(l.resource+" --wait 0.3", s.witness, "0s")...).Exits(3, "CHAT-1")
			s.open(name)
			s.awaitNoLocks()
		}
	})
}

func TestSetupAndTeardownWaitForTheDevice(t *testing.T) {
	t.Parallel()
	l := newStage(t).lab()
	l.Set("projects", []map[string]string{{"path": l.Repo("shop"), "setup": l.steps("setup"), "teardown": l.steps("teardown")}})
	l.holding(l.resource, "first")
	chat := l.SpawnSession("--project", "shop")
	l.awaitWaiters(1)
	l.open("first")
	chat.Ready()
	l.holding(l.resource, "second")
	chat.Kill() // so its port has gone too
	l.Run("status")
	l.awaitWaiters(1)
	l.used("setup")
	l.open("second")
	l.AwaitSessions(0)
	l.used("setup, teardown")
}

func TestALeaseThatOutlivesItsSessionStillTakesLocks(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *stage) {
		l := s.lab()
		chat := s.chat()
		chat.Write("multichat lease run --owner nightly -- " + l.steps("getprop", "@ended", "install", "@gate", "test") + "\n")
		rig.Eventually(t, "the lease", func() bool { return len(s.stateFiles("leases/*/record.json")) == 1 })
		s.Run("close", chat.ID, "--yes")
		awaitExit(t, chat)
		s.holding(l.resource, "free")
		s.open("ended")
		l.awaitWaiters(1)
		l.used("")
		s.open("free")
		l.awaitUse("install")
		s.Run(lock(l.resource+" --wait 0.3", s.witness, "0s")...).Exits(3, "CHAT-1")
		s.open("gate")
		s.awaitNoLocks()
		l.used("install, test")
	})
}

func TestADaemonWorksForTheSessionWhoseBuildItRuns(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *stage) {
		l := s.lab()
		l.droidAs("platform-tools/adb") // which says that this machine has one
		s.World = s.With("ANDROID_HOME=" + l.spelled("as"))
		start := l.droid + " start " + l.droidAs("java") + " " + l.spelled("daemon")
		build := func(steps ...string) string {
			return l.droid + " build " + l.spelled("daemon") + " " + l.on(l.serial, steps...)
		}
		second := s.chat()
		for _, end := range []string{"exit", "kill"} {
			first := s.chat()
			port := l.port(first)
			first.Do(start)
			s.Await("daemon")
			if end == "exit" {
				second.Do(":hold " + l.resource)
				rig.Contains(t, second.Do(build("own")), "ran own")
				second.Do(":release")
				s.awaitNoLocks()
				first.Do(":hold " + l.resource)
				rig.Contains(t, until(t, second, "WAIT", build("waited", "@ended", "went-on")), "held by CHAT-2")
				first.Do(":release")
				l.awaitUse("waited")
				first.Write("exit\n")
				s.AwaitSessions(1)
				s.try(l.resource).Exits(3, "CHAT-1")
				s.open("ended")
				rig.Contains(t, second.Do(":wait"), "ran went-on")
				awaitExit(t, first)
			} else {
				first.Kill()
				s.Spawn("status")
			}
			rig.Eventually(t, "an heir after "+end, func() bool { return rig.Listening(port) })
			s.holding(l.resource, end)
			until(t, second, "WAIT", build("after-"+end))
			s.open(end)
			second.Do(":wait")
			second.Do(build()) // which stops the daemon
			rig.Eventually(t, "the heir to go", func() bool { return !rig.Listening(port) })
			rig.Must(t, os.Remove(s.Path("daemon")))
		}
		l.used("own, waited, went-on, after-exit, after-kill")
	})
}

func TestOnePhoneUnderTwoNamesIsOneDevice(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	adb := s.withADB()
	phone := &android.Phone{Properties: map[string]string{"ro.serialno": "R5CT"}}
	wifi, again := adb.Connect(phone), adb.Connect(phone)
	names := strings.Join(slices.Sorted(slices.Values([]string{"android:serial:" + wifi, "android:serial:" + again, "android:serial:r5ct"})), " ")
	rig.Equal(t, "by its USB serial", explain(s.World, "adb -s R5CT shell x"), names)
	rig.Equal(t, "as the only device", explain(s.World, "adb shell x"), names)

	s.brisk()
	owner, other := s.chat("--device", wifi), s.chat()
	s.try("android:serial:r5ct").Exits(3, "CHAT-1")
	s.try("android:serial:adb-R5CT-aBcDeF._adb-tls-connect._tcp").Exits(3, "CHAT-1")
	s.Run("session", "--project", "shop", "--device", "any").Exits(3, "NO_FREE_DEVICE")
	for _, line := range []string{":hold android:serial:r5ct", "adb -s " + again + " shell x", nativeDroid(t) + " " + again + " x"} {
		rig.Contains(t, until(t, other, "WAIT", line), "CHAT-1")
		until(t, other, "READY", ":interrupt")
	}
	rig.Equal(t, "what the phone got", len(phone.Log()), 0)
	owner.Do("adb -s " + again + " shell x")
	var devices []struct {
		Holder string
		SameAs []string
	}
	s.Run("locks", "--devices", "--json").OK().JSON(&devices)
	rig.Equal(t, "the devices", fmt.Sprint(devices[0].Holder, len(devices[0].SameAs), devices[1].Holder), "CHAT-12CHAT-1")

	emulator := func(avd string) string {
		return adb.Boot(&android.Phone{Properties: map[string]string{"ro.serialno": "EMULATOR35X1X4X0", "ro.boot.qemu.avd_name": avd}})
	}
	pixel, tablet := emulator("Pixel"), emulator("Tablet")
	s.holding("android:avd:pixel", "gate")
	s.try("android:serial:"+pixel).Exits(3, "android:avd:pixel")
	s.try("android:serial:" + tablet).OK()
}
