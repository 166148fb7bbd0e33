package doctor

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/proc"
	"multichat/engine/shell"
	"multichat/engine/state"
)

// installedShells has the default one first.
func installedShells() ([]shell.Shell, error) {
	own, err := shell.Find("")
	if err != nil {
		return nil, err
	}
	all := []shell.Shell{own}
	for _, name := range shell.Names() {
		if sh, err := shell.Find(name); err == nil && name != own.Name {
			all = append(all, sh)
		}
	}
	return all, nil
}

func nameOf(sh shell.Shell) literal {
	return cmp.Or(oneOf(sh.Name, "bash", "zsh", "sh", "dash", "pwsh", "powershell", "cmd"), "other")
}

// A shellTry is one session in one shell.
type shellTry struct {
	*bench
	chat *chat
	told *ShellVersion
}

// shellTrial also fills in told.
func shellTrial(sh shell.Shell, told *ShellVersion) trial {
	told.Name = nameOf(sh)
	return trial{say("Shell %v", told.Name), func(b *bench) {
		b.shell = sh
		t, instead := &shellTry{bench: b, told: told}, " Update or reinstall "+told.Name+", or give sessions another --shell."
		if onWindows && oneOf(sh.Name, "cmd", "powershell") != "" { // which are part of Windows
			instead = " Give sessions another --shell, such as pwsh."
		}
		if !b.shows("it starts and answers", "No command will run in it."+instead, t.start) {
			b.untried("text stays whole, and that :interrupt works")
			return
		}
		text := b.shows("text outside ASCII stays whole", "Chats will get wrong text or file names in it."+instead, t.text)
		stops := b.shows(":interrupt stops a command", "A chat cannot rely on stopping a command in it."+instead, t.interrupt)
		if text && stops {
			b.ok("text outside ASCII stays whole, and :interrupt works")
		}
		if onWindows && sh.Syntax == classify.PowerShell {
			t.policy()
		}
		if !b.stuck {
			b.shows("its session ends", "Its sessions may keep their slots. "+mendReport, t.chat.end)
		}
	}}
}

func (t *shellTry) start() (err error) {
	project := t.path("my project")
	if err := cmp.Or(write(filepath.Join(project, "tool.ps1"), "'the tool ran'\r\n"), write(filepath.Join(project, "tool.cmd"), "@echo the tool ran\r\n")); err != nil {
		return err
	}
	if t.chat, err = t.startChat(project, "--no-worktree"); err != nil {
		return err
	}
	question := `echo "version=$BASH_VERSION$ZSH_VERSION"`
	switch t.shell.Syntax {
	case classify.PowerShell:
		question = `"version=$($PSVersionTable.PSVersion)"`
	case classify.Cmd:
		question = "ver"
	}
	text, err := t.chat.do(question)
	answer := regexp.MustCompile(`(?m)^(?:version=|Microsoft Windows [^\d\n]*)(.*)`).FindStringSubmatch(text)
	if err != nil || answer == nil {
		return cmp.Or(err, flawed("a command gave no answer%v", quote(text)))
	}
	t.told.Version = versionIn(answer[1])
	return nil
}

// text tries each way by itself, so that two faults cannot undo each other.
func (t *shellTry) text() error {
	prints := func(line string, what literal) func() error {
		return func() error {
			text, err := t.chat.do(line)
			return cmp.Or(err, expect(strings.Contains(text, sample), "%v is garbled%v", what, quote(text)))
		}
	}
	steps := []func() error{
		prints(probeLine(probePrint), "a program's output"),
		func() error {
			var got []string
			err := cmp.Or(t.chat.doAll(probeLine(probeRecord, "recorded", `"`+sample+`"`)), state.Read(filepath.Join(t.chat.workspace, "recorded"), &got))
			return cmp.Or(err, expect(slices.Equal(got, []string{sample}), "a program's argument is garbled%v", quote(strings.Join(got, " "))))
		},
		prints(`echo "`+sample+`"`, "the shell's own output"),
		func() error {
			return cmp.Or(t.chat.doAll(`echo x > "`+sample+`.txt"`), expect(t.chat.has(sample+".txt"), "a file's name is garbled"))
		},
	}
	if t.shell.Syntax == classify.PowerShell { // which decodes what it takes from a program
		steps = append(steps, prints(`"$(`+probeLine(probePrint)+`)"`, "a program's output in a variable"))
	}
	return inTurn(steps...)
}

// endWait is how long a process that was reported stopped may take to go.
const endWait = 5 * time.Second

func (t *shellTry) interrupt() error {
	then := "; "
	if t.shell.Syntax == classify.Cmd {
		then = " & "
	}
	c := t.chat
	c.write(probeLine(probeFamily, "waiting") + then + "echo x > ran.txt")
	if err := t.until("the start of a program", c.process, func() bool { return c.hasReplied() || c.has("waiting") && c.has("waiting"+childSuffix) }); err != nil {
		return err
	}
	if c.hasReplied() {
		answer, _ := c.await()
		return flawed("the program to be stopped did not run%v", quote(answer.text))
	}
	var family []proc.Identity
	for _, name := range []string{"waiting", "waiting" + childSuffix} {
		probe, err := t.awaitProbe(filepath.Join(c.workspace, name), c.process)
		if err != nil {
			return err
		}
		family = append(family, probe)
	}
	c.write(":interrupt")
	if _, err := c.await(); err != nil {
		return err
	}
	runsOn := func() bool { return slices.ContainsFunc(family, proc.Identity.Alive) }
	replied := time.Now()
	if err := t.until("the program's end", nil, func() bool { return !runsOn() || time.Since(replied) > endWait }); err != nil {
		return err
	}
	if runsOn() {
		return flawed("the program runs on, though the reply said that it was stopped")
	}
	text, err := c.do("echo still-here")
	return cmp.Or(expect(!c.has("ran.txt"), "the rest of the line ran"), err,
		expect(strings.Contains(text, "still-here"), "the next command did not run%v", quote(text)))
}

// policy runs a tool that is both a script and a batch file, as npm is. It has a
// line of its own only if that is refused.
func (t *shellTry) policy() {
	t.shows("it runs a script", "Scripts such as npm may not run in it. "+mendReport, func() error {
		t.chat.write(`.\tool`)
		answer, err := t.chat.await()
		if err != nil || strings.Contains(answer.text, "the tool ran") {
			return err
		}
		named := regexp.MustCompile(`the execution policy is (Restricted|AllSigned), set (by Group Policy)?`).FindStringSubmatch(answer.text)
		if named == nil {
			return flawed("it did not run%v", quote(answer.text))
		}
		mend := literal("Call npm.cmd, npx.cmd and the like, or change what Get-ExecutionPolicy -List shows to RemoteSigned.")
		if named[2] != "" {
			mend = "Group Policy sets it. Call npm.cmd, npx.cmd and the like, or ask your administrator for RemoteSigned."
		}
		t.findings = append(t.findings, Finding{say("Policy %v", t.told.Name), Note,
			say("the execution policy %v stops scripts such as npm", oneOf(named[1], "Restricted", "AllSigned")), say(mend)})
		return nil
	})
}
