package classify

import (
	"path"
	"slices"
	"strings"
)

// A psWalker reads PowerShell commands. Its scope spells $env:x as X and $x as $x.
type psWalker struct{ *walker }

func (w psWalker) script(text string) {
	p := psParser{cursor: cursor{text: text}}
	for ; !p.done(); p.take("\n") {
		p.broken = false
		w.commands(p.commands(0, false))
	}
	if p.tooDeep {
		w.giveUp()
	}
}

func (w psWalker) commands(list []psCommand) {
	steps := make([]step, len(list))
	for i := range list {
		c := &list[i]
		feeds := i+1 < len(list) && list[i+1].joint == piped
		steps[i] = step{c.joint, func() {
			value := w.statement(c)
			if feeds || c.appends || len(c.targets) > 1 {
				value = unknown
			}
			for _, target := range c.targets {
				w.assign(target, value)
			}
		}}
	}
	w.list(steps)
}

// statement reads a command, and returns its value as far as that is known.
func (w psWalker) statement(c *psCommand) string {
	w.does(Run)
	switch keyword := c.keyword(); {
	case oneOf(keyword, "function filter") && len(c.words) > 1:
		w.define(strings.ToLower(c.words[1].raw), func() { w.forgetting(c.words[2:]) })
	case oneOf(keyword, "foreach for while until"):
		w.repeated(func() { w.forgetting(c.words[1:]) })
	case keyword != "":
		w.values(c.words[1:])
	case c.expression():
		values := w.values(c.words)
		if strings.Contains(strings.ToLower(c.words[0].raw), "setenvironmentvariable") {
			w.vars.forgetAll()
		}
		if len(values) == 1 && !slices.ContainsFunc(c.words, psWord.computed) {
			return values[0]
		}
	case len(c.words) > 1 && strings.EqualFold(c.words[0].raw, "param"):
		w.forgetting(c.words[1:2])
		w.invoke(c.source, c.words[2:]) // no separator is needed after it
	case len(c.words) > 1 && strings.EqualFold(c.words[0].raw, "join-path"):
		return strings.Join(w.values(c.words[1:]), "/")
	default:
		w.invoke(c.source, c.words)
	}
	return unknown
}

// forgetting reads a loop or a function, whose header binds the variables that
// it lists: ($x in ...) or ($a, $b).
func (w psWalker) forgetting(words []psWord) {
	for _, word := range words {
		if w.value(word); word.kind != psGroup {
			continue
		}
		for _, c := range word.body {
			for i, bound := range slices.Concat(c.targets, c.words) {
				if i == 0 || bound.listed {
					w.assign(bound, unknown)
				}
			}
		}
	}
}

func (w psWalker) assign(target psWord, value string) {
	for i, part := range target.parts {
		if part.variable == "" {
			continue
		}
		// [string]$x = ... is plain, and $x.y = ... is not.
		if i+1 < len(target.parts) {
			value = unknown
		}
		if name := psVariable(part.variable); name[0] == '$' {
			w.vars.assign(name, variable{value: value})
		} else {
			w.vars.export(name, value)
		}
	}
}

func psVariable(name string) string {
	name = strings.ToLower(name)
	drive, rest, found := strings.Cut(name, ":")
	switch {
	case found && drive == "env" && rest != "":
		return strings.ToUpper(rest)
	case found && oneOf(drive, "global script local using"):
		return "$" + rest
	}
	return "$" + name
}

// invoke reads a call.
func (w psWalker) invoke(source string, words []psWord) {
	args := w.values(words)
	operator := ""
	if oneOf(strings.ToLower(first(args)), "& . return") {
		operator, args = args[0], args[1:]
	}
	name := programName(first(args))
	switch {
	case len(args) == 0:
	case oneOf(name, "start-process start saps"):
		w.apart(func() {
			if slices.ContainsFunc(args, func(arg string) bool { return oneOf(strings.ToLower(arg), "-environment -usenewenvironment -verb") }) {
				w.vars.forgetAll()
			}
			w.command(source, call{argv: startProcess(args[1:])})
		})
	case oneOf(name, "invoke-expression iex"):
		script := args[len(args)-1]
		if w.walker.script(PowerShell, script); len(args) == 1 || !known(script) {
			w.vars.forgetAll()
		}
	default:
		w.command(source, call{argv: strings.Split(strings.Join(args, itemBreak), itemBreak)})
		w.function(name)
		w.sideEffects(operator, name, args)
	}
}

// sideEffects forgets the variables that a call may have changed.
func (w psWalker) sideEffects(operator, name string, args []string) {
	script := strings.EqualFold(path.Ext(args[0]), ".ps1") // it shares the environment
	sets := oneOf(name, "set-variable sv new-variable remove-variable clear-variable")
	onEnvironment := oneOf(name, "set-item si new-item ni remove-item ri rm del clear-item set-content") &&
		slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.ToLower(arg), "env:") })
	if operator == "." || script || sets || onEnvironment {
		w.vars.forgetAll()
	}
}

// startProcess is the call that Start-Process makes with these arguments.
func startProcess(args []string) []string {
	var file, line string
	var positional []string
	for ; len(args) > 0; args = skip(args, 1) {
		name, value, attached := strings.Cut(args[0], ":")
		name, dashed := strings.CutPrefix(strings.ToLower(name), "-")
		if !attached {
			value = first(args[1:])
		}
		switch {
		case dashed && abbreviates(name, "nonewwindow nnw passthru wait loaduserprofile usenewenvironment"):
			continue
		case dashed && abbreviates(name, "filepath path"):
			file = value
		case dashed && abbreviates(name, "argumentlist args"):
			line = value
		case dashed && abbreviates(name, "workingdirectory windowstyle verb credential environment erroraction "+
			"redirectstandardinput redirectstandardoutput redirectstandarderror rsi rso rse"):
		default:
			positional = append(positional, args[0])
			continue
		}
		if !attached {
			args = args[1:]
		}
	}
	if file == "" {
		file, positional = first(positional), skip(positional, 1)
	}
	if line == "" {
		line = first(positional)
	}
	return append([]string{file}, windowsWords(strings.ReplaceAll(line, itemBreak, " "))...)
}
