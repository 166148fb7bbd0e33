package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// longPaths lets Git for Windows reach paths of more than 259 characters.
const longPaths = "core.longpaths=true"

// trusting is the setting with which Git accepts a worktree of ours. Its repository may be
// on a disk that records no owners, and the user's safe.directory names only their checkout.
func trusting(worktree string) string { return "safe.directory=" + filepath.ToSlash(worktree) }

// Ours is At for a worktree that MultiChat made, of a repository that Git accepted then.
func Ours(worktree string) Git { return At(worktree).with(trusting(worktree)) }

// SessionEnv is the variables that give a session's own Git its settings, after those in
// this process's environment. Both folders are empty for a session with no worktree.
func SessionEnv(worktree, adminDir string) (env []string) {
	var settings []string
	if runtime.GOOS == "windows" {
		settings = append(settings, longPaths)
	}
	if worktree != "" {
		settings = append(append(settings, trusting(worktree)), includes(adminDir)...)
	}
	if settings == nil {
		return nil
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// includes bring in the settings files that the worktree has: for what is withheld, its hooks and its encryption. They apply to no other worktree.
func includes(adminDir string) (settings []string) {
	for _, name := range []string{withheldSettings, hookSettings, cryptSettings} {
		if _, err := os.Stat(filepath.Join(adminDir, name)); err == nil {
			settings = append(settings, fmt.Sprintf("includeIf.gitdir:**/%s.path=%s", filepath.Base(adminDir), filepath.ToSlash(filepath.Join(adminDir, name))))
		}
	}
	return settings
}
