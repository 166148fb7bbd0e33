//go:build unix

package push_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"strings"
	"testing"

	"multichat/test/rig"
)

// behindPassword serves origin over HTTP, to a user who signs in.
func (s shop) behindPassword() {
	backend := &cgi.Handler{
		Path: rig.Need(s.T, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + s.Root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada", "HOME=" + s.User},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="shop"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	s.T.Cleanup(server.Close)
	s.Git(s.repo, "remote", "set-url", "origin", server.URL+"/origin.git")
}

func signIn(term *rig.Terminal) {
	term.Await("Username for")
	term.Enter("ada")
	term.Await("Password for")
	term.Enter("sesame")
}

func TestAPasswordIsAskedForOnlyOnATerminal(t *testing.T) {
	w := newShop(t).finished()
	w.behindPassword()
	w.refused("REMOTE_UNREACHABLE", "on a terminal")
	term := w.Terminal(100, 24, "push", w.ID)
	signIn(term)
	rig.Equal(t, "the exit code", term.Wait(), 0)
	rig.Contains(t, w.refs(w.origin), w.tip)
}

// As ssh does, the hook asks on the terminal itself, whatever its input is.
func TestAScriptsPushCannotWaitOnTheTerminalBehindIt(t *testing.T) {
	w := newShop(t).finished()
	w.prePush("read answer </dev/tty")
	term := w.TerminalOf(100, 24, "sh", "-c", `"$0" push "$1" </dev/null; echo ended with $?; read more`, rig.Binary(t), w.ID)
	term.Await("PUSH_FAILED", "ended with 1")
}

func TestTheDashboardAsksFirstAndShowsTheLink(t *testing.T) {
	s, forge := newShop(t).onForge()
	chat := s.Session("--project", s.repo, "--task", "fix the login")
	tip := s.Commit(chat.Workspace, "a", "a")
	chat.Do("echo draft > draft.txt")
	term := s.Terminal(80, 24)
	term.Await("fix the login")
	term.Press(">")
	term.Await("Push CHAT-1", chat.Branch, "origin", "draft.txt")
	chat.Do("git switch -qc other")
	term.Press("y")
	term.Await("PUSH_CHANGED", "other")
	rig.Omits(t, s.refs(s.origin), tip)

	term.Press("Enter", ">")
	term.Await("Branch  other")
	term.Press("p")
	term.Await("Opened a pull request", forgeURL+"/acme/shop/pull/1")
	term.Press("c")
	term.AwaitCopy(forgeURL + "/acme/shop/pull/1")
	rig.Equal(t, "the branch of the pull request", forge.only().HeadRefName, "other")
}

func TestTheDashboardHandsTheTerminalOverForAPassword(t *testing.T) {
	s := newShop(t)
	s.behindPassword()
	chat := s.Session("--project", s.repo)
	tip := s.Commit(chat.Workspace, "a", "a")
	term := s.Terminal(80, 24)
	term.Await("CHAT-1")
	untilAsked := func() {
		term.Press(">")
		term.Await("Push CHAT-1")
		term.Press("y")
		term.Await("REMOTE_UNREACHABLE", "Try on the terminal")
		term.Press("t")
	}
	untilAsked()
	signIn(term)
	term.Await("Pushed chat/1/")
	rig.Contains(t, s.refs(s.origin), tip)

	untilAsked()
	term.Until("a new question", func(screen string) bool { return lastLineHas(screen, "Username for") })
	term.Press("C-c")
	term.Await("the push was stopped")
}

func lastLineHas(screen, text string) bool {
	screen = strings.TrimSpace(screen)
	return strings.Contains(screen[strings.LastIndexByte(screen, '\n')+1:], text)
}
