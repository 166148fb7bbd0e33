// Package propose suggests a project's check from its files. The files only choose among
// MultiChat's own commands: none of their text gets into one, but for plain file names.
package propose

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"multichat/engine/classify"
)

// A Check is a command that may suit, and the files that speak for it.
type Check struct {
	Command string   `json:"command"`
	From    []string `json:"from"`
}

// Shell is what the command is written for.
type Shell struct {
	Syntax  classify.Syntax
	Windows bool
}

// A step is one tool's part of a check.
type step struct {
	kind    string // of project
	dir     string // where it runs, from the project's folder
	command string
	from    string
}

// Folders below the project that are searched, and that a check may enter.
const (
	mostSearched = 64
	mostEntered  = 4
)

// Checks are those for the folder dir of a repository's files, the likeliest first.
func Checks(files fs.FS, dir string, shell Shell) []Check {
	project := open(files, dir, shell)
	tasks, tests := project.steps(runners), project.steps(languages)
	for above := project; len(tasks)+len(tests) == 0 && above.dir != "."; {
		above = open(files, path.Dir(above.dir), shell)
		tasks, tests = project.entering(above, runners), project.entering(above, languages)
	}
	tests = append(tests, project.below(tests)...)

	var plans [][]step
	for _, one := range tasks {
		plans = append(plans, []step{one})
	}
	if len(tests) > 1 {
		plans = append(plans, tests)
	}
	for _, one := range tests {
		plans = append(plans, []step{one})
	}
	if shell.Windows && len(tests) > 0 { // where make is seldom installed
		plans = slices.Concat(plans[len(tasks):], plans[:len(tasks)])
	}
	checks := []Check{}
	for _, plan := range plans {
		checks = append(checks, shell.check(plan))
	}
	return checks
}

// below is the steps of the folders one down, for the kinds that the project's own steps do not cover.
func (f folder) below(covered []step) (steps []step) {
	aside := []string{"node_modules", "vendor", "third_party", "examples", "example", "samples", "docs", "testdata", "fixtures"}
	searched := 0
	for _, entry := range f.entries {
		if !entry.IsDir() || !isPlain(entry.Name()) || slices.Contains(aside, entry.Name()) || searched == mostSearched {
			continue
		}
		searched++
		for _, found := range f.entering(open(f.files, path.Join(f.dir, entry.Name()), f.shell), languages) {
			if !slices.ContainsFunc(covered, func(s step) bool { return s.kind == found.kind }) {
				steps = append(steps, found)
			}
		}
	}
	return steps[:min(len(steps), mostEntered)]
}

// check stops at the first step that fails.
func (s Shell) check(plan []step) (c Check) {
	var commands []string
	at := "."
	for _, one := range plan {
		if one.dir != at {
			commands, at = append(commands, "cd "+s.path(between(at, one.dir))), one.dir
		}
		commands, c.From = append(commands, one.command), append(c.From, path.Join(one.dir, one.from))
	}
	joint := " && "
	if s.Syntax == classify.PowerShell { // Windows PowerShell has no &&, and a ; alone would hide a failure
		joint = "; if (-not $?) { exit 1 }; "
	}
	c.Command = strings.Join(commands, joint)
	return c
}

// native is false in Git Bash, which runs the scripts and reads the paths of Unix.
func (s Shell) native() bool {
	return s.Windows && (s.Syntax == classify.PowerShell || s.Syntax == classify.Cmd)
}

func (s Shell) path(name string) string {
	if s.native() {
		return strings.ReplaceAll(name, "/", `\`)
	}
	return name
}

// program is a file as a command, which the PATH must not be searched for.
func (s Shell) program(name string) string {
	if !strings.HasPrefix(name, "../") {
		name = "./" + name
	}
	return s.path(name)
}
