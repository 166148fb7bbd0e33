package doctor

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/state"
)

// scratch is a home of its own, which knows nothing of the user's sessions, claims or Git settings.
type scratch struct {
	dir        string
	executable string
	gitEnv     []string
	env        []string
	processes  proc.Group
}

// The system's settings stay, as Git for Windows has its own there. These keep
// a commit from asking for anything, or from leaving anything running.
const scratchGitConfig = `[user]
	name = MultiChat
	email = multichat@example.invalid
[commit]
	gpgSign = false
[core]
	fsmonitor = false
	hooksPath = no-hooks
[maintenance]
	auto = false
`

// Nothing may happen by itself, and every reply waits for its command's end.
const scratchSettings = `{"maxSlots": %d, "portRangeStart": %d, "portRangeCount": %d,
"replyAfterSeconds": 86400, "autoCleanSafeWorktrees": false, "spareWorktrees": "off"}`

func newScratch(settings config.Settings) (*scratch, error) {
	dir, err := os.MkdirTemp("", "multichat-doctor-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, processes: newMark(), gitEnv: []string{"GIT_CONFIG_GLOBAL=" + filepath.Join(dir, "gitconfig"), "GIT_CEILING_DIRECTORIES=" + dir}}
	self, _ := json.Marshal(proc.Self())
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "MULTICHAT_") })
	s.env = slices.Concat(inherited, s.gitEnv, []string{
		"MULTICHAT_HOME=" + dir, state.ClaimsVariable + "=" + filepath.Join(dir, "claims"), doctorVariable + "=" + string(self), s.processes.Mark,
		tempVariable + "=" + dir, // for what a shell leaves when it is killed
	})
	const ports = 100
	s.executable, err = executableFor(dir)
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(dir, "gitconfig"), []byte(scratchGitConfig), 0o600),
		os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil, scratchSettings,
			config.MaxSlots, min(settings.PortRangeStart, 65536-ports), max(settings.PortRangeCount, ports)), 0o600),
	); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// newMark is a group that even a detached process stays in, as its mark is not a session's.
func newMark() proc.Group { return proc.Group{Mark: doctorVariable + "_" + rand.Text() + "=1"} }

// close leaves no process and no file. It tries for a while, since a virus
// scanner, or a process that is just starting or ending, may be in the way.
func (s *scratch) close() error {
	for deadline := time.Now().Add(15 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		time.Sleep(proc.ExecWindow)
		left, _ := s.processes.Members()
		err := errors.Join(proc.Stop(proc.Including(left, s.processes.Members), 0), os.RemoveAll(s.dir))
		if err == nil && len(left) == 0 || time.Now().After(deadline) {
			return err
		}
	}
}
