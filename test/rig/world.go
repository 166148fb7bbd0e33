package rig

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
)

// World is one test's machine: a user, a MultiChat home and some ports. When
// the test ends, what it started is stopped, and a process left over fails it.
type World struct {
	T         testing.TB
	Root      string // a scratch folder that holds the others
	User      string // HOME, with a .gitconfig
	Home      string // MULTICHAT_HOME
	FirstPort int    // of PortCount ports that no other test uses

	dir     string
	env     []string
	program []string
	mark    string // a NAME=VALUE that every process of this world inherits
}

// inherited is all that a world takes from the developer's environment.
var inherited = []string{
	"PATH", "TMPDIR", "DOTNET_ROOT", "USER", "LOGNAME",
	"SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP", "OS", "USERNAME", "ProgramFiles", "ProgramData",
}

const gitConfig = `[user]
	name = Test
	email = test@example.invalid
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[protocol "file"]
	allow = always
`

// New makes a world. Its settings are the defaults, but for the ports and a
// replyAfterSeconds so long that a busy machine never brings a RUNNING reply.
func New(t testing.TB) *World {
	t.Helper()
	binary := Binary(t)
	// Not t.TempDir, whose long names overflow a socket's path and a screen's line.
	root, err := os.MkdirTemp(shortTemp(), "mc-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	Must(t, err)

	w := &World{
		T: t, Root: root, User: filepath.Join(root, "user"), Home: filepath.Join(root, "home"), FirstPort: claimPorts(t),
		dir: root, program: []string{binary}, mark: "RIG_WORLD_" + rand.Text() + "=1",
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			w.env = append(w.env, name+"="+value)
		}
	}
	w.env = append(w.env, w.mark, "HOME="+w.User, "USERPROFILE="+w.User, "MULTICHAT_HOME="+w.Home,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(root), "LANG="+utf8Locale(),
		"ANDROID_ADB_SERVER_PORT="+strconv.Itoa(w.ADBPort()), // never the developer's own server
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
		"DOTNET_TC_CallCounting=0") // or a PowerShell spends much of its short life optimising itself
	if runtime.GOOS == "windows" {
		w.env = append(w.env, "APPDATA="+filepath.Join(w.User, "AppData", "Roaming"), "LOCALAPPDATA="+filepath.Join(w.User, "AppData", "Local"))
	} else if bash, err := exec.LookPath("bash"); err == nil {
		w.env = append(w.env, "SHELL="+bash)
	}
	if counts := os.Getenv(coverVariable); counts != "" {
		w.env = append(w.env, "GOCOVERDIR="+WindowsPath(counts))
	}
	w.Write(filepath.Join(w.User, ".gitconfig"), gitConfig)
	Must(t, os.Mkdir(w.Home, 0o700))
	w.Write(w.SettingsFile(), "{}")
	w.Set("portRangeStart", w.FirstPort)
	w.Set("portRangeCount", PortCount)
	w.Set("spareWorktrees", "off") // on a loaded machine any checkout is slow
	w.Set("replyAfterSeconds", 2*Patience.Seconds())
	t.Cleanup(w.checkLeaks)
	return w
}

// ADBPort is where the world's adb server listens, if a test starts one.
func (w *World) ADBPort() int { return w.FirstPort + PortCount - 1 }

// macOS's own temporary folder has a path of over 50 characters.
func shortTemp() string {
	if runtime.GOOS == "darwin" {
		return "/tmp"
	}
	return os.TempDir()
}

// Only the newest macOS has C.UTF-8, and a small Linux has no other.
func utf8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// In is the same world with another working folder.
func (w *World) In(dir string) *World {
	view := *w
	view.dir = w.Path(dir)
	return &view
}

// With is the same world with more NAME=VALUE variables.
func (w *World) With(variables ...string) *World {
	view := *w
	view.env = slices.Concat(w.env, variables)
	return &view
}

// For is the same world, reporting to a subtest.
func (w *World) For(t testing.TB) *World {
	view := *w
	view.T = t
	return &view
}

// Path joins parts, from the working folder unless the first is absolute.
func (w *World) Path(parts ...string) string {
	path := filepath.Join(parts...)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.dir, path)
}

// SettingsFile is the home's config.json.
func (w *World) SettingsFile() string { return filepath.Join(w.Home, "config.json") }

// Claims is where the user's homes claim ports and resources.
func (w *World) Claims() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(w.User, "AppData", "Local", "MultiChat", "claims")
	}
	return filepath.Join(w.User, ".local", "state", "multichat", "claims")
}

// Set writes one setting, unchecked, as an editor would.
func (w *World) Set(key string, value any) {
	w.T.Helper()
	var settings map[string]any
	Must(w.T, json.Unmarshal([]byte(w.Read(w.SettingsFile())), &settings))
	settings[key] = value
	text, err := json.MarshalIndent(settings, "", "  ")
	Must(w.T, err)
	w.Write(w.SettingsFile()+".new", string(text))
	Must(w.T, os.Rename(w.SettingsFile()+".new", w.SettingsFile()))
}

// Write makes a file, with its folders, and returns its path.
func (w *World) Write(path, text string) string {
	w.T.Helper()
	path = w.Path(path)
	Must(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(w.T, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Script makes an executable sh script and returns its path.
func (w *World) Script(path, body string) string {
	w.T.Helper()
	path = w.Write(path, "#!/bin/sh\n"+body+"\n")
	Must(w.T, os.Chmod(path, 0o755))
	return path
}

// Read returns a file's text.
func (w *World) Read(path string) string {
	w.T.Helper()
	text, err := os.ReadFile(w.Path(path))
	Must(w.T, err)
	return string(text)
}

// Exists reports whether anything is at path.
func (w *World) Exists(path string) bool {
	_, err := os.Lstat(w.Path(path))
	return err == nil
}

// Await waits until something is at path.
func (w *World) Await(path string) {
	w.T.Helper()
	Eventually(w.T, path+" to exist", func() bool { return w.Exists(path) })
}
