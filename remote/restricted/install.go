package restricted

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// InstallOptions may be empty but for Progress. Account and Dir then stay as
// they are, or take their defaults.
type InstallOptions struct {
	Account, Dir string
	Integrity    string // the hash of a version that MultiChat does not know
	Progress     func(string)
}

// Install makes the account and its site, or renews the program of one that is there.
func (r *Remote) Install(ctx context.Context, options InstallOptions) error {
	release, err := r.begin(ctx)
	if err != nil {
		return err
	}
	defer release()
	settings, err := r.e.Settings.Load()
	if err != nil {
		return err
	}
	rec, err := r.choose(options)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "multichat-install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	p := plan{Manifest: manifest{site: rec.site, Protocol: protocol, Home: r.e.Home.Dir}}
	if p.Manifest.Executable, err = os.Executable(); err != nil {
		return err
	}
	staged := filepath.Join(scratch, "program")
	if err := stage(ctx, staged, &p.Manifest, settings.RemoteVersion, options); err != nil {
		return err
	}
	if p.Digest, err = digest(staged); err != nil {
		return err
	}
	if rec.Secret, p.Secret, err = secrets(rec.Secret); err != nil {
		return err
	}
	before, _ := rec.manifest()
	if err := errors.Join(r.refuseWhileOn(ctx, rec), r.save(rec)); err != nil {
		return err
	}
	options.Progress("Setting up the account " + rec.Account + ", which needs an administrator.")
	if err = elevated(ctx, scratch, p); err == nil {
		if err = r.finish(ctx, &rec); err != nil && !before.Complete {
			options.Progress("The account does not work as it should, so it is removed again.")
			err = errors.Join(err, r.remove(context.WithoutCancel(ctx), rec))
		}
	} else if m, readErr := rec.manifest(); !rec.Ready && !rec.Active && (errors.Is(readErr, fs.ErrNotExist) || m.Owner != rec.Owner || m.Account != rec.Account) {
		err = errors.Join(err, state.Remove(r.path("record.json"))) // nothing of it is left to find
	}
	return err
}

// choose settles whose installation it is and where, and checks what can be
// checked before anything is fetched.
func (r *Remote) choose(options InstallOptions) (record, error) {
	rec, err := r.read()
	if err != nil && !fault.Is(err, codeNotInstalled) {
		return rec, err
	}
	me, err := user.Current()
	if err != nil {
		return rec, err
	}
	name := cmp.Or(options.Account, rec.Account, DefaultAccount)
	dir, err := filepath.Abs(cmp.Or(options.Dir, rec.Dir, defaultDir(name)))
	if err != nil {
		return rec, err
	}
	dir = filepath.Join(state.Resolved(filepath.Dir(dir)), filepath.Base(dir))
	if rec.Dir != "" && (dir != rec.Dir || name != rec.Account) {
		return rec, fault.Invalid("RESTRICTED_INSTALLED", "it is installed as %s in %s", rec.Account, rec.Dir).Next("Uninstall it first, or leave out --account and --dir.")
	}
	for _, private := range r.privateFolders() {
		if within(dir, private) {
			return rec, fault.Invalid("RESTRICTED_DIR_UNSAFE", "%s lies in %s, which is closed to the account", dir, private).Next("Pass another --dir.")
		}
	}
	rec.Dir, rec.Account, rec.Owner = dir, name, me.Uid
	return rec, cmp.Or(checkName(name), checkPlace(dir), checkInstaller())
}

func checkName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if name == "" || len(name) > 20 || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"0123456789-_") != "" {
		return fault.Invalid("RESTRICTED_ACCOUNT_INVALID", "%q cannot name an account", name).Next("Use up to 20 letters, digits, - and _, beginning with a letter.")
	}
	return nil
}

// refuseWhileOn keeps a program from being replaced while it runs.
func (r *Remote) refuseWhileOn(ctx context.Context, rec record) error {
	if status, _ := r.access().Status(ctx); status.On && status.Account == rec.Account {
		return fault.Busy("REMOTE_IS_ON", "Desktop Commander is running as %s", rec.Account).Next("Run multichat remote off first.")
	}
	return nil
}

// finish closes the user's folders, and has the account show that it works.
func (r *Remote) finish(ctx context.Context, rec *record) error {
	m, err := rec.manifest()
	if err != nil {
		return err
	}
	if err := rec.adopt(ctx, m.ID); err != nil {
		return err
	}
	folders := r.privateFolders()
	for _, p := range rec.Projects {
		folders = append(folders, p.Folders...)
	}
	if err := r.closeOff(ctx, rec, folders); err != nil {
		return err
	}
	rec.Ready = true
	return r.save(*rec)
}

// privateFolders are the user's own, outermost first.
func (r *Remote) privateFolders() []string {
	var folders []string
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, state.Resolved(home))
	}
	return append(folders, state.Resolved(r.e.Home.Dir), state.Resolved(r.e.Home.State), state.Resolved(r.e.Home.Workspaces))
}
