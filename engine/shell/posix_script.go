package shell

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/classify"
)

// exitHook goes in front of the user's EXIT trap, since a shell has only one.
const exitHook = `'{ __mc_last=$? __mc_flags=$-; set +xv; eval "$__mc_leave"; } 2>/dev/null && :; '`

// zsh lists a trap in a layout of its own.
var onlyHook = regexp.MustCompile(`^[^&]*__mc_leave[^&]*&& :;? ?'$`)

// exitTrap is the EXIT trap as one quoted word, or "".
func (s posixState) exitTrap() string {
	for _, trap := range statements(s.traps) {
		if action, found := strings.CutSuffix(trap, " EXIT"); found && strings.HasPrefix(action, "trap -- ") {
			return strings.TrimPrefix(action, "trap -- ")
		}
	}
	return ""
}

// hasExitFunction reports zsh's other form of the trap, which setting ours would remove.
func (s posixState) hasExitFunction() bool { return strings.Contains(s.traps, "TRAPEXIT () {") }

// hasExitTrap reports whether the user has set one.
func (s posixState) hasExitTrap() bool {
	trap := s.exitTrap()
	return trap != "" && !onlyHook.MatchString(trap) || s.hasExitFunction()
}

// outline spares most commands the parser.
func (p posixShell) outline(c command, last posixState) classify.Outline {
	if last.flavour != flavourSh && !c.ofScript && !strings.Contains(c.text, "trap") {
		return classify.Outline{}
	}
	return classify.OutlineOf(p.Syntax, c.text)
}

// adapt returns the text to source for a command, and what to run before it.
func (p posixShell) adapt(c command, last posixState) (text, before string) {
	if !c.lasting {
		return c.text, ""
	}
	if trap := last.exitTrap(); !strings.Contains(trap, "__mc_leave") && !last.hasExitFunction() {
		before = `\trap -- ` + exitHook + trap + " EXIT; "
	}
	outline := p.outline(c, last)
	if last.flavour == flavourSh {
		before += askAbout(last.sourcesWith(outline))
	}
	if c.ofScript && outline.Unreadable && last.flavour != flavourSh {
		before += fmt.Sprintf(`%s -n "$__mc_file" 2>/dev/null || \trap %s ERR; `, singleQuoted(filepath.ToSlash(p.Path)), last.onSyntaxError())
	}
	var edits []edit
	for _, call := range outline.Calls {
		if call[0].In(c.text) == "trap" {
			edits = append(edits, hookTrap(c.text, call[1:])...)
		}
	}
	for _, word := range outline.Returns {
		if c.ofScript {
			edits = append(edits, edit{word, last.flavour.strayReturn()})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return b.Start - a.Start })
	text = c.text
	for _, e := range edits {
		text = text[:e.Start] + e.text + text[e.End:]
	}
	return text, before
}

// An edit replaces a stretch of a command.
type edit struct {
	classify.Span
	text string
}

// onSyntaxError is the ERR trap for a line of a script that cannot be read. That
// fails the ".", whereas a script ends without setting the user's trap off.
func (s posixState) onSyntaxError() string {
	if s.flavour == flavourZsh {
		return fmt.Sprintf("'(( $? != %d )) || exit 1'", unsourceable)
	}
	return singleQuoted("trap - ERR; " + s.errTrap()) // the user's is back for the EXIT trap
}

// errTrap is the line that sets the ERR trap, or "".
func (s posixState) errTrap() string {
	return keepStatements(s.traps, func(trap string) bool { return strings.HasSuffix(trap, "ERR") })
}

// askAbout makes sh report which of the functions exist.
func askAbout(functions map[string]string) string {
	var probes string
	for name := range functions {
		probes += "command -v " + singleQuoted(name) + ";"
	}
	return "__mc_functions=" + singleQuoted(probes) + "; "
}

// strayReturn does what return does outside any function of a script. Here it
// would only end the sourced file.
func (f flavour) strayReturn() string {
	if f == flavourBash {
		return "__mc_stray"
	}
	return "exit"
}

// hookTrap keeps the hook in an EXIT trap that is set with these arguments.
func hookTrap(text string, args []classify.Span) []edit {
	if len(args) > 0 && args[0].In(text) == "--" {
		args = args[1:]
	}
	isExit := func(word classify.Span) bool { return word.In(text) == "0" || strings.EqualFold(word.In(text), "EXIT") }
	if len(args) < 2 || !slices.ContainsFunc(args[1:], isExit) {
		return nil
	}
	action := args[0]
	_, err := strconv.Atoi(action.In(text))
	switch word := action.In(text); {
	case word == "-" && len(args) == 2:
		return []edit{{action, exitHook}}
	case err == nil, word == "''", word == `""`, word[0] == '-', word[0] == '$', word[0] == '~', strings.HasPrefix(word, `"$`):
		return nil // it is, or may expand to, something other than a command
	}
	return []edit{{classify.Span{Start: action.Start, End: action.Start}, exitHook}}
}

// replayPipeline gives a command that asks for them the codes of the last
// command's pipeline, which the requests in between have overwritten.
func (s posixState) replayPipeline(text string, code int) string {
	if len(s.pipes) == 0 || !strings.Contains(text, s.flavour.pipeStatus()) {
		return ""
	}
	result := s.pipes[len(s.pipes)-1]
	var stages []string
	for _, stage := range s.pipes {
		if stage != "0" && strings.Contains(s.options, "pipefail") {
			result = stage
		}
		stages = append(stages, "(exit "+stage+")")
	}
	pipeline := strings.Join(stages, " | ")
	if result != strconv.Itoa(code) {
		pipeline = "! " + pipeline
	}
	// The ":" never runs. It keeps set -e and the ERR trap from seeing the pipeline.
	switch {
	case code == 0:
		return " " + pipeline + " || :;"
	case result == strconv.Itoa(code), result == "0" && code == 1:
		return " " + pipeline + " && :;"
	}
	return ""
}
