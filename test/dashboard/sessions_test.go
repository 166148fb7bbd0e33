//go:build unix

package dashboard

import (
	"fmt"
	"regexp"
	"syscall"
	"testing"

	"multichat/test/rig"
)

func TestAnEmptyDashboardOffersThePrompt(t *testing.T) {
	w, _ := shop(t)
	s := open(w, 80, 24)
	s.Await("0 active", "No sessions yet", "multichat session")
	s.click("Copy the prompt")
	s.Await("Copied the prompt", "Start exactly one session")
	s.AwaitCopy(w.Run("prompt").OK().Stdout)
	s.escape("Copied the prompt")
	s.Press("?")
	s.Await("Copy the prompt to paste into a chat")
	s.Press("End")
	s.escape("Quit; sessions keep running")
	s.Press("q")
	rig.Equal(t, "the exit code", s.Wait(), 0)
}

func TestPipedOrWithJSONItReportsOnce(t *testing.T) {
	w, _ := shop(t)
	rig.Equal(t, "the output", w.Run().OK().Stdout, w.Run("status").OK().Stdout)
	term := w.Terminal(80, 24, "--json")
	rig.Equal(t, "the exit code", term.Wait(), 0)
	term.Await(`"capacity": 8`)
}

func TestTheTableShowsWhatSessionsDo(t *testing.T) {
	w, _ := shop(t)
	first := w.Session("--task", "login")
	second := w.Session("--task", "修复 \x1b[2J")
	s := open(w, 90, 24)
	s.row("Chat", "Project", "Activity", "Detail", "Time", "Git", "Port", "Task", "Warning")
	s.row("CHAT-1", "shop", "FREE", "READY", "Clean", fmt.Sprint(first.Port), "login")
	first.Do("touch a b; echo the-$((6*7))nd")
	s.row("CHAT-1", "2 new")
	s.Await("the-42nd")
	second.Do("touch a")
	second.Write("sleep 600\n")
	s.row("CHAT-2", "WORKING", "sleep", "overlap")
	plainX, _ := s.find("overlap", "CHAT-1")
	wideX, _ := s.find("overlap", "CHAT-2", "修复")
	rig.Equal(t, "the column after wide characters", wideX, plainX)

	s.Resize(200, 50)
	s.row("CHAT-2", `修复 \x1b[2J`, "CHAT-1 also changed a")
	s.Await("2 new files not yet committed.")
	w.Set("idleAfterMinutes", 0)
	s.row("CHAT-1", "IDLE")
	s.Press("i")
	s.Await(first.ID, first.Workspace, first.Branch, "the-42nd")
	s.Resize(12, 4)
	s.gone(first.ID)
	s.Resize(80, 24)
	s.Await(first.ID)

	rig.Must(t, syscall.Kill(s.PID(), syscall.SIGTERM))
	rig.Equal(t, "the exit code", s.Wait(), 0)
	s.AwaitFormat("#{alternate_on}#{mouse_any_flag}", "00")
	first.Do("true")
}

func TestThirtyTwoSessionsScrollEachInItsOwnColour(t *testing.T) {
	w, _ := shop(t)
	w.Set("maxSlots", 32)
	var all []*rig.Session
	for range 32 {
		all = append(all, w.SpawnSession("--no-worktree", "--shell", "sh"))
	}
	for _, session := range all {
		session.Ready()
	}
	s := open(w, 80, 24)
	s.Await("32 active")
	s.selected("CHAT-1 ", "shared")
	s.Type("\x1b[<65;10;10M") // the wheel
	s.selected("CHAT-2 ")
	s.click("CHAT-7 ")
	s.selected("CHAT-7 ")
	s.Press("End")
	s.selected("CHAT-32")
	s.gone("CHAT-7 ")

	s.Resize(200, 50)
	s.Await("CHAT-1   shop", "▌CHAT-32  shop")
	label := regexp.MustCompile(`38;5;(\d+)m(?:\x1b\[[\d;]*m)*CHAT-\d+`)
	s.Until("32 colours", func(string) bool {
		colours := map[string]bool{}
		for _, match := range label.FindAllStringSubmatch(s.Colours(), -1) {
			colours[match[1]] = true
		}
		return len(colours) == 32
	})
}

func TestClosingAsksAndActsOnTheSessionThatItNamed(t *testing.T) {
	w, _ := shop(t)
	first, second := w.Session("--task", "first"), w.Session("--task", "second")
	w.Session("--task", "third")
	s := open(w, 100, 30)
	s.selected("first")
	s.Press("Down")
	s.selected("second")
	first.Exit()
	s.Await("2 active")
	s.selected("second")

	s.Press("x")
	s.Await("Close CHAT-2 (second)?", "may still belong to a live chat")
	s.Press("Enter")
	s.gone("Close CHAT-2")
	second.Do("true")

	s.Press("x")
	s.Await("Close CHAT-2 (second)?")
	second.Exit()
	w.Session("--task", "fourth")
	heir := w.Session("--task", "heir")
	s.Await("3 active")
	s.Press("y")
	s.escape("has already finished")
	heir.Do("true")

	s.click("CHAT-1 ", "fourth")
	s.selected("fourth")
	s.click("x close")
	s.click("Close ", "Cancel")
	s.Await("Closed CHAT-1 (fourth).", "2 active")
	s.click("History")
	s.selected("fourth", "closed by the user")
}

func TestCapacity(t *testing.T) {
	w, _ := shop(t)
	s, other := open(w, 80, 24), open(w, 120, 35)
	saved := func(n int) {
		t.Helper()
		s.Await(fmt.Sprintf("capacity -  %d  +", n))
		other.Await(fmt.Sprintf("capacity -  %d  +", n))
		rig.Equal(t, "the saved capacity", w.Status().Capacity, n)
	}
	s.Type("+++")
	saved(11)
	s.click("11", "capacity -")
	s.row(" 4 ", " 6 ", " 8 ", "[10]", " 12 ", " 16 ", " 20 ", " 24 ", " 32 ")
	s.click("32", "[10]")
	saved(32)
	s.Press("p", "Right", "Right", "Enter")
	saved(4)
	for range 3 {
		w.Session("--no-worktree")
	}
	s.Type("--")
	s.Await("cannot shrink to 2 while CHAT-3 is occupied")
	saved(3)
}

func TestAWrongSettingIsANotice(t *testing.T) {
	w, _ := shop(t)
	s := open(w, 200, 30)
	w.Set("historyLimit", "many")
	s.Await(w.SettingsFile(), `historyLimit is "many"`, "No sessions yet")
	w.Set("historyLimit", 5)
	s.gone("historyLimit")
}

func TestLightTerminalsAndNoColour(t *testing.T) {
	w, _ := shop(t)
	w.Session("--task", "login")
	s := open(w, 80, 24)
	s.AwaitColours("48;5;233m")
	s.Type("\x1b]11;rgb:ffff/ffff/ffff\a") // a white terminal's answer
	s.AwaitColours("48;5;231m")

	bare := open(w.With("NO_COLOR=please"), 80, 24)
	bare.selected("CHAT-1", "FREE")
	if code := regexp.MustCompile(`\x1b\[(\d+;)*([349][0-8]|10\d)[;m]`).FindString(bare.Colours()); code != "" {
		t.Errorf("with NO_COLOR the screen has %q", code)
	}
}
