package classify

import "strings"

// A call is one program with its expanded arguments.
type call struct {
	argv []string
	// stdin is the text of its here-document, which a shell would run.
	stdin string
}

func (c call) with(argv []string) call { return call{argv, c.stdin} }

// command reads one simple command, whose text as written is source.
func (w *walker) command(source string, c call) {
	if len(c.argv) == 0 {
		return
	}
	delegations := w.delegations
	if !w.delegated {
		w.commands++
	}
	w.run(c)
	if w.delegations == delegations {
		w.match(source)
	}
}

// run reads a call, and through any wrapper the call inside it.
func (w *walker) run(c call) {
	if len(c.argv) == 0 {
		return
	}
	name, args := programName(c.argv[0]), c.argv[1:]
	peeled := name
	if len(args) > 0 {
		peeled += " " + strings.Join(args, " ")
	}
	w.fuel -= len(peeled)
	w.does(Run)

	delegations := w.delegations
	w.apart(func() {
		w.vars.started = true
		if !w.unwrap(name, c.with(args)) && !w.interpret(name, c.with(args)) {
			w.program(name, c.argv[0], args)
		}
	})
	if w.delegations == delegations {
		w.match(peeled)
	}
}

// program reads a call that runs no other command line.
func (w *walker) program(name, path string, args []string) {
	if len(w.resources) == 0 { // a rule is matched after its call
		if w.programName = name; !known(name) {
			w.programName = ""
		}
	}
	switch name {
	case "adb":
		w.adb(args)
	case "fastboot":
		w.fastboot(args)
	case "scrcpy":
		w.scrcpy(args)
	case "emulator", "emulator-headless":
		w.emulator(args)
	case "gradle", "gradlew", "gw":
		w.gradle(args)
	case "git":
		w.git(path, args)
	default:
		w.does(activityOf(name, path, args))
		w.driver(name, args)
	}
}

// function reads a call of a function that this command defined.
func (w *walker) function(name string) {
	body, ok := w.functions[name]
	if !ok {
		return
	}
	delete(w.functions, name) // it may call itself
	w.maybe(body)
	w.functions[name] = body
}

// multichat reads `multichat lock ... -- X` and `multichat lease run ... -- X`,
// which take X's resources themselves.
func (w *walker) multichat(c call) {
	_, operands := allOptions(c.argv, "--home")
	inner := after(c.argv, "--")
	if first(operands) != "lock" && (first(operands) != "lease" || first(operands[1:]) != "run") {
		return
	}
	outer := w.delegated
	if !outer {
		w.delegations++
	}
	w.delegated = true
	w.run(c.with(inner))
	w.delegated = outer
}
