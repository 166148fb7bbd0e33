//go:build unix

package session

import (
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"testing"

	"multichat/test/rig"
)

func TestAPortThatAnOutsiderHasIsSkipped(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			w, _ := shop(t)
			outsider, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(w.FirstPort)))
			if err != nil {
				t.Skipf("this machine cannot listen on %s: %v", host, err)
			}
			rig.Equal(t, "the port", w.Session().Port, w.FirstPort+1)
			outsider.Close()
			rig.Equal(t, "the port once it is free", w.Session().Port, w.FirstPort)
		})
	}
}

func TestWithNoFreePortNothingIsMade(t *testing.T) {
	w, repo := shop(t)
	w.Set("portRangeCount", 1)
	holder := w.Session("--no-worktree")
	w.Run("session").Exits(3, "portRange")
	holder.Exit().OK()
	assertNothingMade(w, repo)
}

func TestADevServerIsStoppedBeforeItsPortIsGivenOut(t *testing.T) {
	t.Parallel()
	for name, form := range map[string]string{
		"in the foreground":     "%s",
		"after &":               "%s &",
		"as a job":              ":bg %s",
		"orphaned, under nohup": "(nohup %s >/dev/null 2>&1 &)",
		"with no environment":   "(env -i PORT=$PORT %s &)",
		"as a daemon":           "setsid -f %s >/dev/null 2>&1",
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := shop(t)
			if name == "as a daemon" {
				rig.Need(t, "setsid")
			}
			s := w.Session()
			s.Write(fmt.Sprintf(form, rig.DevServer(t)) + "\n")
			server, err := strconv.Atoi(rig.Get(t, s.Port, "/pid"))
			rig.Must(t, err)
			// The same program in the same folder, but the user's own.
			usersPort := w.FirstPort + 10
			users := w.In(s.Workspace).With("PORT=" + strconv.Itoa(usersPort))
			bystander := users.Launch(users.Program("sh", "-c", "exec "+rig.DevServer(t)))
			rig.Get(t, usersPort, "/pid")

			s.Kill()
			next := w.Session()
			rig.Equal(t, "the old server being alive", rig.Alive(server), false)
			rig.Equal(t, "the next port", next.Port, s.Port)
			rig.Equal(t, "the user's server being alive", bystander.Running(), true)
		})
	}
}

func TestAServerIsKnownAsItsSessionsHoweverItWasStarted(t *testing.T) {
	w, repo := shop(t)
	rig.Need(t, "setsid")
	withPorts(w, repo, "bare", "orphan", "daemon")
	s := w.Session()
	s.Do(fmt.Sprintf("env -i %s $PORT_BARE & (env -i %[1]s $PORT_ORPHAN &); setsid -f %[1]s $PORT_DAEMON >/dev/null 2>&1", rig.DevServer(t)))
	for port := s.Port + 1; port <= s.Port+3; port++ {
		rig.Get(t, port, "/pid")
	}
	for _, p := range w.Status().Sessions[0].Ports[1:] {
		if !p.Listening || p.UsedBy != "" {
			t.Errorf("the status has %+v", p)
		}
	}
	s.Exit().OK()
	rig.Equal(t, "the daemon on a further port listening", rig.Listening(s.Port+3), false)
}

func TestADaemonOnAFurtherPortIsStoppedThoughTheRecordIsLost(t *testing.T) {
	w, _ := shop(t)
	rig.Need(t, "setsid")
	s := w.Session()
	s.Do("setsid -f " + rig.DevServer(t) + " $(multichat port api) >/dev/null 2>&1")
	rig.Get(t, s.Port+1, "/pid")
	w.Write(filepath.Join(w.Home, "state", "sessions", s.ID, "record.json"), "{")
	s.Kill()
	w.AwaitSessions(0)
	rig.Equal(t, "the daemon listening", rig.Listening(s.Port+1), false)
}
