package environ

import (
	"os"
	"slices"
	"strings"
)

// addedVariable names the variables that a session has from its project, so that a session or
// a teardown that is started from inside it does not get its ports, or its secrets.
const addedVariable = "MULTICHAT_ADDED"

// NoteAdded enters a variable as one that Starters leaves out.
func NoteAdded(env []string, name string) []string {
	names := strings.Fields(Get(env, addedVariable))
	if slices.Contains(names, name) {
		return env
	}
	return With(env, addedVariable, strings.Join(append(names, name), " "))
}

// IsAdded is whether NoteAdded has entered a variable.
func IsAdded(env []string, name string) bool {
	return slices.ContainsFunc(strings.Fields(Get(env, addedVariable)), func(added string) bool { return SameName(added, name) })
}

// Starters is this process's environment, without what it has from the project of a session that it runs in.
func Starters() []string {
	return Without(os.Environ(), append(strings.Fields(os.Getenv(addedVariable)), addedVariable)...)
}
