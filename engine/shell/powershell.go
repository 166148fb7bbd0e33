package shell

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

//go:embed powershell.ps1
var powerShellLoop string

//go:embed powershell_saving.ps1
var powerShellSaving string

//go:embed functions.ps1
var powerShellFunctions string

// powerShell drives PowerShell 7 and Windows PowerShell 5.1. No script file is
// used, since a policy may refuse one and 5.1 would read it as ANSI.
type powerShell struct{ Shell }

// The bootstrap has no double quote, which each version unescapes differently.
const powerShellBootstrap = `$requests = [IO.StreamReader]::new([IO.Pipes.AnonymousPipeClientStream]::new('In', '%s')); ` +
	`$reports = [IO.Pipes.AnonymousPipeClientStream]::new('Out', '%s'); ` +
	`. ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($requests.ReadLine()))))`

// What is said to stop a command, and what is answered before its report.
const (
	stopRequest = "stop\n"
	stopHeard   = "stopping"
)

func (p powerShell) launch(w wiring, from state) (*exec.Cmd, string, error) {
	cmd := exec.Command(p.Path, "-NoLogo", "-NoProfile", "-InputFormat", "None", "-OutputFormat", "Text")
	if w.stdin != nil {
		cmd.Stdin = w.stdin
	} else {
		cmd.Args = append(cmd.Args, "-NonInteractive")
	}
	cmd.Args = append(cmd.Args, "-Command", fmt.Sprintf(powerShellBootstrap, inherit(cmd, w.requests), inherit(cmd, w.reports)))
	if cmd.Env = from.env; cmd.Env == nil {
		cmd.Env = w.env
	}
	loop := powerShellSaving + strings.ReplaceAll(powerShellLoop, "@TOKEN@", w.token)
	return cmd, encoded(loop) + "restore " + encoded(powerShellFunctions+from.script), nil
}

func (powerShell) run(c command, last state) ([]string, error) {
	if last.code != 0 && strings.Contains(c.text, "$?") { // each command starts with it true
		c.text = `Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore; ` + c.text
	}
	return []string{"run " + encoded(c.text)}, nil
}

func (powerShell) parse(report string) state {
	const fixed = 4 // the fields before the environment
	fields := strings.Split(report, "\x00")
	fields = append(fields, make([]string, max(fixed-len(fields), 0))...)
	code, how, _ := strings.Cut(fields[0], " ")
	s := state{dir: fields[1], script: fields[2], env: fields[fixed:], cutShort: how != "", exitRan: how == "exit"}
	s.lost = loss{names: strings.Fields(fields[3]), modules: true}
	s.code, _ = strconv.Atoi(code)
	s.path, _ = lookupEnv(s.env, "PATH")
	s.serial, _ = lookupEnv(s.env, "ANDROID_SERIAL")
	return s
}

func (powerShell) after(_ command, _, now state) state { return now }

func (p powerShell) remains(c command, last state, code int) state {
	return last.without(p.Syntax, c, code)
}

func (powerShell) variable(string) string { return "" }
func (powerShell) definitions() string    { return "definitions\n" }
func (powerShell) stop() stopping         { return byRequest }

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) + "\n" }
