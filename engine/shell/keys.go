package shell

import (
	"context"
	"slices"

	"multichat/engine/classify"
	"multichat/engine/environ"
)

// dropNewKeys takes out of a ready shell the variables of a backend that was added after it had started.
func (r *runner) dropNewKeys(ctx context.Context) error {
	for _, name := range r.owner.Settings().KeyVariables() {
		if _, inherited := environ.Lookup(r.main.env)(name); !inherited {
			continue
		}
		if _, given := environ.Lookup(r.owner.Env())(name); given { // by the project
			continue
		}
		if err := r.runOwn(ctx, unset(r.Shell.Syntax, name)); err != nil {
			return err
		}
		r.main.env = environ.Without(slices.Clone(r.main.env), name)
	}
	return nil
}

// unset takes a name of letters, digits and underscores.
func unset(syntax classify.Syntax, name string) string {
	switch syntax {
	case classify.PowerShell:
		return "${env:" + name + "} = $null\n"
	case classify.Cmd:
		return `set "` + name + `="` + "\n"
	}
	return "unset " + name + "\n"
}
