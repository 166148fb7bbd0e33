package shell

import (
	_ "embed"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

//go:embed powershell.ps1
var powerShellLoop string

//go:embed powershell_saving.ps1
var powerShellSaving string

//go:embed functions.ps1
var powerShellFunctions string

//go:embed powershell_policy.ps1
var powerShellPolicy string

// powerShell drives PowerShell 7 and Windows PowerShell 5.1. No script file is
// used, since a policy may refuse one and 5.1 would read it as ANSI.
type powerShell struct{ Shell }

// The loop comes in a variable. Security software reads command lines, and raises
// an alert at a long or encoded one. Standard input belongs to the commands.
const (
	loopVariable        = "MULTICHAT_SHELL_LOOP"
	powerShellBootstrap = "$function:MultiChat = $env:" + loopVariable + "; . MultiChat"
	// constrainedCode is the loop's exit code in Constrained Language Mode.
	constrainedCode = 78
)

// What is said to stop a command, and what is answered before its report.
const (
	stopRequest = "stop\n"
	stopHeard   = "stopping"
)

func (p powerShell) launch(w wiring, from state) (*exec.Cmd, string, error) {
	args := []string{"-NoLogo", "-NoProfile", "-InputFormat", "None", "-OutputFormat", "Text"}
	if w.stdin == nil {
		args = append(args, "-NonInteractive")
	}
	cmd := proc.Command(p.Path, append(args, "-Command", powerShellBootstrap)...)
	if w.stdin != nil {
		cmd.Stdin = w.stdin
	}
	if cmd.Env = from.env; cmd.Env == nil {
		cmd.Env = w.env
	}
	loop := strings.NewReplacer("@TOKEN@", w.token, "@REQUESTS@", inherit(cmd, w.requests), "@REPORTS@", inherit(cmd, w.reports),
		"@FOLDER@", plain.QuotePowerShell(from.dir), "@LIFTED@", "$"+strconv.FormatBool(from.env == nil && os.Getenv(session.PolicyVariable) == ""),
		"@VARIABLE@", loopVariable, "@CONSTRAINED@", strconv.Itoa(constrainedCode)).Replace(powerShellSaving + powerShellPolicy + powerShellLoop)
	cmd.Env = append(slices.Clip(cmd.Env), loopVariable+"="+loop)
	return cmd, "restore " + asLine(powerShellFunctions+from.script), nil
}

func (powerShell) run(c command, last state) ([]string, error) {
	if last.code != 0 && strings.Contains(c.text, "$?") { // each command starts with it true
		c.text = `Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore; ` + c.text
	}
	return []string{"run " + asLine(c.text)}, nil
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

// asLine is what the loop undoes with Regex.Unescape.
func asLine(text string) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(text) + "\n"
}
