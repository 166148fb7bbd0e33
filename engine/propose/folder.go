package propose

import (
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A folder is one of a repository's, as listed. What cannot be read counts as absent, since this is only advice.
type folder struct {
	files   fs.FS
	dir     string
	entries []fs.DirEntry
	shell   Shell
}

// A tool gives a folder's command and the file that it goes by, or nothing.
type tool struct {
	kind string
	find func(folder) (command, from string)
}

func open(files fs.FS, dir string, shell Shell) folder {
	entries, _ := fs.ReadDir(files, dir)
	return folder{files, dir, entries, shell}
}

func (f folder) steps(tools []tool) []step { return f.entering(f, tools) }

// entering is the steps of another folder, as this one reaches them.
func (f folder) entering(other folder, tools []tool) (steps []step) {
	for _, t := range tools {
		if command, from := t.find(other); command != "" && from != "" {
			steps = append(steps, step{t.kind, between(f.dir, other.dir), command, from})
		}
	}
	return steps
}

// first is the first of these names that it has.
func (f folder) first(names ...string) string {
	for _, name := range names {
		if slices.ContainsFunc(f.entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			return name
		}
	}
	return ""
}

func (f folder) ending(extensions ...string) (names []string) {
	for _, entry := range f.entries {
		if slices.Contains(extensions, path.Ext(entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// nearest is the way to the first of these names, here or in a folder above.
func (f folder) nearest(names ...string) string {
	for at := f; ; at = open(f.files, path.Dir(at.dir), f.shell) {
		if name := at.first(names...); name != "" {
			return between(f.dir, path.Join(at.dir, name))
		}
		if at.dir == "." {
			return ""
		}
	}
}

func (f folder) read(name string) string {
	const most = 1 << 20
	name = path.Join(f.dir, name)
	if info, err := fs.Stat(f.files, name); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait
		return ""
	}
	file, err := f.files.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, most))
	return strings.TrimPrefix(string(text), "\ufeff")
}

func between(from, to string) string {
	way, _ := filepath.Rel(from, to) // both are relative to one folder
	return filepath.ToSlash(way)
}

// isPlain is true of a name that is only a name in every shell.
func isPlain(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789"
	name = strings.ToLower(name)
	return strings.Trim(name, letters+"._-") == "" && strings.IndexAny(name, letters) == 0
}
