// Package classify reads command lines without running them. It finds where a
// command ends, what kind of work it is, and which resources it must hold.
// Everything here is a pure function of its arguments.
package classify

import (
	"regexp"

	"multichat/locks"
)

// Syntax is a family of shells that quote and nest alike.
type Syntax string

// The syntaxes that a session can speak. Any other value is read as POSIX.
const (
	POSIX      Syntax = "posix" // bash and sh
	Zsh        Syntax = "zsh"
	PowerShell Syntax = "powershell"
	Cmd        Syntax = "cmd"
)

// Activity is the kind of work that a command does.
type Activity string

// The activities, spelled as the dashboard shows them.
const (
	Ready    Activity = "READY"
	Build    Activity = "BUILD"
	Test     Activity = "TEST"
	Git      Activity = "GIT"
	ADB      Activity = "ADB"
	Emulator Activity = "EMULATOR"
	Server   Activity = "SERVER"
	Node     Activity = "NODE"
	Python   Activity = "PYTHON"
	Wait     Activity = "WAIT"
	Run      Activity = "RUN"
)

// Rule makes every command that matches Pattern hold the resource Name.
type Rule struct {
	Name    string
	Pattern *regexp.Regexp
}

// Context is what is known about the shell before the command runs.
type Context struct {
	// Serial is the shell's current ANDROID_SERIAL.
	Serial string
	Rules  []Rule
	// Lookup reads the shell's variables, and may be nil. A variable that it
	// does not report is unknown, not empty.
	Lookup func(name string) (string, bool)
}

// Result is what a session shows and locks for a command.
type Result struct {
	Activity Activity
	// Resources is sorted, free of duplicates and never nil.
	Resources []locks.Resource
	// Stash reports a change to the stash, which all worktrees share.
	Stash      bool
	StashCalls []StashCall
	// Program is the name of the call that needs a resource, or else of the last.
	Program string
}
