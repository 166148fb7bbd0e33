package environ

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// folders makes a checkout and a workspace, and spells a text's C and W as them.
func folders(t *testing.T, checkoutName string, files ...string) (m *Mover, spell func(string) string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	checkout, workspace := filepath.Join(root, checkoutName), filepath.Join(root, "work")
	spell = func(text string) string {
		text = strings.NewReplacer("/", string(filepath.Separator), ":", listSeparator).Replace(text)
		return strings.NewReplacer("<C>", checkout, "<W>", workspace, "<R>", root).Replace(text)
	}
	for _, file := range append(files, "<C>/.git/config", "<W>/.git") {
		name, text, _ := strings.Cut(spell(file), "=")
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return NewMover(Move{checkout, workspace}, Move{spell("<C>/.git"), spell("<C>/.git")}, Move{workspace, workspace}), spell
}

func TestWhatLeadsIntoTheCheckoutIsMoved(t *testing.T) {
	for _, name := range []string{"shop", "O'Brien's shop, é"} {
		m, spell := folders(t, name, "<C> 2/file", "<C>-old/file", "<R>/lib/file")
		for value, want := range map[string]string{
			"<C>":                             "<W>",
			"<C>/":                            "<W>/",
			"<C>/bin:<R>/lib:<C>/not/yet::":   "<W>/bin:<R>/lib:<W>/not/yet::",
			"--require <C>/a.js -I<C> -O2":    "--require <W>/a.js -I<W> -O2",
			`{"root"="<C>","also"="<C>/x"}`:   `{"root"="<W>","also"="<W>/x"}`,
			"<C>/tool --config=<C>/a//b":      "<W>/tool --config=<W>/a//b",
			"<C>/../lib":                      "<C>/../lib",
			"<C> 2:<C> 2/file:<C>-old:<C>ish": "<C> 2:<C> 2/file:<C>-old:<C>ish",
			"<C>/.git/config":                 "<C>/.git/config",
			"<C> copy/x:<C> - Copy:<C> (1)":   "<C> copy/x:<C> - Copy:<C> (1)",
			"<C> <C>/lib":                     "<W> <W>/lib",
			"<W>/bin":                         "<W>/bin",
			"bin:.":                           "bin:.",
		} {
			if got := m.Value(spell(value)); got != spell(want) {
				t.Errorf("%s became %s, want %s", spell(value), got, spell(want))
			}
		}
		if got := filepath.Clean(m.Value(spell("<C>/src/../lib"))); got != spell("<W>/lib") {
			t.Errorf("a path that turns back became %s", got)
		}
		address := "sqlite:///" + filepath.ToSlash(spell("<C>/dev.db")) + "?mode=rw"
		if got, want := m.Value(address), "sqlite:///"+filepath.ToSlash(spell("<W>/dev.db"))+"?mode=rw"; got != want {
			t.Errorf("%s became %s", address, got)
		}
		escaped := func(path string) string {
			return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(spell(path)), "/")}).String()
		}
		if got := m.Value("--import=" + escaped("<C>/a.js")); got != "--import="+escaped("<W>/a.js") {
			t.Errorf("an escaped address became %s", got)
		}
		if runtime.GOOS == "windows" {
			if got := m.Value(strings.ToUpper(spell("<C>")) + `\bin`); got != spell("<W>/bin") {
				t.Errorf("another letter case gave %s", got)
			}
			continue
		}
		if got := m.Value("-I" + strings.ReplaceAll(spell("<C>/inc"), " ", `\ `)); got != spell("-I<W>/inc") {
			t.Errorf("escaped spaces became %s", got)
		}
		for _, other := range []string{"/backup<C>/x", "https://host<C>", "sub<C>"} {
			if other = spell(other); m.Value(other) != other {
				t.Errorf("%s became %s", other, m.Value(other))
			}
		}
		for link, target := range map[string]string{"<R>/alias": "<C>", "<R>/middle": "<C>/.git/../src"} {
			if err := os.MkdirAll(spell("<C>/src"), 0o700); err != nil || os.Symlink(spell(target), spell(link)) != nil {
				t.Fatal("cannot link", err)
			}
		}
		if got := m.Value(spell("<R>/alias/not/yet:<R>/middle")); got != spell("<W>/not/yet:<W>/src") {
			t.Errorf("links gave %s", got)
		}
	}
}

