package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"strings"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/propose"
	"multichat/engine/workspace"
)

// ProjectRequest changes what it names, and leaves the rest.
type ProjectRequest struct {
	Dir      string   `json:"project" flag:"dir" jsonschema:"The project's folder."`
	Setup    *string  `json:"setup,omitempty" jsonschema:"The command to run in each new worktree. An empty one removes it." help:"the <COMMAND> to run in each new worktree; '' removes it"`
	Teardown *string  `json:"teardown,omitempty" jsonschema:"The command to run when a session ends. An empty one removes it." help:"the <COMMAND> to run when a session ends; '' removes it"`
	Check    *string  `json:"check,omitempty" jsonschema:"The command that says whether a commit is good. An empty one removes it." help:"the <COMMAND> that says whether a commit is good, for check and land; '' removes it"`
	Env      []string `json:"env,omitempty" jsonschema:"Variables to add or change, each as NAME=VALUE. A value may name others: ${PORT}." help:"give its sessions a variable, as <NAME=VALUE>; a value may name others, as ${PORT}; may repeat"`
	UnsetEnv []string `json:"unsetEnv,omitempty" jsonschema:"The names of variables to take off the list." help:"take the variable <NAME> off the list; may repeat"`
	Ports    []string `json:"ports,omitempty" jsonschema:"The names of all its further ports. An empty list removes them." help:"the <NAMES> of all its further ports, such as api,db; '' removes them"`
	Include  []string `json:"include,omitempty" jsonschema:"Lines to add to its .worktreeinclude: ignored files to copy into each new worktree." help:"copy ignored files into each new worktree, by adding <PATTERN> to .worktreeinclude; may repeat"`
}

// Project is an entry of the settings, with its secrets masked.
type Project struct {
	Path     string            `json:"path"`
	Setup    string            `json:"setup"`
	Teardown string            `json:"teardown"`
	Check    string            `json:"check"`
	Env      map[string]string `json:"env"`
	Ports    []config.PortName `json:"ports"`
	Remote   bool              `json:"remote"` // a remote chat's file tools may reach it
	Exists   bool              `json:"exists"`
}

// ListedProject is an entry as users see it.
func ListedProject(p config.Project) Project {
	p = p.Masked()
	info, err := os.Stat(p.Folder())
	listed := Project{p.Folder(), p.Setup, p.Teardown, p.Check, map[string]string{}, append([]config.PortName{}, p.Ports...), p.IsRemote(), err == nil && info.IsDir()}
	maps.Copy(listed.Env, p.Env)
	return listed
}

// SavedProject is a project after a change.
type SavedProject struct {
	Project
	IncludeFile string `json:"includeFile"` // if lines were asked for
}

func (p SavedProject) String() string {
	lines := []string{"New sessions of " + p.Path + " get:"}
	for _, row := range [][2]string{
		{"setup", p.Setup}, {"teardown", p.Teardown}, {"check", p.Check}, {"ports", config.Project{Ports: p.Ports}.PortList()},
		{"env", strings.Join(config.Variables(p.Env).Pairs(), "\n")}, {"files of", p.IncludeFile},
	} {
		for line := range strings.Lines(row[1]) {
			lines, row[0] = append(lines, fmt.Sprintf("  %-9s %s", row[0], plain.Line(strings.TrimSuffix(line, "\n")))), ""
		}
	}
	if len(lines) == 1 {
		lines[0] = "New sessions of " + p.Path + " get no setup, teardown, check, env or ports."
	}
	if p.Check != "" {
		lines = append(lines, "The check holds for its live sessions too.")
	}
	lines[0] = plain.Line(lines[0])
	return strings.Join(lines, "\n")
}

// SetProject never changes what a remote chat's file tools may reach.
var SetProject = Define(Spec{
	Name: "set_project", Route: "POST /api/projects", Effect: Executes,
	Summary: "Save a project's setup, teardown, check, variables and ports, for its new sessions. It does not open the folder to a remote chat's file tools.",
}, func(ctx context.Context, e *engine.Engine, in ProjectRequest) (saved SavedProject, err error) {
	w, err := e.Sessions.Locate(ctx, in.Dir)
	if fault.Is(err, "PROJECT_NOT_FOUND") {
		return saved, fault.From(err).Next("Give the folder that the project is in.")
	} else if err != nil {
		return saved, err
	}
	project, dir := projectOf(e, w), w.Origin
	if in.Dir == "" { // which a user types from anywhere in the project
		dir = project.Folder()
	}
	patterns, err := w.IncludeLines(in.Include)
	if err != nil {
		return saved, err
	}
	if in.Setup != nil || in.Teardown != nil || in.Check != nil || in.Ports != nil || len(in.Env)+len(in.UnsetEnv) > 0 {
		project, err = e.Settings.EditProject(ctx, dir, cmp.Or(w.Checkout, w.Origin), in.apply)
	}
	if err == nil && len(in.Include) > 0 {
		saved.IncludeFile, err = w.Include(patterns)
	}
	saved.Project = ListedProject(project)
	return saved, err
})

func (in ProjectRequest) apply(p *config.Project) error {
	if in.Setup != nil {
		p.Setup = strings.TrimSpace(*in.Setup)
	}
	if in.Teardown != nil {
		p.Teardown = strings.TrimSpace(*in.Teardown)
	}
	if in.Check != nil {
		p.Check = strings.TrimSpace(*in.Check)
	}
	if in.Ports != nil {
		p.Ports = config.SplitPorts(in.Ports)
	}
	for _, name := range in.UnsetEnv {
		if !p.Env.Has(name) {
			return fault.Invalid("USAGE", "the project has no variable %q", plain.Clip(name, 80)).Next("multichat project list shows those that it has. Nothing was changed.")
		}
		maps.DeleteFunc(p.Env, func(other, _ string) bool { return environ.SameName(name, other) })
	}
	err := p.Env.Set(in.Env...)
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		return fault.Invalid("USAGE", "%w", err).Next("Mend that and save again. Nothing was changed.")
	}
	return nil
}

// Suggestions are what a project's files call for.
type Suggestions struct {
	Setup  string
	Checks []propose.Check
}

// ProjectFor is the entry that holds in a folder, and what might be saved in it.
func (h *Home) ProjectFor(ctx context.Context, dir string) (config.Project, Suggestions) {
	w, err := h.e.Sessions.Locate(ctx, dir)
	if err != nil { // saving reports it
		return config.Project{Path: dir}, Suggestions{}
	}
	return projectOf(h.e, w), Suggestions{workspace.Setup(w.Lacks(ctx, "")), proposeChecks(w)}
}

// projectOf is the entry that holds for a workspace, or else an empty one for its whole checkout.
func projectOf(e *engine.Engine, w workspace.Workspace) config.Project {
	top := cmp.Or(w.Checkout, w.Origin)
	if project := e.Settings.Current().ProjectAt(w.Origin, top); project.Path != "" {
		return project
	}
	return config.Project{Path: top, Remote: new(false)}
}
