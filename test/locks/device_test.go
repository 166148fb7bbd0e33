package locks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// attach puts the witness on the PATH as each Android tool. Its adb lists these devices.
func (s *stage) attach(devices ...string) {
	s.Write("devices", "List of devices attached\r\n"+strings.Join(devices, "\r\n")+"\r\n\r\n")
	if s.Exists("tools") {
		return
	}
	for _, tool := range []string{"adb", "emulator", "unseen"} {
		rig.Must(s.T, os.Chmod(s.Write("tools/"+tool+s.either("", ".exe"), s.Read(s.witness)), 0o755))
	}
	s.World = s.With("PATH="+s.Path("tools")+string(filepath.ListSeparator)+os.Getenv("PATH"), "WITNESS_TOOL="+s.Root)
}

// brisk makes sessions answer before a command has ended, which is when they tell of a wait.
func (s *stage) brisk() { s.Set("replyAfterSeconds", 0.3) }

// until sends a line, and returns all that the session says until it is in that state.
func until(t *testing.T, chat *rig.Session, state, line string) string {
	t.Helper()
	reply := chat.Send(line)
	said := reply.Text
	rig.Eventually(t, state+" after "+line, func() bool {
		if reply.State != state {
			reply = chat.Send(":wait")
			said += reply.Text
		}
		return reply.State == state
	})
	return said
}

func explain(w *rig.World, args ...string) string {
	w.T.Helper()
	var got struct {
		Activity  string
		Resources []string
	}
	result := w.Run(append([]string{"explain", "--json"}, args...)...).OK()
	result.JSON(&got)
	rig.Omits(w.T, result.Stdout, "null")
	return strings.Join(got.Resources, " ")
}

func TestExplainNamesWhatALineLocks(t *testing.T) {
	s := newStage(t)
	s.attach("A\tdevice", "B\tdevice")
	for line, want := range map[string]string{
		"adb -s A shell x":                         "android:serial:a",
		"/sdk/platform-tools/adb.exe -s A shell x": "android:serial:a",
		"ANDROID_SERIAL=A adb shell x":             "android:serial:a",
		"cd app && timeout 60 adb -s A install x":  "android:serial:a",
		"scrcpy --serial=A":                        "android:serial:a",
		"adb logcat -s MyTag":                      "android:adb-default",
		"fastboot reboot":                          "android:fastboot-default",
		`git commit -m "fix adb -s X"`:             "",
		"echo adb":                                 "",
		"adb devices":                              "",
		"./gradlew connectedDebugAndroidTest":      "android:adb-default",
		"emulator -avd Pixel &":                    "android:avd:pixel",
		"emulator @Pixel":                          "android:avd:pixel",
		"sdkmanager --update":                      "android-sdk",
	} {
		rig.Equal(t, line, explain(s.World, "--shell", "bash", line), want)
	}
	rig.Equal(t, "the shell's serial", explain(s.With("ANDROID_SERIAL=B"), "./gradlew installDebug"), "android:serial:b")
	rig.Equal(t, "PowerShell", explain(s.World, "--shell", "pwsh", `& 'C:\sdk\adb.exe' -s A shell x`), "android:serial:a")
	rig.Equal(t, "cmd", explain(s.World, "--shell", "cmd", `set "ANDROID_SERIAL=A" && adb shell x`), "android:serial:a")
	s.Run("explain", "--shell", "fish", "x").Exits(2, "SHELL_UNKNOWN")

	s.Set("resourceRules", []map[string]string{{"name": "DB", "pattern": `^psql\b`}})
	rig.Equal(t, "the user's rule", explain(s.World, "make && psql shop"), "db")
	s.Set("resourceRules", []map[string]string{{"name": "db", "pattern": `(psql`}})
	s.Run("explain", "true").Exits(2, "(psql")
}

