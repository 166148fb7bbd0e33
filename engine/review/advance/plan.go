package advance

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"multichat/gitops"
)

// InTheWay names the user's files that a move would overwrite.
type InTheWay []string

func (w InTheWay) Error() string { return "files are in the way: " + strings.Join(w, ", ") }

// A planner works out the steps of a swap from what is in the checkout.
type planner struct {
	top     string
	steps   []step
	blocked InTheWay
	leaving map[string]fs.FileInfo // the tracked files that go or are replaced, by folded name
	folders map[string]bool        // whether each one that was needed is there already
}

func (r *run) plan(ctx context.Context, s *swap) error {
	changes, err := r.git().ChangedFiles(ctx, r.From, r.To)
	if err != nil {
		return err
	}
	p := planner{top: r.Checkout.Top, leaving: map[string]fs.FileInfo{}, folders: map[string]bool{".": true}}
	index := gitops.ByPath(s.entries)
	// As in Git, a file that is staged just as the merge has it stays as it is.
	maps.DeleteFunc(changes, func(name string, c gitops.Change) bool { return index[name].Version() == c.New })
	names := slices.Sorted(maps.Keys(changes))
	// Before Git looks, so that an edit is seen either by Git or at the swap.
	seen := map[string]fs.FileInfo{}
	for _, name := range names {
		if info := p.look(name); info != nil && changes[name].Old.IsFile() {
			seen[name], p.leaving[strings.ToLower(name)] = info, info
		}
	}
	edited, err := r.git().Uncommitted(ctx, r.Checkout.AdminDir, s.entries)
	if err != nil {
		return err
	}
	slices.Sort(edited)
	for _, name := range names {
		_, isEdited := slices.BinarySearch(edited, name)
		if index[name].Version() != changes[name].Old || isEdited && seen[name] != nil {
			p.blocked = append(p.blocked, name)
		}
		if !changes[name].New.IsFile() && seen[name] != nil {
			p.steps = append(p.steps, step{Kind: takeOut, Path: name, seen: seen[name]})
		}
		if changes[name].New == (gitops.Version{}) {
			s.Gone = append(s.Gone, []byte(name))
		}
	}
	for _, name := range names {
		if version := changes[name].New; version.IsFile() {
			p.placeFile(name, seen)
		} else if version.Mode != "" { // a submodule is only given its folder
			p.needFolder(name, seen)
		}
	}
	if slices.Sort(p.blocked); len(p.blocked) > 0 {
		return slices.Compact(p.blocked)
	}
	s.Steps, s.Respelled = p.steps, respelled(s.entries, changes)
	return nil
}

func (p *planner) look(name string) fs.FileInfo {
	info, err := os.Lstat(filepath.Join(p.top, name))
	if err != nil {
		return nil
	}
	return info
}

// leaves also knows a file under another spelling, where the disk does not tell them apart.
func (p *planner) leaves(name string, info fs.FileInfo, seen map[string]fs.FileInfo) bool {
	other := p.leaving[strings.ToLower(name)]
	return seen[name] != nil || other != nil && os.SameFile(other, info)
}

func (p *planner) placeFile(name string, seen map[string]fs.FileInfo) {
	var info fs.FileInfo
	if p.needFolder(path.Dir(name), seen) {
		info = p.look(name)
	}
	switch {
	case info == nil:
	case seen[name] != nil:
		p.steps = append(p.steps, step{Kind: takeOut, Path: name, seen: seen[name]})
	case info.IsDir() && holdsOnly(p.top, name, seen):
		p.steps = append(p.steps, step{Kind: takeOut, Path: name, seen: info})
	case !p.leaves(name, info, seen):
		p.blocked = append(p.blocked, name)
	}
	p.steps = append(p.steps, step{Kind: putIn, Path: name})
}

// needFolder reports whether the folder is there already.
func (p *planner) needFolder(name string, seen map[string]fs.FileInfo) bool {
	if there, known := p.folders[name]; known {
		return there
	}
	var info fs.FileInfo
	if p.needFolder(path.Dir(name), seen) {
		info = p.look(name)
	}
	if p.folders[name] = info != nil && p.isFolder(name, info); p.folders[name] {
		return true
	}
	if info != nil && !p.leaves(name, info, seen) {
		p.blocked = append(p.blocked, name)
	}
	p.steps = append(p.steps, step{Kind: makeFolder, Path: name})
	return false
}

// isFolder is true of a Windows junction too, as it is for Git.
func (p *planner) isFolder(name string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeIrregular != 0 {
		target, err := os.Stat(filepath.Join(p.top, name))
		return err == nil && target.IsDir()
	}
	return info.IsDir()
}

// holdsOnly reports whether a folder has no files but these.
func holdsOnly(top, folder string, files map[string]fs.FileInfo) bool {
	entries, err := os.ReadDir(filepath.Join(top, folder))
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := path.Join(folder, entry.Name())
		return files[name] == nil && (!entry.IsDir() || !holdsOnly(top, name, files))
	})
}

// lendAttributes shows Git the .gitattributes that only the checkout has.
func (r *run) lendAttributes(s *swap) error {
	index, asked := gitops.ByPath(s.entries), map[string]bool{}
	for _, step := range s.Steps {
		for folder := path.Dir(step.Path); !asked[folder]; folder = path.Dir(folder) {
			asked[folder] = true
			name := path.Join(folder, ".gitattributes")
			if text, err := os.ReadFile(r.at(name)); err == nil && index[name].Path == "" {
				if err := cmp.Or(os.MkdirAll(r.side("new", folder), 0o777), os.WriteFile(r.side("new", name), text, 0o666)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// seal notes what Git has written, and drops the steps for what a sparse checkout leaves out.
func (r *run) seal(s *swap, index string) (err error) {
	var steps []step
	for _, step := range s.Steps {
		var err error
		switch step.Kind {
		case putIn:
			fresh := r.side("new", step.Path)
			if err := suitLink(fresh, fresh, r.at(step.Path)); err != nil {
				return err
			}
			step.Sum, err = sum(fresh)
		case makeFolder:
			_, err = os.Lstat(r.side("new", step.Path))
		case takeOut:
		}
		if step.Name = []byte(step.Path); err == nil {
			steps = append(steps, step)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	s.Steps = steps
	s.IndexSum, err = sum(index)
	return err
}
