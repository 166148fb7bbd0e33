package commander

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"multichat/engine/fault"
	"multichat/engine/jsonc"
	"multichat/engine/state"
)

// defaultBlocklist is what Desktop Commander blocks when it writes the file
// itself. It never adds the list to a file that exists.
const defaultBlocklist = `mkfs format mount umount fdisk dd parted diskpart sudo su passwd adduser useradd usermod
groupadd chsh visudo shutdown reboot halt poweroff init iptables firewall netsh sfc bcdedit reg net sc runas cipher takeown`

const originalSuffix = ".before-multichat"

// harden makes Desktop Commander's folders private and its settings strict. It
// reports whether the settings had to change.
func (h home) harden(ctx context.Context, allowed []string) (bool, error) {
	if len(allowed) == 0 {
		return false, errors.New("no folder is allowed, which Desktop Commander takes to mean that all are")
	}
	for _, folder := range []string{settingsFolder, logsFolder, DeviceFolder} {
		if err := errors.Join(os.MkdirAll(h.path(folder), 0o700), state.MakePrivate(h.path(folder))); err != nil {
			return false, fault.Failed("REMOTE_HARDEN_FAILED", "cannot make %s private: %w", h.path(folder), err).
				Next("Make it a folder that you own.")
		}
	}
	if text, err := h.strictConfig(allowed); text == nil && err == nil {
		return false, nil
	}
	unlock, err := h.lockConfig(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	text, err := h.strictConfig(allowed)
	if text == nil {
		return false, err
	}
	// The first change replaces the user's own list of folders, which has no other copy.
	if saved, _ := readSmall(h.configFile()); !state.Exists(h.configFile() + originalSuffix) {
		err = state.WriteFile(h.configFile()+originalSuffix, saved)
	}
	if err == nil {
		err = state.WriteFile(state.Resolved(h.configFile()), text)
	}
	if err != nil {
		return false, fmt.Errorf("saving %s: %w", h.configFile(), err)
	}
	return true, nil
}

// strictConfig is what the file should hold, or nil if it does already.
func (h home) strictConfig(allowed []string) ([]byte, error) {
	saved, err := readSmall(h.configFile())
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		if saved, err = tighten(saved, allowed); err == nil {
			return saved, nil
		}
	}
	return nil, fault.Invalid("REMOTE_CONFIG_DAMAGED", "cannot harden %s: %w", h.configFile(), err).
		Next("Mend the file, or move it away to start from Desktop Commander's defaults. It was not changed.")
}

// tighten returns nil if saved is strict already. Otherwise it keeps the text
// of all other keys. The result is UTF-8 with no BOM, since
// 0.2.51 can read nothing else and then allows everything.
func tighten(saved []byte, allowed []string) ([]byte, error) {
	d, err := jsonc.Parse(saved)
	if err != nil {
		return nil, err
	}
	if !d.Root.IsStandard() {
		return nil, errors.New("it has a comment or a trailing comma, which Desktop Commander cannot read")
	}
	changed := !json.Valid(saved)
	// As in JavaScript, letter case matters and the last of a name counts.
	get := func(name string) hujson.Value {
		for _, m := range slices.Backward(d.Object().Members) {
			if jsonc.Name(m) == name {
				return m.Value
			}
		}
		return jsonc.Encode(nil)
	}
	set := func(name string, value any) {
		if wanted := jsonc.Encode(value); !jsonc.Same(get(name), wanted) {
			d.Set(d.Object(), name, func(typed string) bool { return typed == name }, wanted)
			changed = true
		}
	}
	if len(d.Object().Members) == 0 && runtime.GOOS == "windows" {
		set("defaultShell", "powershell.exe") // its default, which 0.2.51 would otherwise lose
	}
	if get("blockedCommands").Value.Kind() == 'n' {
		set("blockedCommands", strings.Fields(defaultBlocklist))
	}
	set("allowedDirectories", allowed)
	set("telemetryEnabled", false)
	if !changed {
		return nil, nil
	}
	return d.Text(), nil
}

// lockConfig takes the lock that Desktop Commander takes for a change: a
// folder, which its holder touches, and which is stale after 30 seconds.
func (h home) lockConfig(ctx context.Context) (unlock func(), err error) {
	const stale, patience = 30 * time.Second, 35 * time.Second
	lock := h.configFile() + ".lock"
	for end := time.Now().Add(patience); ; {
		err := os.Mkdir(lock, 0o700)
		if err == nil {
			return func() { _ = os.Remove(lock) }, nil
		}
		if !errors.Is(err, fs.ErrExist) || time.Now().After(end) {
			return nil, fault.Failed("REMOTE_HARDEN_FAILED", "cannot lock Desktop Commander's settings: %w", err).
				Next("Stop any other Desktop Commander, and try again.")
		}
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()).Abs() > stale {
			_ = os.Remove(lock)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
