package shell

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/proc"
)

// cmdShell drives cmd.exe. Each command is run as a batch file. The requests
// name the files by variables, since cmd garbles all but ASCII on a piped stdin.
type cmdShell struct {
	Shell
	script *scriptFile
}

const (
	cmdRunVariable    = "__MC_RUN"
	cmdReportVariable = "__MC_REPORT"
	cmdExitVariable   = "__MC_EXIT"
	// With no "call", which would expand the path's % again and double its ^.
	cmdCallReport = `"%` + cmdReportVariable + `%"`
	cmdEnd        = cmdCallReport + " 1>&2\r\n"
	// A built-in that succeeds leaves ERRORLEVEL alone, so the report clears it.
	// Any command may have changed the code page, in which cmd reads and writes.
	cmdReport = `@echo off
echo %s%%ERRORLEVEL%%
if "%%1"=="" "%s" 65001 <nul >nul 2>&1
if "%%1"=="" cd
if "%%1"=="" set
echo %[1]s
exit /b 0
`
)

func (c cmdShell) launch(w wiring, from state) (*exec.Cmd, string, error) {
	report, err := c.script.beside("-report.cmd", withCRLF(fmt.Sprintf(cmdReport, w.token, filepath.Join(os.Getenv("SystemRoot"), "System32", "chcp.com"))))
	// The registry may have other defaults, under which a path loses its "!". With echo off it shows no prompt.
	cmd := proc.Command(c.Path, "/d", "/e:on", "/v:off", "/q", "/k", "echo", "off")
	cmd.Stdin, cmd.Stderr = w.requests, w.reports
	if cmd.Env = from.env; cmd.Env == nil {
		cmd.Env = w.env
	}
	cmd.Env = append(slices.Clip(cmd.Env), cmdRunVariable+"="+c.script.path, cmdReportVariable+"="+report, cmdExitVariable+"="+c.script.exitStatePath())
	return cmd, cmdEnd, err
}

// The report has a line of its own, since a syntax error may discard the rest of
// one. That is sent once a brief report shows that the first has been read, since
// a cmd that reads ahead in a pipe cannot seek back.
func (c cmdShell) run(cmd command, last state) ([]string, error) {
	call := fmt.Sprintf(`%s brief 1>&2 & "%%%s%%" <%s 2>&1`+"\r\n", cmdCallReport, cmdRunVariable, cmp.Or(cmd.stdin, "nul"))
	batch := cmd.text
	if !cmd.verbatim {
		batch = asBatch(batch, last)
	}
	if !cmd.whole { // in a whole script, it may be a subroutine that ends
		batch = markExits(batch)
	}
	if last.code != 0 && cmdAsksErrorLevel.MatchString(batch) { // the report has cleared it
		batch = fmt.Sprintf(`@"%%ComSpec%%" /d /c exit %d`+"\n", last.code) + batch
	}
	return []string{call, cmdEnd}, c.script.write(withCRLF(batch))
}

var (
	cmdExit           = regexp.MustCompile(`^(?i:exit\s*/b|goto\s*:eof)\b`)
	cmdAsksErrorLevel = regexp.MustCompile(`(?i)\bif\s+(not\s+)?errorlevel\b`)
)

// markExits makes "exit /b" leave a file behind. A redirection does that only if
// the command runs, and changes neither ERRORLEVEL nor what && and || join.
func markExits(batch string) string {
	for _, call := range slices.Backward(classify.OutlineOf(classify.Cmd, batch).Calls) {
		if at := call[0].Start; cmdExit.MatchString(call[0].In(batch)) {
			end := at + len(cmdExit.FindString(batch[at:]))
			batch = batch[:end] + ` >"%` + cmdExitVariable + `%"` + batch[end:]
		}
	}
	return batch
}

func (c cmdShell) after(_ command, _, now state) state {
	_, now.cutShort = c.script.takeExitState()
	return now
}

func (c cmdShell) remains(cmd command, last state, code int) state {
	return last.without(c.Syntax, cmd, code)
}

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// asBatch makes typed text mean the same in a batch file. There a lone % is
// dropped, as is an unknown %NAME%, and a loop's variable needs two.
func asBatch(typed string, last state) string {
	var batch strings.Builder
	for {
		before, rest, found := strings.Cut(typed, "%")
		batch.WriteString(before)
		if !found {
			return batch.String()
		}
		reference, after, closed := strings.Cut(rest, "%")
		name, _, _ := strings.Cut(reference, ":")
		_, isSet := lookupEnv(last.env, name)
		switch closed = closed && name != "" && !strings.Contains(reference, "\n"); {
		case closed && !isSet && strings.EqualFold(reference, "ERRORLEVEL"):
			batch.WriteString(strconv.Itoa(last.code))
			typed = after
		case closed && (isSet || isComputedVariable(name)):
			batch.WriteString("%" + reference + "%")
			typed = after
		default:
			batch.WriteString("%%")
			typed = rest
		}
	}
}

func isComputedVariable(name string) bool {
	return slices.Contains([]string{"CD", "__CD__", "DATE", "TIME", "RANDOM", "CMDCMDLINE", "CMDEXTVERSION"}, strings.ToUpper(name))
}

func (cmdShell) parse(report string) state {
	code, rest, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(report), "\r\n", "\n"), "\n")
	lines := strings.Split(rest, "\n")
	s := state{dir: lines[0], env: slices.DeleteFunc(lines[1:], func(line string) bool { return !strings.Contains(line, "=") })}
	s.code, _ = strconv.Atoi(code)
	s.path, _ = lookupEnv(s.env, "PATH")
	s.serial, _ = lookupEnv(s.env, "ANDROID_SERIAL")
	return s
}

func (cmdShell) variable(string) string { return "" }
func (cmdShell) definitions() string    { return "" }
func (cmdShell) stop() stopping         { return byRestart }
