//go:build unix

package dashboard

import (
	"testing"
	"time"

	"multichat/test/rig"
)

// actor plays an agent up to the state that its first argument names.
const actor = `printf '> '; read -r prompt
step() { printf '\n\033[32m●\033[m \033[1m%s\033[m %s\n  \033[2m%s\033[m\n' "$@"; }
step Read cart/total.go '84 lines'
step Edit cart/total.go 'Round once, after the coupon'
case $prompt in
*coupon*) touch total_test.go; echo >>cart.go
	printf '\n\n\033[1mRun go test ./cart/...?\033[m\n\033[36m❯ 1. Yes\033[m\n  2. Yes, and always for go test\n  3. No\n'; exec sleep 600 ;;
*Upgrade*) printf '\n\nAllow network access? [y/N] '; exec sleep 600 ;;
*login*) touch login.go && git add . && git commit -qm login ;;
*notes*) touch NOTES.md && git add . && git commit -qm notes ;;
*) touch "$PORT.ts" "$PORT.css"; while sleep 0.2; do printf .; done ;;
esac
printf '\n> '; exec sleep 600`

// The sessions and their states are real. The agents and the build tool are scripts.
func TestPicture(t *testing.T) {
	w := team(t)
	repo, app := w.Path(w.Root, "shop"), w.Repo(w.Path(w.Root, "android"))
	w.Script(w.Path(w.Root, "bin", "gradle"), "exec sleep 600")
	w.Commit(repo, "cart.go", "package cart\n")
	w.Set("maxSlots", 12)
	command := []string{w.Script(w.Path(w.Root, "actor"), actor)}
	w.Set("agents", []map[string]any{{"name": "claude", "command": command}, {"name": "codex", "command": command}, {"name": "gemini", "command": command}})
	for _, work := range [][3]string{
		{repo, "claude", "Fix the login redirect"}, {repo, "claude", "Round the coupon totals"}, {repo, "codex", "Add filters to the search"},
		{app, "gemini", "Dark mode for the settings"}, {app, "codex", "Upgrade the libraries"}, {repo, "claude", "Make the checkout faster"},
		{repo, "gemini", "Write the release notes"},
	} {
		w.Run("session", "--detach", "--project", work[0], "--agent", work[1], "--prompt", work[2]).OK()
		if *rig.Pictures {
			time.Sleep(4 * time.Second) // so that the Time column has something to show
		}
	}
	w.Session("--project", app, "--task", "Crash on rotate").Write("gradle assembleDebug\n")

	s := open(w, 136, 34)
	s.row("CHAT-6", "WORKING", "2 new")
	w.Run("send", "3", "Then add tests").OK()
	s.row("CHAT-1", "DONE", "ahead 1")
	w.Run("check", "1", "--check", "true").OK()
	s.row("CHAT-1", "PASSED")
	s.row("CHAT-3", "1 queued", "2 new")
	s.row("CHAT-4", "WORKING", "2 new")
	s.row("CHAT-5", "NEEDS YOU")
	s.row("CHAT-7", "DONE", "ahead 1")
	s.row("CHAT-8", "BUILD")
	s.Press("Down")
	s.selected("CHAT-2", "NEEDS YOU")
	s.Await("Live screen", "❯ 1. Yes", "1 new, 1 changed")
	s.Picture("dashboard.svg")
}
