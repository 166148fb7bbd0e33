package doctor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/remote/commander"
)

func (d *Doctor) git(ctx context.Context) {
	const mend = "No session can have a worktree. Install Git " + gitops.MinVersion + " or later, and put it on the PATH."
	ctx, cancel := patiently(ctx, d.Patience)
	defer cancel()
	text, enough, err := gitops.At(d.engine.Home.State).Version(ctx)
	if err != nil {
		d.wrong("Git", Failed, say("it does not run: %v", explain(cmp.Or(context.Cause(ctx), err))), mend)
		return
	}
	d.report.System.Git = versionIn(text)
	if version := private(text, say("%v", cmp.Or(versionIn(text), "an unknown version"))); enough {
		d.ok("Git", "%v", version)
	} else {
		d.wrong("Git", Failed, say("%v is too old", version), mend)
	}
}

func (d *Doctor) shells(context.Context) {
	all, err := installedShells()
	if err != nil {
		d.add(trouble(say("Shells"), Failed, err, "there is none, so no chat can run a command", "Install bash, or PowerShell on Windows."))
		return
	}
	found := say("%v (the default)", nameOf(all[0]))
	for _, sh := range all[1:] {
		found = say("%v, %v", found, nameOf(sh))
	}
	d.ok("Shells", "%v", found)
}

func (d *Doctor) node(ctx context.Context) {
	path, err := commander.Node(ctx, d.engine.Settings.Current().RemoteVersion)
	if err != nil {
		d.add(trouble(say("Node.js"), Note, err, "Desktop Commander cannot run", "Only cloud chats need it: install a current Node.js from https://nodejs.org."))
		return
	}
	d.ok("Node.js", "%v", private(path, say("new enough for Desktop Commander")))
}

func (d *Doctor) settings(context.Context) {
	file := d.engine.Settings
	path := private(file.Path(), say("the home's config.json"))
	if _, err := file.Load(); err != nil {
		d.add(trouble(say("Settings"), Failed, err, "config.json is refused, so most commands will not run", "multichat config show names what is wrong with it."))
	} else if _, err := os.Stat(file.Path()); err != nil {
		d.ok("Settings", "the defaults; your own would go in %v", path)
	} else {
		d.ok("Settings", "%v", path)
	}
	for _, ignored := range file.Ignored() {
		d.wrong("Settings", Note, private(ignored, say("a key is no setting, and is ignored")), "multichat config show lists the settings.")
	}
}

func (d *Doctor) permissions(context.Context) {
	home := d.engine.Home
	mend := literal("Run chmod 700 on it.")
	if runtime.GOOS == "windows" {
		mend = "Take the other accounts off its Properties, Security page."
	}
	for _, dir := range []string{home.State, home.Workspaces} {
		probe, err := os.CreateTemp(dir, ".doctor-")
		if err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if err != nil {
			d.wrong("Home", Failed, say("it cannot be written, so no session will start: %v", explain(err)),
				"Make it a folder that you own, on a disk with room, or pass another --home.")
			return
		}
	}
	// A portable install's home is wherever it was unpacked, and holds no secrets itself.
	for _, dir := range []string{home.State, home.Workspaces} {
		if own, err := state.IsPrivate(dir); err != nil {
			d.wrong("Home", Failed, say("cannot tell who may read it: %v", explain(err)), "Make it a folder that you own, or pass another --home.")
			return
		} else if !own {
			d.wrong("Home", Failed, say("other users of this machine may read %v", private(dir, say("its state or worktrees"))), mend)
			return
		}
	}
	d.ok("Home", "%vits state and worktrees are yours alone", private(home.Dir+"; ", Words{}))
}

// ProbeLock is the lock that ProbeCommand tries from a second process. That
// exits with 0 if it got it, and with 3 if not.
const (
	ProbeLock    = "doctor"
	ProbeCommand = "probe-lock"
)

func (d *Doctor) locks(ctx context.Context) {
	const mend = "Sessions may share a slot or a resource. Keep the state on a local disk: pass --home, or set MULTICHAT_STATE_ROOT."
	ctx, cancel := patiently(ctx, d.Patience)
	defer cancel()
	home := d.engine.Home
	where := private(home.State, say("the state folder"))
	turn, err := home.Lock(ctx, ProbeLock+"-turn") // two doctors would fail each other
	if err != nil {
		d.wrong("Locks", Failed, say("none can be taken: %v", explain(err)), mend)
		return
	}
	defer turn()
	probe := func() error {
		cmd := proc.Again(ProbeCommand)
		cmd.Env = append(os.Environ(), home.Env()...)
		if err := cmd.Start(); err != nil {
			return err
		}
		defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
		return cmd.Wait()
	}
	release, err := home.Lock(ctx, ProbeLock)
	if err != nil {
		d.wrong("Locks", Failed, say("none can be taken: %v", explain(err)), mend)
		return
	}
	err = probe()
	release()
	switch refusal, _ := errors.AsType[*exec.ExitError](err); {
	case err != nil && (refusal == nil || refusal.ExitCode() != 3):
		d.wrong("Locks", Failed, say("not tried, since a second multichat does not run: %v", explain(cmp.Or(context.Cause(ctx), err))), mendBlocked)
	case err == nil:
		d.wrong("Locks", Failed, say("a held lock does not keep a second process out, in %v", where), mend)
	case probe() != nil:
		d.wrong("Locks", Failed, say("a released lock cannot be taken again, in %v", where), mend)
	default:
		d.ok("Locks", "they keep a second process out on this file system")
	}
}

func (d *Doctor) ports(context.Context) {
	const mend = "Change portRangeStart or portRangeCount with multichat config set."
	settings := d.engine.Settings.Current()
	switch free := session.CountFreePorts(settings); {
	case free == 0:
		d.wrong("Ports", Failed, say("every port of the range is in use, so no session will start"), mend)
	case free < settings.MaxSlots:
		d.wrong("Ports", Note, say("only %v free, for %v slots", count(free, "port"), settings.MaxSlots), mend)
	default:
		d.ok("Ports", "enough are free from %v for %v slots", settings.PortRangeStart, settings.MaxSlots)
	}
}

func (d *Doctor) commander(context.Context) {
	const check = "Desktop Commander"
	switch hardening, err := commander.Inspect(d.engine); {
	case err != nil:
		d.add(trouble(say(check), Note, err, "its settings cannot be checked", "Run multichat remote harden."))
	case hardening == commander.NeverRun:
		d.wrong(check, Note, say("it has not run as this user"), "Only cloud chats need it: multichat remote on starts and hardens it.")
	case hardening == commander.NotHardened:
		d.wrong(check, Note, say("it is not hardened"), "Run multichat remote harden.")
	default:
		d.ok(check, "hardened")
	}
	if version := string(d.engine.Settings.Current().RemoteVersion); strings.HasPrefix(version, "0.2.") {
		d.wrong(check, Note, say("version %v strips a leading + or > from each line, so chats see diffs garbled", versionIn(version)),
			"Run multichat config set remoteVersion "+literal(commander.Revoker))
	}
}
