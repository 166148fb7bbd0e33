// Package restricted runs Desktop Commander as a dedicated account that cannot
// reach the user's files.
//
// Its code runs as three parties. The administrator makes and removes the
// account and its site (elevated.go). The account does jobs, and its sessions
// borrow slots, ports and locks (serve.go, guest.go). All else is the user, who
// never opens a file of the account's: whatever crosses comes over a pipe or a
// socket, and is taken as bounded text that may be a lie.
package restricted

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/locks"
	"multichat/remote/commander"
)

// DefaultAccount is the account's name unless the user picks another.
const DefaultAccount = "MultiChatRemote"

// Remote is the Restricted Remote of one home, as the user sees it.
type Remote struct{ e *engine.Engine }

// New reads nothing yet.
func New(e *engine.Engine) *Remote { return &Remote{e} }

// record is what the user keeps. It is written before anything is made.
type record struct {
	site
	Ready    bool      `json:"ready"` // the last install ran to its end
	Active   bool      `json:"active"`
	Secret   []byte    `json:"secret,omitempty"` // Windows: the password, under DPAPI
	Closed   []string  `json:"closed"`           // the folders that may name the account in their ACL
	Projects []project `json:"projects"`
}

func (r *Remote) path(name string) string { return r.e.Home.Path("restricted", name) }

const codeNotInstalled fault.Code = "RESTRICTED_NOT_INSTALLED"

const installAgain = "Run: multichat restricted install. The account and its work are kept."

func (r *Remote) read() (rec record, err error) {
	switch err := state.Read(r.path("record.json"), &rec); {
	case errors.Is(err, fs.ErrNotExist):
		return record{}, fault.Failed(codeNotInstalled, "Restricted Remote is not installed").Next("Run: multichat restricted install")
	case err != nil || rec.Dir == "" || rec.Account == "":
		return record{}, fault.Failed("RESTRICTED_UNREADABLE", "%s cannot be read as the record of an installation", r.path("record.json")).
			Next("Move it away, then install, approve and activate again. The account and its work are kept.")
	}
	return rec, nil
}

func (r *Remote) save(rec record) error { return state.Write(r.path("record.json"), rec) }

// usable is read, and refuses an installation that is unfinished or has moved.
func (r *Remote) usable() (record, error) {
	rec, err := r.read()
	if err != nil {
		return rec, err
	}
	m, err := rec.manifest()
	if !rec.Ready || err != nil || !m.Complete {
		return rec, fault.Failed("RESTRICTED_INCOMPLETE", "the installation in %s is unfinished or gone", rec.Dir).
			Next("Run multichat restricted install again, or multichat restricted uninstall.")
	}
	executable, err := os.Executable()
	switch {
	case err != nil:
		return rec, err
	case !samePlace(m.Home, r.e.Home.Dir):
		return rec, fault.Failed("RESTRICTED_MOVED", "it was installed for the home %s, and this is %s", m.Home, r.e.Home.Dir).Next(installAgain)
	case !samePlace(m.Executable, executable):
		return rec, fault.Failed("RESTRICTED_MOVED", "it was installed by %s, and this is %s", m.Executable, executable).Next(installAgain)
	case m.Protocol != protocol:
		return rec, fault.Failed("RESTRICTED_OUTDATED", "the account's copy of multichat is of another release").Next(installAgain)
	}
	return rec, nil
}

func (r *Remote) take(ctx context.Context, name string) (locks.Release, error) {
	if err := os.MkdirAll(r.path(""), 0o700); err != nil {
		return nil, err
	}
	return locks.Take(ctx, r.path(name+".lock"))
}

// begin takes the turn for one of the commands.
func (r *Remote) begin(ctx context.Context) (locks.Release, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	return r.take(ctx, "turn")
}

// Accounts lists whom Desktop Commander may run as, the one in use first. In
// doubt it fails, so that the switch never falls back to the user unnoticed.
func (r *Remote) Accounts() ([]commander.Account, error) {
	user := commander.User(r.e)
	rec, err := r.usable()
	switch {
	case rec.Active:
		return []commander.Account{account{r, rec, err}, user}, nil
	case rec.Ready:
		return []commander.Account{user, account{r, rec, err}}, nil
	case rec.Dir != "" || fault.Is(err, codeNotInstalled):
		return []commander.Account{user}, nil
	}
	return []commander.Account{user}, err
}

func (r *Remote) access() *commander.Switch { return commander.New(r.e, r.Accounts) }

func samePlace(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// within goes by names alone, and touches neither path.
func within(path, folder string) bool {
	between, err := filepath.Rel(folder, path)
	return err == nil && between != ".." && !strings.HasPrefix(between, ".."+string(filepath.Separator))
}
