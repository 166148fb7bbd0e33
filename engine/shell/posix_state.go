package shell

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/classify"
)

// A flavour is what a POSIX shell turns out to be, whatever its name.
type flavour string

const (
	flavourBash flavour = "bash"
	flavourZsh  flavour = "zsh"
	flavourSh   flavour = "sh"
)

func (f flavour) pipeStatus() string {
	switch f {
	case flavourBash:
		return "PIPESTATUS"
	case flavourZsh:
		return "pipestatus"
	}
	return ""
}

// A posixState holds the shell's own listings. They are taken apart only when
// another shell is started from them.
type posixState struct {
	flavour flavour
	flags   string   // $-
	pipes   []string // the codes of the last pipeline
	args    []string

	traps, variables, functions, aliases, options, umask string

	// sh lists only its functions' names, so their text comes from the commands.
	// It is empty where that is in doubt.
	sources map[string]string
}

func (s posixState) exitsOnError() bool { return strings.Contains(s.flags, "e") }

// isOldBash reports bash 3.2, which on macOS is sh too.
func (s posixState) isOldBash() bool {
	return strings.Contains(s.variables, "\ndeclare -- BASH_VERSION=\"3.")
}

var exportsSerial = regexp.MustCompile(`(?m)^(declare -\w*x\w*|export( -\w+)?) ANDROID_SERIAL=`)

// posixFields is how many fields a report has before the arguments and their count.
const posixFields = 14

func (posixShell) parse(report string) state {
	f := strings.Split(report, "\x00")
	f = append(f, make([]string, max(posixFields+1-len(f), 0))...)
	s := state{cutShort: f[3] == "", path: f[6], dir: filepath.FromSlash(strings.TrimSuffix(f[7], "\n")), posix: posixState{
		traps: f[0], flavour: flavour(f[1]), flags: f[4], pipes: strings.Fields(f[8]),
		variables: f[9], functions: f[10], aliases: f[11], options: f[12], umask: f[13], args: f[posixFields : len(f)-1],
	}}
	s.code, _ = strconv.Atoi(cmp.Or(f[3], f[2]))
	if f[5] != "" && exportsSerial.MatchString(s.posix.variables) {
		s.serial = f[5]
	}
	return s
}

// unsourceable is zsh's code for a sourced file that ends in an error. A script gives 1.
const unsourceable = 126

func (p posixShell) after(c command, last, now state) state {
	if now.cutShort && now.posix.flavour == flavourZsh && now.code == unsourceable {
		now.code = 1
	}
	if now.posix.flavour != flavourSh {
		return now
	}
	outline := p.outline(c, last.posix)
	sources := last.posix.sourcesWith(outline)
	now.posix.sources = map[string]string{}
	for name := range strings.Lines(now.posix.functions) {
		name = strings.TrimSpace(name)
		if source, ours := sources[name]; ours {
			if now.posix.sources[name] = source; source == "" {
				now.lost.names = append(now.lost.names, name+"()")
			}
		}
	}
	now.lost.sourced = c.text != "" && last.lost.sourced ||
		slices.ContainsFunc(outline.Calls, func(call []classify.Span) bool { return call[0].In(c.text) == "." })
	return now
}

func (s posixState) sourcesWith(outline classify.Outline) map[string]string {
	sources := map[string]string{}
	maps.Copy(sources, s.sources)
	for _, f := range outline.Functions {
		if sources[f.Name] = f.Source; f.Conditional || strings.Contains(f.Source, "<<") { // a heredoc may lie past its end
			sources[f.Name] = ""
		}
	}
	return sources
}

var leftByExit = regexp.MustCompile(`(?m)^declare -- BASH_COMMAND="(\S+ )?exit\b`)

// remains prefers what the EXIT trap saved. There is none after exec or a kill.
func (p posixShell) remains(c command, last state, code int) state {
	const signalled = 128
	parting, trapRan := p.script.takeExitState()
	now := last.without(p.Syntax, c, code)
	if saved := p.parse(parting); strings.HasSuffix(parting, "\x00"+strconv.Itoa(len(saved.posix.args))) && saved.posix.umask != "" {
		now = p.after(c, last, saved)
		// The trap may have run inside a function, which has arguments of its own and hides ERR.
		now.posix.args = last.posix.args
		now.posix.traps = last.posix.errTrap() + now.posix.traps
		if strings.Contains(now.posix.variables, "\n__mc_inside='1'") {
			now.distrustChanges(last)
		}
		now.uncover(last)
	}
	now.code = code
	// With set -e and an EXIT trap, bash 3.2 exits with 0 at a syntax error or an unset variable.
	if code == 0 && trapRan && now.posix.isOldBash() && now.posix.exitsOnError() && !leftByExit.MatchString(parting) {
		now.code = 1
	}
	// A trap runs once, and exec gives it up. One that a kill has cheated is still due.
	if trapRan || code <= signalled {
		now.lost.exitTrap = last.posix.hasExitTrap()
		now.posix.traps = keepStatements(now.posix.traps, func(trap string) bool { return !strings.HasSuffix(trap, " EXIT") })
	}
	return now
}

// distrustChanges is for an sh that ended in a function with local variables. Any
// value that differs from the last may be one of those, and hide the shell's own.
func (s *state) distrustChanges(last state) {
	before := map[string]string{}
	for _, declaration := range statements(last.posix.variables) {
		name := declaredName(declaration)
		before[name] = cmp.Or(before[name], declaration)
	}
	seen := map[string]bool{}
	s.posix.variables = keepStatements(s.posix.variables, func(declaration string) bool {
		name := declaredName(declaration)
		if before[name] != "" && before[name] != declaration && !seen[name] && isUsers(name) {
			s.lost.names = append(s.lost.names, name)
		}
		seen[name] = true
		return before[name] == ""
	}) + last.posix.variables
}

// uncover takes from last the variables that bash could not see behind a read-only local one.
func (s *state) uncover(last state) {
	hidden := map[string]bool{}
	for _, statement := range statements(s.posix.variables) {
		if name, found := strings.CutPrefix(statement, "hidden "); found && isUsers(name) {
			hidden[name], s.lost.names = true, append(s.lost.names, name)
		}
	}
	s.posix.variables = keepStatements(s.posix.variables, func(statement string) bool {
		return !strings.HasPrefix(statement, "hidden ") && !hidden[declaredName(statement)]
	}) + keepStatements(last.posix.variables, func(declaration string) bool { return hidden[declaredName(declaration)] })
}
