package config

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/state"
)

// IsAt knows a folder by any of its names: through a link, or in another letter case.
func (p Project) IsAt(dir string) bool {
	between, _ := filepath.Rel(dir, p.Folder())
	return between == "." || state.Same(dir, p.Folder())
}

// IsRemote reports whether a remote chat's file tools may reach the project.
func (p Project) IsRemote() bool { return p.Remote == nil || *p.Remote }

// Saved names what the user has saved for the project, with secrets masked. It is empty if that is nothing.
func (p Project) Saved() string {
	p = p.Masked()
	var named []string
	for _, part := range [][2]string{
		{"setup", p.Setup}, {"teardown", p.Teardown}, {"check", p.Check}, {"env", strings.Join(p.Env.Pairs(), " ")}, {"ports", p.PortList()},
	} {
		if part[1] != "" {
			named = append(named, part[0]+" `"+part[1]+"`")
		}
	}
	return strings.Join(named, " and ")
}

// PortList is the names of its ports, as they are typed.
func (p Project) PortList() string {
	var names []string
	for _, name := range p.Ports {
		names = append(names, string(name))
	}
	return strings.Join(names, ", ")
}

// EditProject changes the entry for dir. A new one begins as the entry above it, up to top, which it
// replaces there. It is never remote: to save a setting opens no folder to a remote chat.
func (f *File) EditProject(ctx context.Context, dir, top string, edit func(*Project) error) (saved Project, err error) {
	err = EditList(ctx, f, "projects", func(projects []Project) ([]Project, error) {
		i := slices.IndexFunc(projects, func(p Project) bool { return p.IsAt(dir) })
		if i < 0 {
			entry := Settings{Projects: projects}.ProjectAt(dir, top)
			entry.Path, entry.Remote = dir, new(false)
			i, projects = len(projects), append(projects, entry)
		}
		saved = projects[i]
		saved.Env = maps.Clone(saved.Env)
		if err := edit(&saved); err != nil {
			return nil, err
		}
		projects[i] = saved
		return projects, nil
	})
	return saved, err
}

// Reach says whether a remote chat's file tools may reach a project: yes, no, or by which folder above it.
func (s Settings) Reach(project Project) string {
	if project.IsRemote() {
		return "yes"
	}
	folders := s.RemoteFolders()
	for _, other := range s.Projects {
		if other.IsRemote() {
			folders = append(folders, other.Folder())
		}
	}
	for _, folder := range folders {
		if rest, err := filepath.Rel(folder, project.Folder()); err == nil && filepath.IsLocal(rest) {
			return "by " + folder
		}
	}
	return "no"
}
