package commander

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
)

// Hardened is the outcome of hardening.
type Hardened struct {
	File    string   `json:"file"`
	Changed bool     `json:"changed"`
	Allowed []string `json:"allowedDirectories"`
}

// Harden makes Desktop Commander's state private, turns its telemetry off, and
// limits its file tools to the projects, remoteRoots and the workspaces.
func (s *Switch) Harden(ctx context.Context) (Hardened, error) { return s.harden(ctx, jobHarden) }

func (s *Switch) harden(ctx context.Context, j job) (Hardened, error) {
	settings, err := s.e.Settings.Load()
	if err != nil {
		return Hardened{}, err
	}
	account, err := s.active()
	if err != nil {
		return Hardened{}, err
	}
	o, err := orderFor(j, account, settings)
	if err != nil {
		return Hardened{}, err
	}
	if err := s.awaitSweep(ctx); err != nil {
		return Hardened{}, err
	}
	r, err := ask(ctx, account, o)
	if err == nil {
		if err = os.MkdirAll(s.path(""), 0o700); err == nil {
			err = os.WriteFile(s.path("hardened"), nil, 0o600)
		}
	}
	return Hardened{r.File, r.Changed, o.Allowed}, err
}

func orderFor(j job, account Account, settings config.Settings) (order, error) {
	folders, err := account.Allowed(settings)
	o := order{Job: j, Version: settings.RemoteVersion, Purge: settings.RemotePurgeHistory}
	for _, folder := range folders {
		if !slices.Contains(o.Allowed, folder) {
			o.Allowed = append(o.Allowed, folder)
		}
	}
	return o, err
}

// Follow brings Desktop Commander's settings in line after a change of ours. It
// leaves alone one that was never hardened, and one that the supervisor sees to.
func (s *Switch) Follow(ctx context.Context) error {
	r, _ := s.look()
	if _, err := os.Stat(s.path("hardened")); err == nil && !r.On {
		if _, err := s.Harden(ctx); err != nil {
			return fmt.Errorf("the change is saved, but Desktop Commander does not follow it yet: %w", err)
		}
	}
	return nil
}

// AddProject opens a folder to a remote chat's file tools. added is false if it was open already.
func (s *Switch) AddProject(ctx context.Context, dir string) (project config.Project, added bool, err error) {
	if project.Path, err = projectPath(dir); err != nil {
		return project, false, err
	}
	if info, err := os.Stat(project.Path); err != nil || !info.IsDir() {
		return project, false, fault.Invalid("PROJECT_NOT_FOUND", "%s is not a folder", project.Path).Next("Give the folder that the project is in.")
	}
	if target := state.Resolved(project.Path); filepath.Dir(target) == target {
		return project, false, fault.Invalid("PROJECT_TOO_WIDE", "%s is a whole drive, so Desktop Commander would be allowed everything on it", project.Path).
			Next("Give the folder that the project is in.")
	}
	err = config.EditList(ctx, s.e.Settings, "projects", func(projects []config.Project) ([]config.Project, error) {
		if i := slices.IndexFunc(projects, isAt(project.Path)); i >= 0 {
			if added = !projects[i].IsRemote(); added {
				projects[i].Remote = nil
			}
			project = projects[i]
			return projects, nil
		}
		added = true
		return append(projects, project), nil
	})
	return project, added, err
}

// Removal says what becomes of the settings of a project that is removed.
type Removal int

const (
	AskFirst Removal = iota // refuse, if it has any
	DropSettings
	KeepSettings // the entry stays, out of a remote chat's reach
)

// RemoveProject takes a folder off the list, whether or not it still exists.
func (s *Switch) RemoveProject(ctx context.Context, dir string, how Removal) (removed config.Project, err error) {
	path, err := projectPath(dir)
	if err != nil {
		return removed, err
	}
	err = config.EditList(ctx, s.e.Settings, "projects", func(projects []config.Project) ([]config.Project, error) {
		for i, project := range projects {
			if project.IsAt(path) && how == KeepSettings {
				projects[i].Remote = new(false)
			}
			if project.IsAt(path) && removed.Saved() == "" {
				removed = projects[i]
			}
		}
		switch {
		case removed.Path == "":
			return nil, fault.Invalid("PROJECT_NOT_REGISTERED", "%s is not a registered project", path).Next("multichat project list shows those that are.")
		case how == KeepSettings:
			return projects, nil
		case removed.Saved() != "" && how == AskFirst:
			return nil, fault.Invalid(CodeHasCommands, "%s has a setup, teardown, check, env or ports, which would go with it", path).
				Next("Pass --yes to go ahead, or --keep to only close it to remote chats.")
		}
		return slices.DeleteFunc(projects, isAt(path)), nil
	})
	return removed, err
}

// CodeHasCommands is RemoveProject's refusal to drop settings unasked.
const CodeHasCommands fault.Code = "PROJECT_HAS_COMMANDS"

func projectPath(dir string) (string, error) {
	if dir == "" {
		return "", fault.Invalid("PROJECT_NOT_FOUND", "no folder was named").Next("Give the folder that the project is in.")
	}
	return filepath.Abs(config.Project{Path: dir}.Folder())
}

func isAt(path string) func(config.Project) bool {
	return func(project config.Project) bool { return project.IsAt(path) }
}
