package doctor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/remote/commander"
)

func (d *Doctor) git(ctx context.Context) {
	const mend = "Install Git " + gitops.MinVersion + " or later, and put it on the PATH."
	switch version, enough, err := gitops.At(d.Engine.Home.State).Version(ctx); {
	case err != nil:
		d.add(Finding{"Git", Failed, err.Error(), mend})
	case !enough:
		d.add(Finding{"Git", Failed, version + " is too old", mend})
	default:
		d.ok("Git", "%s", version)
	}
}

func (d *Doctor) shells(context.Context) {
	own, err := shell.Find("")
	if err != nil {
		d.trouble("Shells", Failed, err)
		return
	}
	found := []string{own.Name + " (the default)"}
	for _, name := range shell.Names() {
		if _, err := shell.Find(name); err == nil && name != own.Name {
			found = append(found, name)
		}
	}
	d.ok("Shells", "%s", strings.Join(found, ", "))
}

func (d *Doctor) node(ctx context.Context) {
	path, err := commander.Node(ctx, d.Engine.Settings.Current().RemoteVersion)
	if err != nil {
		d.trouble("Node.js", Note, err)
		return
	}
	d.ok("Node.js", "%s", path)
}

func (d *Doctor) settings(context.Context) {
	file := d.Engine.Settings
	if _, err := file.Load(); err != nil {
		d.trouble("Settings", Failed, err)
	} else if _, err := os.Stat(file.Path()); err != nil {
		d.ok("Settings", "the defaults; your own would go in %s", file.Path())
	} else {
		d.ok("Settings", "%s", file.Path())
	}
	for _, ignored := range file.Ignored() {
		d.add(Finding{"Settings", Note, ignored, "multichat config show lists the settings."})
	}
}

func (d *Doctor) permissions(context.Context) {
	home := d.Engine.Home
	mend := `Run chmod 700 on it.`
	if runtime.GOOS == "windows" {
		mend = "Take the other accounts off its Properties, Security page."
	}
	for _, dir := range []string{home.State, home.Workspaces} {
		probe, err := os.CreateTemp(dir, ".doctor-")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if err != nil {
			d.add(Finding{"Home", Failed, err.Error(), "Make it a folder that you own, on a disk with room, or pass another --home."})
			return
		}
	}
	// A portable install's home is wherever it was unpacked, and holds no secrets itself.
	for _, dir := range []string{home.State, home.Workspaces} {
		if private, err := state.IsPrivate(dir); err == nil && !private {
			d.add(Finding{"Home", Failed, "other users of this machine may read " + dir, mend})
			return
		}
	}
	d.ok("Home", "%s; its state and worktrees are yours alone", home.Dir)
}

// ProbeLock is the lock that ProbeCommand tries from a second process. That
// exits with 0 if it got it, and with 3 if not.
const (
	ProbeLock    = "doctor"
	ProbeCommand = "probe-lock"
)

func (d *Doctor) locks(ctx context.Context) {
	const mend = "Keep the state on a local disk: pass --home, or set MULTICHAT_STATE_ROOT."
	home := d.Engine.Home
	turn, err := home.Lock(ctx, ProbeLock+"-turn") // two doctors would fail each other
	if err != nil {
		d.add(Finding{"Locks", Failed, err.Error(), mend})
		return
	}
	defer turn()
	probe := func() error {
		cmd := proc.Again(ProbeCommand)
		cmd.Env = append(os.Environ(), home.Env()...)
		return cmd.Run()
	}
	release, err := home.Lock(ctx, ProbeLock)
	if err != nil {
		d.add(Finding{"Locks", Failed, err.Error(), mend})
		return
	}
	refusal, _ := errors.AsType[*exec.ExitError](probe())
	release()
	switch {
	case refusal == nil || refusal.ExitCode() != 3:
		d.add(Finding{"Locks", Failed, "a held lock does not keep a second process out, in " + home.State, mend})
	case probe() != nil:
		d.add(Finding{"Locks", Failed, "a released lock cannot be taken again, in " + home.State, mend})
	default:
		d.ok("Locks", "they keep a second process out on this file system")
	}
}

func (d *Doctor) ports(context.Context) {
	const mend = "Change portRangeStart or portRangeCount with multichat config set."
	settings := d.Engine.Settings.Current()
	switch free := session.CountFreePorts(settings); {
	case free == 0:
		d.add(Finding{"Ports", Failed, "every port of the range is in use", mend})
	case free < settings.MaxSlots:
		d.add(Finding{"Ports", Note, "only " + plain.Count(free, "port") + " free, for " + plain.Count(settings.MaxSlots, "slot"), mend})
	default:
		d.ok("Ports", "enough are free from %d for %d slots", settings.PortRangeStart, settings.MaxSlots)
	}
}

func (d *Doctor) commander(context.Context) {
	const check = "Desktop Commander"
	switch hardening, err := commander.Inspect(d.Engine); {
	case err != nil:
		d.trouble(check, Note, err)
	case hardening == commander.NeverRun:
		d.add(Finding{check, Note, "it has not run as this user", "Only cloud chats need it: multichat remote on starts and hardens it."})
	case hardening == commander.NotHardened:
		d.add(Finding{check, Note, "it is not hardened", "Run multichat remote harden."})
	default:
		d.ok(check, "hardened")
	}
	if version := string(d.Engine.Settings.Current().RemoteVersion); strings.HasPrefix(version, "0.2.") {
		d.add(Finding{
			check, Note, "version " + version + " strips a leading + or > from each line, so chats see diffs garbled",
			"Run multichat config set remoteVersion " + string(commander.Revoker),
		})
	}
}
