package backends

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// withKeychain runs a real GNOME Keyring on a bus of the world's own.
func withKeychain(t *testing.T, w *rig.World) *rig.World {
	w = withBus(t, w)
	startKeyring(t, w)
	return w
}

func withBus(t *testing.T, w *rig.World) *rig.World {
	daemon := rig.Need(t, "dbus-daemon")
	socket := w.Path("bus")
	w = w.With("DBUS_SESSION_BUS_ADDRESS=unix:path="+socket, "DBUS_SYSTEM_BUS_ADDRESS=unix:path="+w.Path("no-bus"), "XDG_RUNTIME_DIR="+w.Root, "XDG_DATA_HOME="+w.Path("data"))
	rules := w.Write("bus.conf", `<busconfig><listen>unix:path=`+socket+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	w.Launch(w.Program(daemon, "--nofork", "--config-file", rules))
	w.Await(socket)
	return w
}

func startKeyring(t *testing.T, w *rig.World) {
	unlocking := w.Launch(w.Program(rig.Need(t, "gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets"))
	unlocking.Write("password")
	unlocking.CloseInput()
	rig.Eventually(t, "the keyring to be on the bus", func() bool {
		return w.Exec(rig.Need(t, "dbus-send"), "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets/collection/login", "org.freedesktop.DBus.Properties.Get", "string:org.freedesktop.Secret.Collection", "string:Locked").Code == 0
	})
}

func omitsKey(t *testing.T, dir string) {
	rig.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() && !strings.Contains(path, "/state/bin/") {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), agentKey) {
				t.Errorf("%s holds the key", path)
			}
		}
		return nil
	}))
}

func TestAKeyLivesOnlyInTheKeychain(t *testing.T) {
	t.Parallel()
	w := withKeychain(t, rig.New(t))
	host := newLibreChat(t, release{})
	w.With("K="+agentKey).Run("backend", "add", "lc", host.URL, "--kind", "librechat-compat", "--start", "serve --api-key $K").OK()
	rig.Contains(t, w.With("K="+agentKey).Feed(agentKey+"\r\n", "backend", "key", "lc").OK().Stdout, "saved")
	w.Feed("wrong", "backend", "key", "lc").Exits(1, "KEY_REFUSED")
	rig.Contains(t, w.Feed("", "backend", "key", "lc").OK().Stdout, "unchanged")
	w.Run("room", "create", "r", "--model", "lc/agent_1", "--chats", "1").OK()
	rig.Equal(t, "answer", answer(w, "one"), "user:one")
	rig.Omits(t, w.With("K="+agentKey).Run("backend", "list", "--json").OK().Stdout, agentKey)
	omitsKey(t, w.Root)

	settings := w.Read(w.SettingsFile())
	w.Write(w.SettingsFile(), strings.Replace(settings, host.URL, newLibreChat(t, release{}).URL, 1))
	w.Run("backend", "models", "lc").Exits(1, "KEY_MISSING") // it is not sent to another address
	w.Write(w.SettingsFile(), settings)
	w.Run("backend", "key", "lc", "--delete").OK()
	w.Write(w.SettingsFile(), settings)
	w.Run("backend", "models", "lc").Exits(1, "KEY_MISSING")
}

func TestAKeyInAVariableReachesNoSessionAndNoFile(t *testing.T) {
	t.Parallel()
	w := libreChatRoom(t, newLibreChat(t, release{}).URL, "librechat-compat", "agent_1")
	ask(w, "one").OK()
	session := w.Session("--project", w.Repo("shop"))
	environment := session.Do("env")
	session.Exit().OK()
	rig.Contains(t, environment, session.ID)
	rig.Omits(t, environment, agentKey)
	omitsKey(t, w.Home)
}

func TestEachTroubleOfTheKeychainIsNamed(t *testing.T) {
	t.Parallel()
	url, _ := anyKeyServer(t)
	w := rig.New(t)
	w.Run("backend", "add", "b", url).OK()
	refused := func(w *rig.World, cause string) {
		t.Helper()
		w.Feed("key", "backend", "key", "b").Exits(1, "KEYCHAIN_UNAVAILABLE", cause, "keyEnv")
	}
	refused(w.With("DBUS_SESSION_BUS_ADDRESS=unix:path="+w.Path("no-bus")), "no D-Bus session")
	w = withBus(t, w)
	refused(w, "no Secret Service runs")
	startKeyring(t, w)
	w.Exec("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
		"org.freedesktop.Secret.Service.Lock", "array:objpath:/org/freedesktop/secrets/collection/login").OK()
	refused(w, "it is locked")
}

func TestALongKeyIsTypedWholeAndUnseen(t *testing.T) {
	t.Parallel()
	url, last := anyKeyServer(t)
	w := withKeychain(t, rig.New(t))
	w.Run("backend", "add", "b", url).OK()
	key := strings.Repeat("secret", 1000) // a terminal's own line holds 4,095
	term := w.Terminal(80, 24, "backend", "key", "b")
	term.Await("will not be shown")
	term.Tmux("send-keys", "-l", key)
	term.Press("x", "BSpace", "Enter")
	rig.Omits(t, term.Await("is saved"), "secret")
	rig.Equal(t, "the key's length", len(last()), len(key))
}