func TestOnlyACertainDeviceStandsInForTheDefault(t *testing.T) {
	s := newStage(t)
	s.attach("R5CT\tdevice")
	rig.Equal(t, "one device", explain(s.World, "adb install x"), "android:serial:r5ct")
	rig.Equal(t, "fastboot, whose devices adb does not list", explain(s.World, "fastboot reboot"), "android:fastboot-default")
	rig.Equal(t, "one about to be joined", explain(s.World, "--shell", "bash", "emulator @Pixel & adb wait-for-device"), "android:adb-default android:avd:pixel")
	for _, devices := range [][]string{nil, {"A\toffline"}, {"A\tdevice", "B\tunauthorized"}} {
		s.attach(devices...)
		rig.Equal(t, strings.Join(devices, ","), explain(s.World, "adb install x"), "android:adb-default")
	}
	rig.Must(t, os.Remove(s.Path("devices")))
	rig.Equal(t, "a broken adb", explain(s.World, "adb install x"), "android:adb-default")
	s.Run("locks", "--devices").Exits(1, "ADB_FAILED", "cannot connect")
}

func TestTheRealADBWithNoDevice(t *testing.T) {
	s := newStage(t)
	adb := s.withADB().Path
	if listed := s.Run(lock("x", adb, "devices")...).OK().Stdout; len(strings.Split(strings.TrimSpace(listed), "\n")) > 1 {
		t.Skip("a device is attached")
	}
	rig.Equal(t, "locks kept by adb's server", len(s.locks()), 0)
	rig.Equal(t, "the resource", explain(s.World, "adb shell true"), "android:adb-default")
	rig.Equal(t, "the devices", strings.TrimSpace(s.Run("locks", "--devices", "--json").OK().Stdout), "[]")
	s.Run("session", "--no-worktree", "--device", "any").Exits(3, "NO_FREE_DEVICE")

	s.brisk()
	chat := s.chat()
	s.holding("android:serial:a", "gate")
	rig.Contains(t, until(t, chat, "WAIT", "adb shell true"), "android:adb-default")
	s.open("gate")
	rig.Contains(t, until(t, chat, "READY", ":wait"), "no devices")
	s.awaitNoLocks()
}

func TestTwoChatsTakeTurnsOnOneDevice(t *testing.T) {
	s := newStage(t)
	s.attach("A\tdevice", "B\tdevice")
	s.brisk()
	first, second := s.chat(), s.chat()
	first.Write("adb -s A use gate a\n")
	s.Await("a.witness")
	second.Do("adb -s B use 0s b")

	rig.Contains(t, until(t, second, "WAIT", "adb use 0s a"), "android:adb-default", "CHAT-1")
	row := s.AwaitRow(second.ID, func(row rig.Row) bool { return row.Activity == "WAIT" })
	rig.Equal(t, "what a waiter holds", len(row.Resources), 0)
	rig.Equal(t, "what the holder holds", strings.Join(s.Status().Sessions[0].Resources, " "), "android:serial:a")
	until(t, second, "READY", ":interrupt")
	rig.Equal(t, "resources held or wanted", len(s.locks()), 1)

	rig.Contains(t, until(t, second, "WAIT", s.either("export ANDROID_SERIAL=A; ", `set "ANDROID_SERIAL=A" && `)+"adb use 0s a"), "android:serial:a")
	s.open("gate")
	rig.Contains(t, second.Do(":wait"), "done")
}

func TestAWrapperInsideASessionShowsItsWait(t *testing.T) {
	s := newStage(t)
	s.attach()
	chat := s.chat()
	s.holding("android:serial:a", "gate")
	chat.Write("multichat lock db -- adb -s A use 0s a\n")
	s.AwaitRow(chat.ID, func(row rig.Row) bool { return row.Activity == "WAIT" })
	rig.Contains(t, s.Run("status").OK().Stdout, "WAIT android:serial:a, held by PID")
	s.open("gate")
	rig.Equal(t, "the exit code", chat.Read().Exit, 0)
}