func TestAPythonThatImportsTheCheckout(t *testing.T) {
	bin, packages := "bin", "lib/python3.12/site-packages"
	if runtime.GOOS == "windows" {
		bin, packages = "Scripts", "Lib/site-packages"
	}
	m, spell := folders(t, "shop",
		"<R>/venv/pyvenv.cfg", "<R>/venv/"+bin+"/python", "<R>/venv/"+packages+"/shop.pth=import os\n<C>/src\n",
		"<R>/other/pyvenv.cfg", "<R>/other/"+packages+"/lib.pth=<R>/lib\n",
		"<R>/conda/"+packages+"/easy-install.pth=<C>/plugin\r\n", "<C>/key.json")
	env, missing, _ := m.Adopt([]string{
		spell("VIRTUAL_ENV=<R>/venv"), spell("CONDA_PREFIX=<R>/conda"), "CONDA_SHLVL=1", spell("KEY_FILE=<C>/key.json"), spell("OLDPWD=<C>/key.json"),
		spell("PATH=<R>/venv/" + bin + ":<R>/other/" + bin + ":<R>/conda/" + bin),
	}, spell("<W>/.venv"), spell("<R>/aliases"))
	want := []string{
		spell("KEY_FILE=<W>/key.json"), spell("OLDPWD=<W>/key.json"),
		spell("PATH=<W>/.venv/" + bin + ":<R>/other/" + bin + ":<R>/conda/" + bin), spell("PYTHONPATH=<W>/plugin"),
	}
	if !slices.Equal(env, want) {
		t.Errorf("got %q\nwant %q", env, want)
	}
	if missing.Python != spell("<R>/venv") || missing.OwnPython != spell("<W>/.venv") || !slices.Equal(missing.Variables, []Moved{{"KEY_FILE", spell("<W>/key.json")}}) {
		t.Errorf("missing: %+v", missing)
	}
	alone := NewMover(Move{spell("<C>"), spell("<W>")})
	if env, _, _ = alone.Adopt([]string{spell("UV_PYTHON=<R>/venv/" + bin + "/python")}, spell("<W>/.venv"), spell("<R>/aliases")); env[0] != spell("UV_PYTHON=<W>/.venv/"+bin+"/python") {
		t.Errorf("one that is not on the PATH gave %q", env)
	}
}

func TestWhatLeadsToATerminalIsDropped(t *testing.T) {
	kept := []string{"ESPPORT=/dev/ttyUSB0", "SERIAL=/dev/ttyS0", "MODEM=/dev/tty.usbserial1", "ANY=/dev/tty", "LOG=/dev/null", "TERM=xterm"}
	dropped := []string{"GPG_TTY=/dev/pts/12", "MY_OWN=/dev/ttys003", "SUDO_TTY=/dev/tty1", "TMUX_PANE=%3", "WT_SESSION=1"}
	if got := WithoutTerminal(slices.Concat(dropped, kept)); !slices.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
}

func TestAProjectsValuesNameOthers(t *testing.T) {
	got := WithExpanded([]string{"PATH=old", "PORT=3000", "USER=me"}, map[string]string{
		"PATH": "${TOOLS}" + listSeparator + "$PATH", "TOOLS": "t$PORT", "NODE_PATH": "a" + listSeparator + "${NODE_PATH}",
		"PASSWORD": "pa$$word$x%41%42", "TEXT": "$${PORT} $$USER", "EMPTY": "${UNSET}", "SHELLS": "$env:PORT ${env:USER}", "A": "a$B", "B": "b${A}",
	})
	for name, want := range map[string]string{
		"PATH": "t3000" + listSeparator + "old", "NODE_PATH": "a", "PASSWORD": "pa$$word$x%41%42", "TEXT": "${PORT} $USER", "EMPTY": "", "SHELLS": "3000 me", "A": "ab",
	} {
		if value, set := Lookup(got)(name); !set || value != want {
			t.Errorf("%s is %q, want %q", name, value, want)
		}
	}
}
