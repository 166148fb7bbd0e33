package classify

import (
	"maps"
	"slices"

	"multichat/locks"
)

// Loops and functions are read more than once, and scripts nest. These limits
// keep the cost linear in the command's length.
const (
	maxDepth    = 100
	fuelPerByte = 64
	baseFuel    = 1 << 18
)

// When a command does several things, the last of these names it.
var precedence = []Activity{Ready, Run, Wait, Python, Node, Git, Build, Test, Server, ADB, Emulator}

// A walker follows a command as its shell would, and gathers what it may do.
// Each syntax has its own way in, and all of them end at command.
type walker struct {
	rules     []Rule
	vars      *scope
	functions map[string]func()

	depth, fuel int
	// unrolling is set inside a loop that is read once for each of its items.
	unrolling bool
	// delegated is set inside a program that takes its own locks.
	delegated bool
	// commands counts simple commands, and delegations those that lock for themselves.
	commands, delegations int

	activity    Activity
	resources   map[locks.Resource]bool
	stash       bool
	stashCalls  []StashCall
	programName string
}

func newWalker(ctx Context, size int) *walker {
	return &walker{
		rules:     ctx.Rules,
		vars:      rootScope(ctx),
		functions: map[string]func(){},
		fuel:      baseFuel + fuelPerByte*size,
		activity:  Ready,
		resources: map[locks.Resource]bool{},
	}
}

func (w *walker) result(line string) Result {
	if w.commands > w.delegations {
		w.match(line)
	}
	resources := slices.AppendSeq([]locks.Resource{}, maps.Keys(w.resources))
	slices.Sort(resources)
	return Result{Activity: w.activity, Resources: resources, Stash: w.stash, StashCalls: w.stashCalls, Program: w.programName}
}

// script reads text as commands of the current shell.
func (w *walker) script(syntax Syntax, text string) {
	w.fuel -= len(text)
	w.nested(func() {
		switch syntax {
		case PowerShell:
			psWalker{w}.script(text)
		case Cmd:
			cmdWalker{w}.script(text)
		default:
			posixWalker{walker: w, syntax: syntax}.script(text)
		}
	})
}

// nested runs read one level deeper, if the limits allow it.
func (w *walker) nested(read func()) {
	if w.fuel--; w.fuel < 0 || w.depth >= maxDepth {
		w.giveUp()
		return
	}
	w.depth++
	read()
	w.depth--
}

// giveUp accounts for a part that was not read, and so may use any device.
func (w *walker) giveUp() {
	w.does(Run)
	w.hold(locks.ADBDefault)
	w.hold(locks.AVDDefault)
}

func (w *walker) does(activity Activity) { w.activity = stronger(w.activity, activity) }

func stronger(a, b Activity) Activity {
	if slices.Index(precedence, b) > slices.Index(precedence, a) {
		return b
	}
	return a
}

func (w *walker) hold(resource locks.Resource) {
	if !w.delegated {
		w.resources[resource] = true
	}
}

// match applies the user's rules to one spelling of a command.
func (w *walker) match(text string) {
	for _, rule := range w.rules {
		// A bad name was refused when the settings were loaded.
		if resource, err := locks.ParseResource(rule.Name); err == nil && rule.Pattern.MatchString(text) {
			w.hold(resource)
		}
	}
}
