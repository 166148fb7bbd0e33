//go:build unix

package diff_test

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

// hire starts the dashboard tests' agent, which notes what it hears.
func (s shop) hire(prompt string) (w work, heard func() string) {
	s.T.Helper()
	rig.Need(s.T, "tmux")
	s.Set("agents", []map[string]any{{"name": "robo", "command": []string{rig.Need(s.T, "bash"), filepath.Join(rig.Source(), "test", "dashboard", "testdata", "agent.bash")}}})
	var row rig.Row
	s.Run("session", "--detach", "--json", "--agent", "robo", "--prompt", prompt).OK().JSON(&row)
	s.T.Cleanup(func() { s.Run("close", row.ID, "--yes") })
	s.Run("wait", row.ID, "--timeout", rig.Patience.String()).OK()
	return work{s, row.ID, row.Workspace, row.Branch}, func() string { return s.Read(s.Path(s.User, fmt.Sprint("heard-", row.Port))) }
}

type page struct{ *rig.Terminal }

// review opens a dashboard, and in that the first session's diff.
func (s shop) review(shown ...string) page {
	s.T.Helper()
	p := page{s.Terminal(80, 24)}
	p.Await("CHAT-1")
	p.Press("d")
	p.Await(shown...)
	return p
}

func lineWith(screen string, parts ...string) int {
	return slices.IndexFunc(strings.Split(screen, "\n"), func(line string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
	})
}

func (p page) row(parts ...string) int {
	return lineWith(p.Until(fmt.Sprintf("a line with %q", parts), func(screen string) bool { return lineWith(screen, parts...) >= 0 }), parts...)
}

func (p page) gone(part string) {
	p.Until(part+" to go", func(screen string) bool { return !strings.Contains(screen, part) })
}

func (p page) comment(place, text string) {
	p.Press("c")
	p.Await("Comment on " + place)
	p.Type(text)
	p.Press("Enter")
	p.gone("Comment on")
}

// lookedAt waits until the look is on disk, with other contents than it had.
func (w work) lookedAt(before string) (now string) {
	path := filepath.Join(w.Home, "state", "sessions", w.ID, "looked.json")
	rig.Eventually(w.T, "the look to be kept", func() bool { return w.Exists(path) && w.Read(path) != before })
	return w.Read(path)
}

func TestCommentsOutlastEverythingButASend(t *testing.T) {
	w, heard := newShop(t).hire("ask first")
	w.write("app.txt", app("line 03 mine"))
	w.write("new é.txt", "alpha\nbeta\n")
	p := w.review("2 files +3 -1")
	p.row("▌", "3 -line 03")
	p.comment("app.txt:3", "why did this go?")
	p.Press("Down", "Down")
	p.comment("app.txt:3", "rename")
	p.comment("app.txt:3", " it")
	p.Press("End")
	p.comment("new é.txt:2", "a slip")
	p.Press("x", "y")
	p.gone("a slip")
	p.Press("Up")
	p.comment("new é.txt:1", "not $(alpha)")

	p.Press("t", "y")
	p.Await("That did not work", "Your comments are kept")
	p.Close()
	w.write("app.txt", "a new top\n"+app("line 03 mine"))
	w.write("new é.txt", "gamma\n")
	p = w.review("send 3")
	rig.Equal(t, "where the comment is", p.row("» rename it"), p.row("4 +line 03 mine")+1)
	const prompt = "I have reviewed your changes. Please address each of these comments.\n\n" +
		"1. app.txt:3 (a line that you removed; the number is its old one)\n> line 03\nwhy did this go?\n\n" +
		"2. app.txt:4\n> line 03 mine\nrename it\n\n" +
		"3. new é.txt:1 (the line may have changed since)\n> alpha\nnot $(alpha)"
	rig.Equal(t, "the command's text", w.Run("comments", w.ID).OK().Stdout, prompt+"\n")
	p.Press("y")
	p.AwaitCopy(prompt)
	p.Press("q", "End")
	p.Await("On new é.txt:1, not shown here: alpha")

	w.Run("send", w.ID, "--key", "1").OK()
	w.Run("wait", w.ID).OK()
	p.Press("t")
	p.Await("Send 3 comments to CHAT-1")
	p.Press("Enter")
	rig.Eventually(t, "the agent to hear them", func() bool { return strings.Contains(heard(), strings.ReplaceAll(prompt, "\n", "/")) })
	p.gone("»")
	rig.Equal(t, "what is left", strings.TrimSpace(w.Run("comments", "--json", w.ID).OK().Stdout), "[]")
}

