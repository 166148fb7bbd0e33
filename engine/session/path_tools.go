package session

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/proc"
)

// shimmedTools have shims in the link folder, so that whatever calls them, the
// device tools take their locks, an agent stays in its session, and git-crypt spares the user's checkout.
var shimmedTools = []string{"adb", "fastboot", "scrcpy", "emulator", agent.Shimmed, CryptTool}

// CryptTool is git-crypt.
const CryptTool = "git-crypt"

// GitTool has a shim too, in a folder of its own, which guards the shared stash.
const GitTool = "git"

// ShimName is the tool that a program was called as, if it is one that has a shim.
func ShimName(argv0 string) (string, bool) {
	name := filepath.Base(argv0)
	if runtime.GOOS == "windows" {
		name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	}
	return name, name == GitTool || slices.Contains(shimmedTools, name)
}

// RealTool finds a tool on the PATH, past the shims of this home and of any other.
func RealTool(name string) (string, bool) { return RealToolOn(os.Getenv("PATH"), name) }

// RealToolOn is RealTool for another PATH.
func RealToolOn(path, name string) (string, bool) { return realToolIn(withoutLinks(path), name) }

func realToolIn(dirs []string, name string) (string, bool) {
	executable, _ := os.Executable()
	self, _ := os.Stat(executable)
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) { // as in proc.Find, the working folder's files are not trusted
			continue
		}
		if path, err := proc.Find("", filepath.Join(dir, name)); err == nil {
			if info, err := os.Stat(path); err == nil && !os.SameFile(info, self) {
				return path, true
			}
		}
	}
	return "", false
}

// installedTools leaves out what is missing, so that a script's own check for a tool stays true.
func installedTools(dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(shimmedTools), func(name string) bool {
		_, found := realToolIn(dirs, name)
		return !found
	})
}

// ShimsFor returns the link folder that must go in front of a shell's PATH for
// every device tool on it to be reached through a shim, or "" if each is already.
func (o *Owner) ShimsFor(path string) (string, error) {
	dirs := filepath.SplitList(path)
	tools := installedTools(slices.DeleteFunc(slices.Clone(dirs), IsLinkFolder))
	if !slices.ContainsFunc(tools, func(tool string) bool { return isBare(dirs, tool) }) {
		return "", nil
	}
	return linkFolder(o.store.Home.Path("bin"), append(tools, "multichat"))
}

// GitShimFor is ShimsFor, for git.
func (o *Owner) GitShimFor(path string) (string, error) {
	if !isBare(filepath.SplitList(path), GitTool) {
		return "", nil
	}
	return linkFolder(o.store.Home.Path("bin"), []string{GitTool})
}

// isBare reports whether a tool is in dirs, with no shim before it.
func isBare(dirs []string, tool string) bool {
	first := slices.IndexFunc(dirs, func(dir string) bool {
		_, err := proc.Find("", filepath.Join(dir, tool))
		return err == nil && filepath.IsAbs(dir)
	})
	return first >= 0 && !IsLinkFolder(dirs[first])
}
