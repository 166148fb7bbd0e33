package restricted

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/remote/commander"
)

const (
	deviceFile           = "device.json"
	maxAuthorizationSize = 1 << 20
)

// Activate has Desktop Commander run as the account from now on, and leaves
// remote access Off. moved tells whether the user had an authorization to move.
func (r *Remote) Activate(ctx context.Context) (moved bool, err error) {
	release, err := r.begin(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	rec, err := r.usable()
	if err != nil {
		return false, err
	}
	status, err := r.e.Status(ctx)
	if err != nil {
		return false, err
	}
	if len(status.Sessions) > 0 {
		var names []string
		for _, v := range status.Sessions {
			names = append(names, v.Label())
		}
		return false, fault.Busy("SESSIONS_LIVE", "it cannot be activated with %s live: %s", plain.Count(len(names), "session"), strings.Join(names, ", ")).
			Next("Let them finish, or end them with multichat close. Nothing was changed.")
	}
	if _, _, err := r.access().Off(ctx); err != nil {
		return false, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return false, err
	}
	folder := filepath.Join(home, commander.DeviceFolder)
	files, err := readAuthorization(folder)
	if err != nil {
		return false, fault.Failed("AUTHORIZATION_UNREADABLE", "%w", err).Next("Mend that, or drop the authorization with multichat remote emergency-stop.")
	}
	// The user's copy goes last, so that no crash leaves a device that cannot be revoked.
	if moved = files[deviceFile] != nil; moved {
		if _, err := rec.ask(ctx, order{Job: jobAuthorize, Files: files}); err != nil {
			return false, err
		}
	}
	rec.Active = true
	if err := r.save(rec); err != nil {
		return false, err
	}
	for name := range files {
		err = errors.Join(err, state.Remove(filepath.Join(folder, name)))
	}
	return moved, err
}

// readAuthorization is the files of the device folder, but for its logs.
func readAuthorization(folder string) (map[string][]byte, error) {
	files, size := map[string][]byte{}, int64(0)
	if isGone(folder) {
		return files, nil
	}
	return files, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(name, ".log") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxAuthorizationSize {
			return fmt.Errorf("%s holds more than 1 MB, which no authorization does", folder)
		}
		files[name], err = state.ReadFile(filepath.Join(folder, name))
		return err
	})
}

// authorize saves an authorization as the account. It never overwrites another,
// which could then not be revoked.
func authorize(home string, files map[string][]byte) error {
	folder := filepath.Join(home, commander.DeviceFolder)
	if saved, err := os.ReadFile(filepath.Join(folder, deviceFile)); err == nil && string(saved) != string(files[deviceFile]) {
		return fault.Failed("AUTHORIZATION_EXISTS", "you and the account each have an authorization").
			Next("multichat remote emergency-stop revokes both. Then sign in again.")
	}
	for name, data := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), state.WriteFile(path, data)); err != nil {
			return err
		}
	}
	return nil
}