func TestACommentKeepsItsDraftItsLineAndItsSession(t *testing.T) {
	w, _ := newShop(t).hire("rest")
	const b = "func b() {\n\treturn nil\n}\n"
	w.write("z.go", "func a() {\n\treturn nil\n}\n"+b)
	p := w.review("+func a")
	p.Press("Down", "c")
	p.Await("Comment on z.go:2")
	p.Type("a must")
	p.Press("Escape")
	p.gone("Comment on")
	p.Press("End")
	p.comment("z.go:6", "the end")
	p.Press("Up", "Up", "Up", "Up")
	p.comment("z.go:2", " fail")

	w.commit("z.go", "// z\nfunc a() {\n\treturn errA\n}\n"+b)
	const want = "1. z.go:2 (the line may have changed since)\n>     return nil\na must fail\n\n2. z.go:7\n> }\nthe end\n"
	rig.Contains(t, w.Run("comments", w.ID).OK().Stdout, want)
	p.Press("r")
	p.Await("+// z", "On z.go:2, not shown here")
	rig.Contains(t, w.Run("comments", w.ID).OK().Stdout, want)

	p.Press("q")
	p.row("CHAT-1", "UNSENT")
	p.Press("I")
	p.Await("2 comments, so the session is kept")
	p.Press("y")
	p.Await("LANDED")
	rig.Contains(t, w.Run("landings").OK().Stdout, "The session is kept: its diff has 2 unsent comments.")
	rig.Contains(t, w.Run("status").OK().Stdout, "CHAT-1: UNSENT 2 comments on its diff")
	p.Press("d")
	p.Await("send 2")
	p.Press("X", "y")
	p.gone("send 2")
	rig.Contains(t, w.Run("land", w.ID).OK().Stdout, "its worktree is in the trash")
	p.Await("LANDED already")
	p.Press("?")
	rig.Omits(t, p.Await("Read it again"), "Land it", "Commit its work")
}

func TestQueuedCommentsGoToTheLogAtAClose(t *testing.T) {
	w, _ := newShop(t).hire("rest")
	w.write("app.txt", app("line 03 mine"))
	w.Run("send", w.ID, "slowly build").OK()
	p := w.review("+line 03 mine")
	p.comment("app.txt:3", "precious")
	p.Press("t", "y")
	p.Await("Queued 1 comment")
	p.Press("q")
	p.Await("robo 1 queued")
	p.Press("x")
	p.Await("1 queued:", "log.")
	p.Press("y")
	p.Await("Closed CHAT-1")
	rig.Contains(t, w.Read(filepath.Join(w.Home, "state", "sessions", w.ID, "output.log")), "never sent", "precious")
}

func TestSinceILastLookedIsNotFooledByMain(t *testing.T) {
	w, _ := newShop(t).hire("rest")
	w.commit("app.txt", app("line 03 mine", "line 12 mine"))
	w.write("draft", "seen\nundone\n")
	objects := w.git("count-objects")
	p := w.review("+line 03 mine")
	p.Press("s")
	p.Await("your first look")
	look := w.lookedAt("")
	rig.Equal(t, "the objects", w.git("count-objects"), objects)
	p.Close()

	w.Commit(w.repo, "others", "main's\n")
	w.Commit(w.repo, "app.txt", app("line 30 main"))
	w.git("rebase", "-q", "main")
	w.git("reflog", "expire", "--expire-unreachable=now", "--all")
	w.git("gc", "-q", "--prune=now")
	p = w.review("Nothing new since you looked")
	look = w.lookedAt(look)

	w.write("draft", "seen\nfresh\n")
	w.Commit(w.repo, "app.txt", app("line 30 main", "line 22 main", "line 03 main"))
	w.stops("merge", "main")
	w.write("app.txt", app("line 30 main", "line 22 main", "line 03 both", "line 12 mine"))
	p.Await("It has changed again")
	p.Press("r")
	p.Await("2 files changed since you looked")
	p.Press("s")
	rig.Omits(t, p.Await("2 files +2 -2", "-line 03 mine", "+line 03 both", "-undone", "+fresh"), "line 12", "line 22", "others")
	look = w.lookedAt(look)

	noise := make([]byte, 9<<20)
	_, _ = rand.Read(noise) // it never fails
	w.write("noise", string(noise))
	p.Press("r")
	if size := len(w.lookedAt(look)); size > 1000 {
		t.Errorf("a look at 9 MiB takes %d bytes", size)
	}
	w.write("app.txt", app("line 03 again"))
	p.Press("q", "d")
	p.Await("+line 03 again")
	p.Press("s")
	p.Await("too large to keep")

	w.Run("close", w.ID, "--yes").OK()
	w.Run("discard", w.ID, "--yes").OK()
	w.Run("trash", "empty", "--yes").OK()
	rig.Equal(t, "whether the look outlasts the trash", w.Exists(filepath.Join(w.Home, "state", "sessions", w.ID, "looked.json")), false)
}

