package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

var devServer = rig.Program("", "./test/rig/devserver", "portserver")

// variable is how the session's shell spells one.
func variable(name string) string { return rig.OnWindows("%"+name+"%", "$"+name) }

func withPorts(w *rig.World, repo string, names ...string) {
	w.Set("projects", []map[string]any{{"path": repo, "ports": names}})
}

func reserve(w *rig.World, id, name string) int {
	w.T.Helper()
	port, err := strconv.Atoi(strings.TrimSpace(w.Run("port", name, "--session", id).OK().Stdout))
	rig.Must(w.T, err)
	return port
}

// portsOf is a session's ports as name+offset from the world's first, with * where something listens.
func portsOf(w *rig.World, id string) string {
	var all []string
	for _, p := range w.AwaitRow(id, func(rig.Row) bool { return true }).Ports {
		all = append(all, fmt.Sprintf("%s+%d%s", p.Name, p.Port-w.FirstPort, map[bool]string{true: "*"}[p.Listening]))
	}
	return strings.Join(all, " ")
}

// serve starts a job that listens on port, which at spells, and gives its PID.
func serve(w *rig.World, id, at string, port int) string {
	w.Run("exec", id, "--detach", "--", devServer(w.T), at).OK()
	return rig.Get(w.T, port, "/pid")
}

func otherHome(w *rig.World) *rig.World {
	other := w.With("MULTICHAT_HOME=" + filepath.Join(w.Root, "archive"))
	other.Home = filepath.Join(w.Root, "archive")
	other.Write(other.SettingsFile(), w.Read(w.SettingsFile()))
	return other
}

func TestFurtherPortsReachAllThatASessionRuns(t *testing.T) {
	w, repo := mainShop(t)
	first, said := w.FirstPort, filepath.Join(w.Root, "teardown.txt")
	w.Set("projects", []map[string]any{{
		"path": repo, "ports": []string{"api", "web-ui"}, "setup": "echo setup has " + variable("PORT_API"),
		"teardown": fmt.Sprintf("echo %s > %s && multichat port db >> %[2]s", variable("PORT_DB"), said),
	}})
	s := w.Session()
	rig.Contains(t, s.Banner, fmt.Sprintf("PORT_API=%d, PORT_WEB_UI=%d", first+1, first+2), fmt.Sprint("setup has ", first+1))
	rig.Equal(t, "the shell's variable", s.Do("echo "+variable("PORT_WEB_UI")), strconv.Itoa(first+2))
	rig.Equal(t, "a port that it has", s.Do("multichat port WEB_UI"), strconv.Itoa(first+2))
	rig.Equal(t, "one more", s.Do("multichat port db"), strconv.Itoa(first+3))
	rig.Equal(t, "the next session's ports", portsOf(w, w.Session("--no-worktree").ID), "+4 api+5 web-ui+6")

	serve(w, s.ID, "$PORT_DB", first+3)
	rig.Equal(t, "its ports", portsOf(w, s.ID), "+0 api+1 web-ui+2 db+3*")
	rig.Contains(t, w.Run("status").OK().Stdout, fmt.Sprintf("PORT_WEB_UI %d; PORT_DB %d is listening", first+2, first+3))

	s.Kill()
	w.AwaitSessions(1)
	rig.Equal(t, "what a successor's teardown saw", strings.Join(strings.Fields(w.Read(said)), " "), fmt.Sprint(first+3, first+3))
	rig.Equal(t, "the ports that came back", portsOf(w, w.Session("--no-worktree").ID), "+0 api+1 web-ui+2")
	w.Run("port", "db", "--session", s.ID).Exits(2, "SESSION_FINISHED")
}

func TestANameHasOnePortWhoeverAsksAtOnce(t *testing.T) {
	w, _ := mainShop(t)
	other := otherHome(w)
	ours, theirs := w.Session("--no-worktree"), other.Session("--no-worktree")
	asking := map[string][]*rig.Process{}
	for range 3 {
		for _, name := range []string{"api", "db"} {
			asking["our "+name] = append(asking["our "+name], w.Spawn("port", name, "--session", ours.ID))
			asking["their "+name] = append(asking["their "+name], other.Spawn("port", name, "--session", theirs.ID))
		}
	}
	whose := map[string]string{strconv.Itoa(ours.Port): "our main", strconv.Itoa(theirs.Port): "their main"}
	for name, processes := range asking {
		for _, p := range processes {
			port := strings.TrimSpace(p.Wait().OK().Stdout)
			if had, taken := whose[port]; taken && had != name {
				t.Errorf("%s is both %s and %s", port, had, name)
			}
			whose[port] = name
		}
	}
	rig.Equal(t, "the number of ports", len(whose), 6)
}

func TestPortsThatCannotBeHadLeaveNothingBehind(t *testing.T) {
	w, repo := shop(t)
	withPorts(w, repo, "web-ui", "WEB_UI")
	w.Run("session").Exits(2, "both give PORT_WEB_UI")
	withPorts(w, repo, strings.Split("a b c d e f g h i j k l m n o p q", " ")...)
	w.Run("session").Exits(2, "17 names")
	withPorts(w, repo, "api", "db", "web")
	w.Set("portRangeCount", 3)
	w.Run("session").Exits(3, "NO_FREE_PORT", "PORT_WEB", "portRangeCount")
	assertNothingMade(w, repo)

	withPorts(w, repo, "api", "db")
	s := w.Session()
	w.Run("port", "web", "--session", s.ID).Exits(3, "NO_FREE_PORT")
	w.Run("port", "a b", "--session", s.ID).Exits(2, "PORT_NAME_INVALID")
	w.Run("port", "web").Exits(2, "SESSION_REQUIRED")
	rig.Equal(t, "its ports", portsOf(w, s.ID), "+0 api+1 db+2")
	w.Set("portRangeCount", rig.PortCount)
	for i := range 14 {
		reserve(w, s.ID, "p"+strconv.Itoa(i))
	}
	w.Run("port", "web", "--session", s.ID).Exits(2, "TOO_MANY_PORTS")
	rig.Equal(t, "a port that it has", reserve(w, s.ID, "db"), w.FirstPort+2)
}

