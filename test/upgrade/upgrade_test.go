//go:build unix

package upgrade

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"multichat/test/rig"
)

func shop(t *testing.T) (old, w *rig.World) {
	w = rig.New(t)
	w = w.In(w.Repo("shop"))
	w.Commit(".", ".gitignore", "*.db\n")
	w.Set("autoCleanSafeWorktrees", false)
	return released(t, w), w
}

func finished(w *rig.World, task, work string) *rig.Session {
	w.T.Helper()
	s := w.Session("--task", task)
	s.Do(work)
	s.Exit().OK()
	return s
}

func TestAReleasedHomeOpensWhole(t *testing.T) {
	old, w := shop(t)
	models := rig.NewModelServer(t, func(turn *rig.Turn) { turn.Say("re: " + turn.Last().Content) })
	w.Set("My.Note", "keep me")
	old.Run("config", "set", "trashDays", "90").OK()
	old.Run("backend", "add", "s", models.URL).OK()
	old.Run("project", "add", w.Path(".")).OK()

	kept := finished(old, "kept", "echo 1 > one && git add one && git commit -qm one && echo draft > draft")
	discarded := finished(old, "discarded", "echo 2 > two && git add two && git commit -qm two && echo staged > staged && git add staged")
	old.Run("discard", discarded.ID, "--yes").OK()
	cleaned := finished(old, "cleaned", "echo rows > data.db")
	old.Run("cleanup", "--apply", cleaned.ID).OK()
	leased := finished(old, "leased", "multichat lease new --owner robot --resource db")
	old.Run("room", "create", "r", "--model", "s/alpha", "--model", "s/beta", "--system", "Be brief.").OK()
	old.Run("room", "broadcast", "r", "first", "--wait").OK()

	listings := []string{"config show", "status", "history", "cleanup", "trash list", "lease list", "locks", "room list", "room show r", "backend list", "project list"}
	before := make([]any, len(listings))
	for i, listing := range listings {
		old.Run(strings.Fields(listing + " --json")...).OK().JSON(&before[i])
	}
	settings, log := w.Read(w.SettingsFile()), old.Run("logs", kept.ID).OK().Stdout
	for i, listing := range listings {
		var after any
		w.Run(strings.Fields(listing + " --json")...).OK().JSON(&after)
		var exempt []string
		switch listing {
		case "trash list":
			exempt = []string{"expiresAt"} // see below
		case "cleanup":
			exempt = []string{"reason"} // words for people, beside the code
		}
		for _, lost := range missing(listing, before[i], after, exempt...) {
			t.Error(lost)
		}
	}
	rig.Equal(t, "the settings", w.Read(w.SettingsFile()), settings)
	rig.Equal(t, "a log", w.Run("logs", kept.ID).OK().Stdout, log)
	rig.Contains(t, w.Run("diff", kept.ID).OK().Stdout, "+1\n", "+draft\n")

	var trash []struct {
		Session    string
		ExpiresAt  *string
		OnlyCopies []string
	}
	w.Run("trash", "list", "--json").OK().JSON(&trash)
	rig.Equal(t, "the only copies in a worktree that was SAFE", strings.Join(trash[0].OnlyCopies, " "), "data.db")
	rig.Equal(t, "whether that expires", trash[0].ExpiresAt != nil, false)
	rig.Equal(t, "when a discarded one expires", any(*trash[1].ExpiresAt), before[4].([]any)[1].(map[string]any)["expiresAt"])
	w.Run("restore", cleaned.ID).OK()
	rig.Equal(t, "an ignored file", w.Read(filepath.Join(cleaned.Workspace, "data.db")), "rows\n")
	rig.Equal(t, "a discarded worktree", w.Session("--resume", discarded.ID).Do("git status --short; git log -1 --format=%s"), "A  staged\ntwo")

	s := w.Session("--resume", kept.ID)
	s.Do("git add draft && git commit -qm draft")
	w.Run("merge", kept.ID).OK()
	rig.Equal(t, "the merged files", w.Read("one")+w.Read("draft"), "1\ndraft\n")

	other := w.With("MULTICHAT_HOME=" + filepath.Join(w.Root, "other"))
	other.Run("config", "set", "portRangeStart", strings.TrimSpace(w.Run("config", "get", "portRangeStart").Stdout)).OK()
	if port := other.Session("--no-worktree").Port; port == leased.Port {
		t.Errorf("another home was given the leased port %d", port)
	}
	other.Run("lock", "db", "--wait", "0", "--", "true").Exits(3, "RESOURCE_BUSY")
	var leases []struct{ ID string }
	w.Run("lease", "list", "--json").OK().JSON(&leases)
	w.Run("lease", "renew", leases[0].ID).OK()
	w.Run("lease", "close", leases[0].ID).OK()
	other.Run("lock", "db", "--wait", "0", "--", "true").OK()

	rig.Contains(t, w.Run("room", "send", "r", "1", "second", "--wait").OK().Stdout, "re: second")
	var sent []string
	for _, m := range models.Turns()[2].Messages {
		sent = append(sent, m.Content)
	}
	rig.Equal(t, "the history that was sent", strings.Join(sent, " | "), "Be brief. | first | re: first | second")
}