func TestFindingTheWayInHundredsOfFilesWithoutColour(t *testing.T) {
	w, _ := newShop(t).hire("rest")
	w.World = w.With("NO_COLOR=1")
	w.write("app.txt", app("line 03 has more"))
	for i := range 300 {
		w.write(fmt.Sprintf("src/part%03d.txt", i), fmt.Sprintf("text of %d\n", i))
	}
	w.write("src/part150.txt", strings.Repeat("far ", 60)+"Needle\nneedle\n")
	w.write("vast", strings.Repeat(strings.Repeat("x", 49)+"\n", 90000))
	w.write("zz", "past the limit\n")
	p := w.review("303 files +90303 -1", "app.txt  +1 -1", "and 298 more")
	p.AwaitColours("+line 03\x1b[7m has more")

	p.Click(5, p.row("src/part001.txt"))
	p.row("▌", "── src/part001.txt")
	p.Press("n")
	p.row("▌", "── src/part002.txt")
	p.Type("f299 src")
	p.Await("1 of 303")
	p.Press("Enter")
	p.Await("+text of 299")

	p.Type("/needle")
	p.Await("needle: 1 of 2", "far Needle")
	p.Press("Enter", "n")
	p.row("▌", "+needle")
	p.Type("/Needle")
	p.Await("Needle: 1 of 1")
	p.Type("s")
	p.Await("not found")
	p.Press("Escape")
	p.gone("not found")
	p.Press("Up", "w")
	p.row("▌", "+far far")
	p.Await("far Needle")
	p.Press("End")
	p.Await("zz  +1 -0", "The rest is left out")
}

func TestOnlyWhatWasShownCountsAsRead(t *testing.T) {
	w, _ := newShop(t).hire("rest")
	w.write("app.txt", app("line 03 mine"))
	p := w.review("+line 03 mine")
	look := w.lookedAt("")
	p.Press("I")
	rig.Omits(t, p.Await("Land CHAT-1"), "since you read it")
	p.Press("n")
	p.gone("Land CHAT-1")

	w.write("app.txt", app("line 03 mine", "line 04 unread"))
	p.Await("It has changed again")
	for _, dialog := range [][2]string{{"C", "Commit CHAT-1"}, {"I", "It has changed since you read it: app.txt"}, {"m", "It has changed since you read it."}} {
		p.Press(dialog[0])
		p.Await(dialog[1])
		p.Press("Escape")
		p.gone(dialog[1])
	}
	rig.Omits(t, p.Await("It has changed again"), "unread")
	rig.Equal(t, "the look", w.lookedAt(""), look)
	p.Press("F5")
	p.Await("+line 04 unread", "1 file changed since you looked")
}

func TestModesLinksAndLongLinesAreNamed(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, "link", "a file\n")
	w, _ := s.hire("rest")
	w.In(w.Workspace).Exec("sh", "-c", "chmod +x app.txt && ln -sf app.txt link").OK()
	w.write("min.js", strings.Repeat("x", 3000)+"needle\n")
	p := w.review("3 files +2 -1", "app.txt  +0 -0  mode changed", "link  +1 -1  replaced")
	p.Type("/needle")
	p.Await("needle: not found in the part shown")
}

func TestTwoMarkedRowsAreCompared(t *testing.T) {
	s := newShop(t)
	first, _ := s.hire("one way")
	second, _ := s.hire("another way")
	first.write("app.txt", app("line 03 first"))
	second.write("app.txt", app("line 03 second"))
	p := page{s.Terminal(80, 24)}
	p.Await("CHAT-2")
	p.Press("V")
	p.Await("d compare")
	p.Press("d")
	rig.Omits(t, p.Await("- CHAT-1", "+ CHAT-2", "-line 03 first", "+line 03 second"), "comment", "merge")
}