func TestASessionNeverWaitsForItself(t *testing.T) {
	s := newStage(t)
	s.attach("A\tdevice")
	chat := s.chat()
	chat.Do(":bg adb logcat use never")
	s.AwaitRow(chat.ID, func(row rig.Row) bool { return len(row.Resources) == 1 })
	outsider := s.Spawn(lock("android:serial:a", s.witness, "0s")...)
	outsider.AwaitOutput("held by CHAT-1")
	rig.Equal(t, "beside its own job", chat.Send("adb install x").Exit, 0)
	chat.Do(":stop 1")
	outsider.Wait().OK()
	chat.Do("multichat lease new --owner me --resource android:serial:a")
	rig.Equal(t, "under its own lease", chat.Send("adb install x").Exit, 0)
}

func TestAnEmulatorIsHeldUntilItExits(t *testing.T) {
	s := newStage(t)
	s.attach()
	chat := s.chat()
	chat.Do(s.background("emulator -avd Pixel use gate pixel"))
	chat.Do("echo between")
	s.try("android:avd:pixel").Exits(3, "CHAT-1")
	s.open("gate")
	s.Run(lock("android:avd:pixel", s.witness, "0s", "pixel")...).OK()
}

func TestHoldKeepsAResourceAndCrossedHoldsAreRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, s *stage) {
		s.brisk()
		first, second := s.chat(), s.chat()
		first.Do(":hold a")
		second.Do(":hold b")
		first.Do("echo between")
		s.try("a").Exits(3, "CHAT-1")
		rig.Contains(t, until(t, first, "WAIT", ":hold b"), "CHAT-2")
		rig.Contains(t, until(t, second, "READY", ":hold a"), "DEADLOCK", "CHAT-2 holds b and wants a", "CHAT-1 holds a and wants b")
		second.Do(":release")
		first.Do(":wait")
		s.try("b").Exits(3, "CHAT-1")
		first.Exit()
		s.try("b").OK()
	})
}

func TestAKilledSessionsProcessesAreStoppedBeforeItsDeviceIsHandedOn(t *testing.T) {
	for line, flags := range map[string][]string{"adb -s A": nil, "unseen": {"--device", "A"}} {
		s := newStage(t)
		s.attach()
		chat := s.chat(flags...)
		chat.Write(line + " use never a\n")
		s.Await("a.witness")
		waiter := s.Spawn(lock("android:serial:a", s.witness, "0s", "a")...)
		waiter.AwaitOutput("held by CHAT-1")
		chat.Kill()
		waiter.Wait().OK()
	}
}

func TestAChatIsGivenAPhone(t *testing.T) {
	s := newStage(t)
	s.attach("Off\toffline", "R5CT\tdevice", "emulator-5554\tdevice")
	first, second := s.chat("--device", "any"), s.chat("--device", "any")
	rig.Equal(t, "the first serial", first.Do(s.either("echo $ANDROID_SERIAL", "echo %ANDROID_SERIAL%")), "R5CT")
	rig.Equal(t, "the second serial", second.Do(s.either("echo $ANDROID_SERIAL", "echo %ANDROID_SERIAL%")), "emulator-5554")
	first.Do("adb install x")
	s.Run("session", "--project", "shop", "--device", "any").Exits(3, "NO_FREE_DEVICE", "Off is offline", "CHAT-1", "CHAT-2")
	s.Run("session", "--project", "shop", "--device", "r5ct").Exits(3, "RESOURCE_BUSY", "CHAT-1")
	s.AwaitSessions(2)
	var devices []struct{ Serial, State, Holder string }
	s.Run("locks", "--devices", "--json").OK().JSON(&devices)
	rig.Equal(t, "the holders", devices[0].Holder+","+devices[1].Holder+","+devices[2].Holder, ",CHAT-1,CHAT-2")
	first.Exit()
	s.try("android:serial:r5ct").OK()
}
