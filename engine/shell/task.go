package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/plain"
)

// A verb says what a piece of input asks for.
type verb string

const (
	verbRun     verb = "run" // a command for the shell
	verbNothing verb = "nothing"
	verbRefuse  verb = "refuse"
	verbExit    verb = "exit"

	verbWait        verb = ":wait"
	verbInterrupt   verb = ":interrupt"
	verbCancel      verb = ":cancel"
	verbContinue    verb = ":continue"
	verbHold        verb = ":hold"
	verbRelease     verb = ":release"
	verbBackground  verb = ":bg"
	verbJobs        verb = ":jobs"
	verbStop        verb = ":stop"
	verbInteractive verb = ":interactive"
	verbEOF         verb = ":eof"
	verbAnswer      verb = ":answer"
	verbHelp        verb = ":help"
)

func (v verb) takesCommand() bool { return v == verbRun || v == verbBackground || v == verbInteractive }

// A directive is a line for the session itself.
type directive struct {
	verb      verb
	arguments string // in brackets if they may be left out
	help      string
}

var directives = []directive{
	{verbWait, "[SECONDS]", "wait for the running command, and show its new output"},
	{verbInterrupt, "", "abort the running command and drop the queued ones"},
	{verbCancel, "", "drop an unfinished command (after MORE)"},
	{verbContinue, "", "run commands again, after a failure has stopped a script"},
	{verbBackground, "COMMAND", "run a server or other long job in the background, with its own log"},
	{verbJobs, "", "list the background jobs and their logs"},
	{verbStop, "N", "stop job N"},
	{verbInteractive, "COMMAND", "run a program that reads input: the next lines go to it"},
	{verbEOF, "", "end that program's input"},
	{verbAnswer, "[%N] [TEXT]", "type a line for a program, or job N, that asks on its console (Windows)"},
	{verbHold, "RESOURCE...", "keep resources, such as android:serial:emulator-5554, across commands"},
	{verbRelease, "[RESOURCE...]", "give back what :hold keeps"},
	{verbHelp, "", "show this list"},
}

func (d directive) usage() string { return strings.TrimSpace(string(d.verb) + " " + d.arguments) }

// A task is one command or directive.
type task struct {
	verb   verb
	text   string        // the command, or a directive's arguments
	number int           // of :stop and exit; the exit code of input that ends unfinished
	wait   time.Duration // of :wait, or -1
	err    error         // why it is refused
	feed   *feed         // of :interactive
	ofTool bool          // it came from a tool, which cannot end the session

	ofScript bool
	// unchecked is set if its sender cannot have seen how the task before it went.
	unchecked bool
}

// String is the task as it was sent.
func (t task) String() string {
	switch text := strings.TrimSpace(t.text); t.verb {
	case verbRun, verbRefuse, verbExit:
		return text
	case verbAnswer: // it may be a passphrase
		return string(t.verb)
	default:
		return strings.TrimSpace(string(t.verb) + " " + text)
	}
}

// brief is a command as one short line.
func brief(command string) string {
	line, _, more := strings.Cut(strings.TrimSpace(command), "\n")
	if line = plain.Clip(line[:min(len(line), 1000)], 100); more {
		line += " …"
	}
	return line
}

var (
	exitLine      = regexp.MustCompile(`^(?i:exit|quit)(?:\s+(-?\d{1,9}))?\s*;?\s*(?:\s#.*)?$`)
	exitNumber    = regexp.MustCompile(`^\w+\s+-?\d`)
	directiveLine = regexp.MustCompile(`^\s*(:[A-Za-z][\w-]*)(?:\s+|$)`)
	labelledLoop  = regexp.MustCompile(`^(?i:for|foreach|while|do|switch)\b`)
)

// readDirective tells what kind of input begins with line. If that takes a
// command, begins is where in the line it does.
func readDirective(syntax classify.Syntax, line string) (t task, begins int) {
	trimmed := strings.TrimSpace(line)
	if trimmed == "" || trimmed[0] == '#' && syntax != classify.Cmd {
		return task{verb: verbNothing}, 0
	}
	if match := exitLine.FindStringSubmatch(trimmed); match != nil {
		code, _ := strconv.Atoi(match[1])
		return task{verb: verbExit, text: trimmed, number: code}, 0
	}
	match := directiveLine.FindStringSubmatch(line)
	if match == nil {
		return task{verb: verbRun}, 0
	}
	t = task{verb: verb(strings.ToLower(match[1])), text: strings.TrimSpace(line[len(match[0]):])}
	known := slices.IndexFunc(directives, func(d directive) bool { return d.verb == t.verb })
	switch {
	case known < 0 && syntax == classify.PowerShell && labelledLoop.MatchString(t.text):
		return task{verb: verbRun}, 0
	case known < 0:
		return refusal(trimmed, fault.Invalid("DIRECTIVE_UNKNOWN", "there is no %s", brief(match[1])).Next("Send :help for the list.")), 0
	case !t.readArguments(directives[known]):
		return refusal(trimmed, fault.Invalid("USAGE", "cannot use %q", brief(trimmed)).
			Next("Send %s to %s.", directives[known].usage(), directives[known].help)), 0
	}
	return t, len(match[0])
}

func refusal(text string, err error) task { return task{verb: verbRefuse, text: text, err: err} }

func (t *task) readArguments(d directive) (ok bool) {
	const day = 24 * 60 * 60
	t.wait = -1
	switch {
	case t.text == "":
		return d.arguments == "" || d.arguments[0] == '['
	case t.verb == verbWait:
		seconds, err := strconv.ParseFloat(strings.TrimSuffix(t.text, "s"), 64)
		t.wait = time.Duration(min(seconds, day) * float64(time.Second))
		return err == nil && seconds >= 0
	case t.verb == verbStop:
		var err error
		t.number, err = strconv.Atoi(strings.TrimPrefix(t.text, "%"))
		return err == nil
	}
	return d.arguments != ""
}
