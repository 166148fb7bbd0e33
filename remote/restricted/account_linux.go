package restricted

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/state"
)

const (
	exeSuffix     = ""
	elevationHint = "It needs sudo, and a terminal if sudo asks for your password. Run the command again."
)

func supported() error { return nil }

func defaultDir(account string) string { return "/var/lib/" + account }

// mustCopyNode is true of one that the account is shut out from. Any other stays
// in place, since it may need the libraries beside it.
func mustCopyNode(node string) bool {
	home, _ := os.UserHomeDir()
	return within(node, state.Resolved(home))
}

func checkInstaller() error {
	if os.Getuid() == 0 && os.Getenv("SUDO_UID") != "" && os.Getenv("SUDO_UID") != "0" {
		return fault.Invalid("RESTRICTED_UNDER_SUDO", "under sudo it would be installed for root, and not for you").
			Next("Run it without sudo. It asks for that by itself.")
	}
	for program, pkg := range map[string]string{"sudo": "sudo", "setfacl": "acl"} {
		if _, err := exec.LookPath(program); err != nil {
			return fault.Failed("PROGRAM_MISSING", "Restricted Remote needs %s, which is not on the PATH", program).Next("Install the package %s.", pkg)
		}
	}
	return nil
}

// checkPlace wants a folder that only root can replace, with a name that sudoers takes as it is.
func checkPlace(dir string) error {
	refuse := func(format string, args ...any) error {
		return fault.Invalid("RESTRICTED_DIR_UNSAFE", format, args...).Next("Pass --dir with a new folder in one of root's, such as /var/lib.")
	}
	const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if !filepath.IsAbs(dir) || dir == "/" || len(dir) > 80 || strings.Trim(dir, plainCharacters) != "" {
		return refuse("%q is not a path of up to 80 letters, digits and / . _ -", dir)
	}
	for path := dir; path != "/"; path = filepath.Dir(path) {
		info, err := os.Lstat(path)
		switch {
		case path == dir && errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return refuse("%w", err)
		case !info.IsDir() || info.Sys().(*syscall.Stat_t).Uid != 0 || info.Mode()&0o022 != 0 && (path == dir || info.Mode()&fs.ModeSticky == 0):
			return refuse("%s is not a folder that only root can change", path)
		}
	}
	return nil
}

// The account has no password: sudo is the only way in.
func secrets([]byte) (kept, passed []byte, err error) { return nil, nil, nil }

func elevate(_ context.Context, args ...string) error {
	cmd := proc.Again(args...)
	if os.Getuid() != 0 {
		cmd = exec.Command("sudo", append([]string{"--", cmd.Path}, args...)...)
	}
	cmd.Dir, cmd.Stderr = "/", os.Stderr
	return cmd.Run()
}

// Root has them all already.
func assumePowers() {}

// administer runs one of the system's own programs, whatever the caller's PATH.
func administer(program string, args ...string) error {
	for _, dir := range []string{"/usr/sbin", "/usr/bin", "/sbin", "/bin"} {
		if path := filepath.Join(dir, program); !isGone(path) {
			return run(exec.Command(path, args...))
		}
	}
	return fmt.Errorf("%s is not installed", program)
}

func accountExists(name string) bool {
	return administer("getent", "passwd", name) == nil || administer("getent", "group", name) == nil
}

func createAccount(s site, _ []byte) (string, error) {
	if err := administer("useradd", "--system", "--user-group", "--no-create-home", "--home-dir", s.home(),
		"--shell", "/usr/sbin/nologin", "--comment", "MultiChat Restricted Remote", s.Account); err != nil {
		return "", err
	}
	made, err := user.Lookup(s.Account)
	if err != nil {
		return "", err
	}
	return made.Uid, nil
}

// ours finds the site's account. One that only has its name is not it.
func ours(s site) (*user.User, bool) {
	found, err := user.Lookup(s.Account)
	return found, err == nil && found.HomeDir == s.home() && found.Uid != "0" && found.Uid != s.Owner && (s.ID == "" || s.ID == found.Uid)
}

func renewAccount(s site, _ []byte) error {
	if _, ok := ours(s); !ok {
		return fault.Failed("RESTRICTED_INCOMPLETE", "the account %s is gone", s.Account).Next("Run multichat restricted uninstall --yes, then install again.")
	}
	return nil
}

func deleteAccount(s site) error {
	found, ok := ours(s)
	if !ok {
		return nil
	}
	if err := proc.Stop(func() ([]proc.Process, error) { return processesOf(found.Uid) }, 0); err != nil {
		return err
	}
	// userdel refuses while a killed process waits to be reaped.
	err := administer("userdel", s.Account)
	for try := 0; err != nil && try < 20; try++ {
		time.Sleep(250 * time.Millisecond)
		err = administer("userdel", s.Account)
	}
	if group, lookErr := user.LookupGroup(s.Account); err == nil && lookErr == nil && group.Gid == found.Gid {
		err = administer("groupdel", s.Account)
	}
	return err
}

func makeSite(s site) error { return errors.Join(os.Mkdir(s.Dir, 0o755), os.Chmod(s.Dir, 0o755)) }

func makeFolders(s site) error {
	shared, projects, socket := s.path("shared"), s.path("shared", "projects"), filepath.Dir(s.socket())
	if err := errors.Join(os.Mkdir(s.home(), 0o700), os.Mkdir(shared, 0o755), os.Chmod(shared, 0o755), os.Mkdir(projects, 0o700), os.Mkdir(socket, 0o700)); err != nil {
		return err
	}
	return errors.Join(
		administer("setfacl", "-m", "u:"+s.ID+":r-x,d:u:"+s.ID+":r-x", projects),
		administer("setfacl", "-m", "u:"+s.ID+":--x", socket),
		administer("chown", "+"+s.Owner, projects, socket),
		administer("chown", s.Account+":", s.home()),
	)
}

// ruleFile sorts last, since the last rule that matches says whether sudo asks for a password.
func ruleFile(s site) string { return "/etc/sudoers.d/zz-multichat-" + s.Account }

// draftFile has a dot in its name, so sudo skips it until it has been checked.
func draftFile(s site) string { return ruleFile(s) + ".new" }

func ruleHeading(s site) string { return "# MultiChat Restricted Remote in " + s.Dir + "\n" }

// openEntry lets the user run one command line, as the account and nobody else.
func openEntry(s site) error {
	heading := ruleHeading(s)
	if old, err := os.ReadFile(ruleFile(s)); err == nil && !strings.HasPrefix(string(old), heading) {
		return fmt.Errorf("%s is not this installation's", ruleFile(s))
	}
	rule := fmt.Sprintf("%sDefaults>#%s !requiretty, !use_pty, !log_input, !log_output, env_reset\n#%s ALL=(#%s) NOPASSWD: %s restricted serve\n",
		heading, s.ID, s.Owner, s.ID, s.executable())
	if err := errors.Join(state.WriteFile(draftFile(s), []byte(rule)), os.Chmod(draftFile(s), 0o440)); err != nil {
		return err
	}
	if err := administer("visudo", "--check", "--file", draftFile(s)); err != nil {
		return err
	}
	return os.Rename(draftFile(s), ruleFile(s))
}

func closeEntry(s site) error {
	err := state.Remove(draftFile(s))
	if old, _ := os.ReadFile(ruleFile(s)); strings.HasPrefix(string(old), ruleHeading(s)) {
		err = errors.Join(err, state.Remove(ruleFile(s)))
	}
	return err
}
