package rig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// Wine is the same world with the Windows build as its multichat. There is no
// Git there, and cmd is the only shell. Give it paths through WindowsPath.
func (w *World) Wine() *World {
	w.T.Helper()
	wine := Need(w.T, "wine")
	cache, err := os.UserCacheDir()
	Must(w.T, err)
	prefix := filepath.Join(cache, "multichat-test", "wine")
	view := w.With("WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
		"MULTICHAT_HOME="+WindowsPath(w.Home), "MULTICHAT_CLAIMS_ROOT="+WindowsPath(w.Claims())) // the prefix has one profile for all tests
	view.env = slices.DeleteFunc(view.env, func(v string) bool { return strings.HasPrefix(v, "SHELL=") })
	view.bootWine(wine, prefix)
	view.program = []string{wine, built(w.T, windowsBinary)}
	return view
}

// WindowsPath is an absolute path as a program under Wine spells it.
func WindowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// bootWine keeps Wine's services up until the test ends. Other tests share them,
// so they must not carry this world's mark. They exit with their last user.
func (w *World) bootWine(wine, prefix string) {
	w.T.Helper()
	Must(w.T, os.MkdirAll(prefix, 0o755))
	lock := flock.New(prefix + ".lock")
	Must(w.T, lock.Lock())
	defer lock.Close()

	shared := w.In(prefix).With("HOME=" + filepath.Dir(prefix))
	shared.env = slices.DeleteFunc(shared.env, func(v string) bool { return v == w.mark })
	shared.Launch(shared.Program(wine, "cmd")).AwaitOutput(">")

	// Go's runtime needs ProcessPrng, which Wine 8 has only under another name.
	library := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if !w.Exists(library) {
		exports := w.Write(filepath.Join(w.Root, "forward.def"), "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
		w.Exec(Need(w.T, "x86_64-w64-mingw32-ld"), "--shared", "-e", "0", "-o", library, exports).OK()
	}
}
