//go:build unix

package api

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAFailedSetupHasItsCode(t *testing.T) {
	w := world(t)
	repo := w.Repo("shop")
	w.Set("projects", []args{{"path": repo, "setup": "exit 7"}})
	d := start(w, goClient(t, stdio(w.In(repo), "--allow-commands")), nil)
	rig.Equal(t, "the setup", d.facts.get("setup", "state")+" "+d.facts.get("setup", "exitCode"), "DONE 7")
	rig.Equal(t, "the code among the facts", d.facts.get("setupExitCode"), "7")
	rig.Contains(t, d.facts.get("setup", "notes", 0), "setup failed with exit code 7")
	rig.Equal(t, "the next command", d.run("echo on").get("output"), "on\n")

	over := serve(w.In(repo), "--allow-commands").do("POST", "/api/sessions", "{}").ok()
	defer w.Run("close", over.get("id"), "--yes")
	rig.Equal(t, "the code over REST", over.get("setup", "exitCode"), "7")
}

func TestNoCommandFollowsAFailureThatWasNotTold(t *testing.T) {
	w := world(t)
	repo := w.Repo("shop")
	gate := func(file string) string { return "until [ -e " + w.Path(file) + " ]; do sleep 0.02; done; " }
	w.Set("projects", []args{{"path": repo, "setup": gate("first") + "exit 7"}})
	d := start(w, goClient(t, stdio(w.In(repo), "--allow-commands")), args{"timeoutSeconds": 0, "shell": "sh"})
	fail := func(file, code string) {
		w.Write(file, "")
		rig.Eventually(t, "the failure in the log", func() bool { return strings.Contains(w.Run("logs", d.id()).Stdout, "] exit "+code) })
		d.refuses("UNSEEN_FAILURE", "run_command", args{"session": d.id(), "command": "touch never"})
		rig.Equal(t, "the code", d.wait(60).get("exitCode"), code)
	}
	fail("first", "7")
	d.begin("set -e\nOUT=scratch\n" + gate("second") + "(exit 3)\ntouch never")
	fail("second", "3")
	rig.Equal(t, "what is left", d.run("test ! -e never; echo $OUT").get("output"), "scratch\n")
}
