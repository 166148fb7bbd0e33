//go:build unix

package dashboard

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

var picture = flag.Bool("picture", false, "write docs/dashboard.svg")

const cart = `package cart

// Total is the price in cents, after the coupon.
func Total(items []Item, coupon Coupon) int {
	sum := 0
	for _, item := range items {
		sum += item.Cents * item.Count
	}
	return max(sum-coupon.Cents, 0)
}
`

// The sessions are real. Their build tools are scripts that only wait.
func TestPicture(t *testing.T) {
	w, repo := shop(t)
	app := w.Repo(w.Path(w.Root, "android"))
	for _, tool := range []string{"npm", "gradle"} {
		w.Script(w.Path(w.Root, "bin", tool), "exec sleep 600")
	}
	w.Commit(repo, "cart.go", "package cart\n")
	w.Set("maxSlots", 12)
	work := func(project, task string, commands ...string) {
		session := w.Session("--project", project, "--task", task)
		for _, command := range commands[:len(commands)-1] {
			session.Do(command)
		}
		session.Write(commands[len(commands)-1] + "\n")
		if *picture {
			time.Sleep(4 * time.Second) // so that the Time column has something to show
		}
	}
	work(repo, "fix login redirect", "echo >> cart.go && git add . && git commit -qm login", "npm test")
	w.With("PS1=$ ").Run("session", "--detach", "--task", "coupon rounding", "--", "sh").OK()
	t.Cleanup(func() { w.Run("close", "2", "--yes") })
	w.Write(w.Path(w.Status().Sessions[1].Workspace, "cart.go"), cart)
	w.Write(w.Path(w.Status().Sessions[1].Workspace, "cart_test.go"), "package cart\n")
	work(repo, "search filters", "touch a.ts b.ts c.ts", "npm run dev")
	work(app, "dark mode", "touch night.xml", "adb -s pixel install app.apk")
	w.Await(w.Path(w.User, "adb-calls"))
	work(app, "push messages", "adb -s pixel shell am start")
	work(app, "update libraries", "gradle assembleDebug")
	work(repo, "release notes", "touch NOTES.md && git add . && git commit -qm notes")
	work(repo, "faster checkout", "touch cache.ts", "npm run build")
	work(app, "crash on rotate", "git status")

	s := open(w, 128, 32)
	s.row("CHAT-2", "overlap")
	s.Press("Down")
	s.selected("CHAT-2")
	s.Press("Enter")
	s.gone("Sessions")
	s.Enter("clear; git --no-pager diff")
	s.Await("coupon.Cents")
	s.Press("C-]")
	s.Await("Detached")
	s.Press("F5")
	s.gone("Detached")
	s.Await("Live screen", "coupon.Cents", "TEST", "SERVER", "ADB", "WAIT", "BUILD", "3 new")
	s.row("CHAT-7", "FREE", "ahead 1")
	s.row("CHAT-9", "FREE")
	capture := s.Tmux("capture-pane", "-p", "-e", "-N")
	rig.Omits(t, capture, w.Root)
	if !*picture {
		return
	}
	draw := exec.Command("go", "run", "./svg")
	draw.Stdin, draw.Stderr = strings.NewReader(capture), os.Stderr
	svg, err := draw.Output()
	rig.Must(t, err)
	w.Write(filepath.Join(rig.Source(), "docs", "dashboard.svg"), string(svg))
}
