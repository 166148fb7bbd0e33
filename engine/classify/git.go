package classify

import "strings"

// SplitGit cuts git's arguments into its own options and the command that follows.
func SplitGit(args []string) (options, command []string) {
	_, command = leadingOptions(args, "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
	return args[:len(args)-len(command)], command
}

// A StashCall is a call of git stash whose words are all known.
type StashCall struct {
	Args []string
	// ByPath is set if it names git's file, and so goes past the PATH.
	ByPath bool
}

func (w *walker) git(path string, args []string) {
	w.does(Git)
	_, command := SplitGit(args)
	if first(command) != "stash" {
		return
	}
	w.stash = w.stash || !oneOf(first(command[1:]), "list show apply create export -h --help")
	if known(strings.Join(args, "")) {
		w.stashCalls = append(w.stashCalls, StashCall{args, baseName(path) != path})
	}
}
