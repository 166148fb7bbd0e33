//go:build unix

package projects

import (
	"os"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAPassphraseIsAskedOnlyOnTheSessionsOwnScreen(t *testing.T) {
	t.Parallel()
	rig.Need(t, "gpg")
	pinentry := rig.Need(t, "pinentry-curses")
	w := rig.New(t)
	keys := w.Path("gnupg")
	rig.Must(t, os.Mkdir(keys, 0o700))
	w.Write(keys+"/gpg-agent.conf", "pinentry-program "+pinentry+"\ndefault-cache-ttl 0\ns2k-count 65536\n")
	w = w.With("GNUPGHOME="+keys, "TERM=xterm")
	t.Cleanup(func() { w.Exec("gpgconf", "--kill", "gpg-agent") })
	repo := w.Repo("shop")
	w.Git(repo, "config", "commit.gpgsign", "true")

	starter := w.TerminalOf(80, 24, "sh", "-c", "echo the starter; exec cat")
	starter.Await("the starter")
	w = w.With("GPG_TTY=" + starter.Format("#{pane_tty}")).In(repo)
	// That also starts the agent with the starter's terminal as its own.
	w.Exec("gpg", "--batch", "--pinentry-mode", "loopback", "--passphrase", "sesame", "--quick-gen-key", "Test <test@example.invalid>", "ed25519").OK()

	s := w.Session()
	rig.Contains(t, s.Send("git commit --allow-empty -m signed").Output, "failed to sign")
	s.Exit()

	hosted := w.Terminal(80, 24, "session", "--", "sh", "-c", "git commit --allow-empty -m signed && git verify-commit HEAD; exec cat")
	hosted.Await("Passphrase")
	hosted.Enter("sesame")
	hosted.Await("Good signature")
	rig.Equal(t, "the starter's screen", strings.TrimSpace(starter.Screen()), "the starter")
	w.Run("close", "1", "--yes").OK()
}