func TestASquashOfTheReleaseIsRemembered(t *testing.T) {
	old, w := shop(t)
	s := finished(old, "twice", "echo 1 > debug.txt && git add . && git commit -qm debug")
	old.Run("merge", s.ID, "--squash").OK()
	w.Git(s.Workspace, "rm", "-q", "debug.txt")
	w.Commit(s.Workspace, "real.txt", "2\n")
	w.Run("merge", s.ID, "--squash").OK()
	rig.Equal(t, "the files of main", w.Git(".", "ls-files"), ".gitignore\nREADME.md\nreal.txt")
}

func TestALiveSessionOfTheReleaseKeepsWhatItHolds(t *testing.T) {
	old, w := shop(t)
	holder := old.Session("--device", "a")
	w.Run("lock", "android:serial:a", "--wait", "0", "--", "true").Exits(3, "held by CHAT-1")
	if s := w.Session(); s.Port == holder.Port || s.Slot == holder.Slot {
		t.Errorf("a new session has %+v", s.Header)
	}
	w.Run("close", holder.ID, "--yes").OK()
	w.Run("lock", "android:serial:a", "--", "true").OK()
}

func TestALiveSessionOfTheReleaseIsListedAndClosedAndOtherwiseRefused(t *testing.T) {
	old, w := shop(t)
	old.Run("session", "--detach", "--", "sleep", "600").OK()
	old.Session()
	for _, row := range w.AwaitSessions(2) {
		w.Run("exec", row.ID, "--", "true").Exits(1, "VERSION_MISMATCH", "--resume "+row.ID)
		w.Run("job", "list", row.ID).Exits(1, "VERSION_MISMATCH")
	}
	term := w.Terminal(120, 20, "attach", "1")
	term.Await("VERSION_MISMATCH")
	for _, row := range w.AwaitSessions(2) {
		w.Run("close", row.ID, "--yes").OK()
		w.Run("exec", row.ID, "--", "true").OK()
	}
}

func TestSessionsOfTheReleaseThatWereCutOffAreInterrupted(t *testing.T) {
	old, w := shop(t)
	start := func(task, script string) rig.Row {
		var started rig.Row
		old.Run("session", "--detach", "--json", "--task", task, "--", "sh", "-c", script+"; echo up; exec sleep 600").OK().JSON(&started)
		rig.Eventually(t, "its program", func() bool { return strings.Contains(old.Run("logs", started.ID).Stdout, "\nup") })
		return old.AwaitRow(started.ID, func(row rig.Row) bool { return row.PID != 0 })
	}
	expect := func(want string) {
		t.Helper()
		var status struct{ Interrupted []rig.Row }
		w.Run("status", "--json", "--interrupted").OK().JSON(&status)
		var tasks []string
		for _, row := range status.Interrupted {
			tasks = append(tasks, row.Task)
		}
		rig.Equal(t, "the interrupted", strings.Join(tasks, " "), want)
	}
	recovered, clean := start("recovered", "touch draft"), start("clean", "true")
	unseen, later := start("unseen", "touch draft"), start("later", "touch draft")
	rig.Must(t, errors.Join(syscall.Kill(recovered.PID, syscall.SIGKILL), syscall.Kill(clean.PID, syscall.SIGKILL)))
	old.AwaitSessions(2)
	rig.Must(t, syscall.Kill(unseen.PID, syscall.SIGKILL))
	w.AwaitSessions(1)
	expect("recovered unseen")

	w.Run("rename", "later", "sooner").Exits(1, "VERSION_MISMATCH")
	rig.Must(t, syscall.Kill(later.PID, syscall.SIGTERM)) // the release records this end itself, after the update
	w.AwaitSessions(0)
	expect("recovered unseen later")
	w.Run("resume", "--all").OK()
	for i, was := range []rig.Row{recovered, unseen, later} {
		now := w.AwaitSessions(3)[i]
		rig.Equal(t, "its place", [3]any{now.ID, now.Slot, now.Port}, [3]any{was.ID, was.Slot, was.Port})
	}
	expect("")
}

func TestASessionOfTheReleaseKeepsItsPortBesideFurtherOnes(t *testing.T) {
	old, w := shop(t)
	earlier, s := old.Session(), w.Session()
	rig.Equal(t, "a further port", s.Do("multichat port api"), strconv.Itoa(earlier.Port+2))
	w.Run("port", "api", "--session", earlier.ID).Exits(1, "VERSION_MISMATCH")
	earlier.Do(":bg " + rig.DevServer(t))
	rig.Get(t, earlier.Port, "/pid")
	rig.Equal(t, "its port", w.Status().Sessions[0].Ports[0], rig.Port{Port: earlier.Port, Listening: true})
	rig.Equal(t, "the sessions that the release lists", len(old.Status().Sessions), 2)
}