func TestALeaseKeepsEveryPort(t *testing.T) {
	w, _ := shop(t)
	other := otherHome(w)
	s := w.Session("--no-worktree")
	reserve(w, s.ID, "api")
	lease := s.Do("multichat lease new --owner robot")
	s.Kill()
	w.AwaitRow(s.ID, func(r rig.Row) bool { return r.State == "LEASED" && r.PID == 0 })
	reserve(w, s.ID, "db")
	rig.Equal(t, "its ports", portsOf(w, s.ID), "+0 api+1 db+2")
	rig.Equal(t, "another home's port", other.Session("--no-worktree").Port, w.FirstPort+3)
	leased := w.Spawn("lease", "run", "--session", s.ID, "--owner", "robot", "--", devServer(t), "$PORT_DB")
	pid, _ := strconv.Atoi(rig.Get(t, w.FirstPort+2, "/pid"))
	server, err := os.FindProcess(pid)
	rig.Must(t, err)
	rig.Must(t, server.Kill())
	leased.Wait()
	w.Run("lease", "close", lease).OK()
}

func TestAResumedSessionGetsItsPortsAgain(t *testing.T) {
	w, repo := shop(t)
	withPorts(w, repo, "api", "old")
	s := w.Session()
	reserve(w, s.ID, "db")
	s.Exit().OK()
	withPorts(w, repo)
	neighbour := w.Session("--no-worktree")
	w.Run("exec", s.ID, "--", "git", "version").OK() // which borrows other ports
	w.AwaitSessions(1)

	withPorts(w, repo, "new", "api")
	again := w.Session("--resume", s.ID)
	rig.Equal(t, "its ports", portsOf(w, s.ID), "+4 new+2 api+1 db+3")
	again.Exit().OK()
	reserve(w, neighbour.ID, "api")
	rig.Contains(t, w.Session("--resume", s.ID).Banner, fmt.Sprintf("Port %d was not free, so PORT_API is now %d.", w.FirstPort+1, w.FirstPort+5))
}

func TestASessionInsideAnotherHasNoneOfItsPorts(t *testing.T) {
	w, _ := shop(t)
	outer := w.With("PORT_OF_CALL=home").Session("--no-worktree")
	reserve(w, outer.ID, "api")
	inner := w.Feed("echo a"+variable("PORT_API")+"-"+variable("PORT_OF_CALL")+"\n", "exec", outer.ID, "--", "multichat", "session", "--no-worktree").OK().Stdout
	rig.Contains(t, inner, "-home")
	rig.Omits(t, inner, fmt.Sprint("a", w.FirstPort+1))
}

func TestATrespassNamesBothSessions(t *testing.T) {
	w, _ := mainShop(t)
	other := otherHome(w)
	first, second, foreign := w.Session("--no-worktree"), w.Session(), other.Session("--no-worktree")
	serve(w, first.ID, "$PORT", first.Port)
	serve(w, first.ID, strconv.Itoa(foreign.Port+1), foreign.Port+1) // which is nobody's
	rig.Equal(t, "the warnings about its own ports", len(w.Status().Sessions[0].Warnings), 0)

	pid := serve(w, first.ID, strconv.Itoa(first.Port+1), second.Port)
	warning := fmt.Sprintf("CHAT-1 listens on port %d, which is reserved for CHAT-2: ", second.Port)
	for _, row := range w.Status().Sessions {
		rig.Contains(t, strings.Join(row.Warnings, "\n"), warning, "(PID "+pid+")", "multichat port NAME")
	}
	rig.Contains(t, w.Status().Sessions[1].Ports[0].UsedBy, "(PID "+pid+") of CHAT-1")
	for _, chat := range []*rig.Session{first, second} {
		rig.Eventually(t, "a reply with the warning", func() bool { return strings.Contains(chat.Do("cd ."), warning) })
	}

	serve(w, first.ID, strconv.Itoa(foreign.Port), foreign.Port)
	rig.Contains(t, w.Run("status").OK().Stdout, fmt.Sprintf("CHAT-1 listens on port %d, which is reserved for CHAT-1 of the home %s", foreign.Port, other.Home))
	rig.Contains(t, other.Run("status").OK().Stdout, fmt.Sprintf("CHAT-1 of the home %s listens on port %d", w.Home, foreign.Port))
	rig.Eventually(t, "a reply with the second warning", func() bool {
		reply := first.Do("cd .")
		rig.Omits(t, reply, warning)
		return strings.Contains(reply, "of the home")
	})

	first.Exit().OK()
	rig.Equal(t, "the port once the trespasser has gone", portsOf(w, second.ID), "+1")
	outsider := w.Launch(w.Program(devServer(t), strconv.Itoa(second.Port)))
	rig.Get(t, second.Port, "/pid")
	row := w.Status().Sessions[0]
	rig.Contains(t, row.Ports[0].UsedBy, fmt.Sprintf("(PID %d), outside any session", outsider.PID))
	rig.Equal(t, "whether an outsider listens, and is warned of", [2]bool{row.Ports[0].Listening, slices.ContainsFunc(row.Warnings, func(w string) bool { return strings.Contains(w, "port") })}, [2]bool{true, false})
	outsider.Kill()
}
