package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/state"
)

// isLink is true of a Windows junction too, and not of a file that OneDrive looks after.
func isLink(file string, info fs.FileInfo) bool {
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return false
	}
	_, err := os.Readlink(file)
	return err == nil
}

func isInPackages(name string) bool { return strings.Contains("/"+name, "/node_modules/") }

// copyLinks keeps a link that stays inside the repository, and has it lead into the new checkout.
// No link leads out of that, so that no edit there reaches a file of the user's.
func (t transfer) copyLinks(ctx context.Context, root *os.Root, links []string, result *transferred) {
	var made []string
	for _, name := range links {
		if ctx.Err() != nil {
			return
		}
		info, unreachable := os.Stat(filepath.Join(t.from, name))
		isFolder := unreachable == nil && info.IsDir()
		target, inside := t.targetOf(name)
		if !inside {
			t.flatten(root, name, t.from, name, result)
			continue
		}
		switch err := makeLink(root, name, target, isFolder); {
		case err == nil:
			made = append(made, name)
		case isFolder || errors.Is(err, fs.ErrExist):
			result.add(name, err)
		case state.Exists(filepath.Join(t.to, path.Dir(name), target)): // Windows allows most users no link to a file
			t.flatten(root, name, t.to, path.Join(path.Dir(name), filepath.ToSlash(target)), result)
		default:
			t.flatten(root, name, t.from, name, result)
		}
	}
	top := state.Resolved(t.to)
	for _, name := range made { // only now, since one may lead through another
		end, err := state.RealPath(filepath.Join(t.to, name))
		info, unreachable := os.Stat(filepath.Join(t.from, name))
		_, inside := state.Within(top, end)
		switch {
		case err == nil && inside, err != nil && unreachable != nil:
			result.add(name, nil)
		// A package's program may be built later, and the user's build must not stand in for it.
		case err != nil && (info.IsDir() || isInPackages(name)):
			result.add(name, nil)
			result.dangling = append(result.dangling, name)
		default: // to a file that did not come along, or out through a tracked link
			_ = root.Remove(filepath.FromSlash(name))
			t.flatten(root, name, t.from, name, result)
		}
	}
}

// targetOf is where a link leads, from its own folder, if that is inside the repository.
func (t transfer) targetOf(name string) (target string, inside bool) {
	folder := filepath.FromSlash(path.Dir(name))
	target, err := os.Readlink(filepath.Join(t.from, name))
	if err != nil {
		return "", false
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(folder, target)) {
			return target, true
		}
		target = filepath.Join(t.from, folder, target)
	}
	for _, top := range t.origins() {
		if rest, inside := state.Within(top, target); inside {
			target, err = filepath.Rel(folder, rest)
			return target, err == nil
		}
	}
	return "", false
}

// origins has from first, since that may lie inside another.
func (t transfer) origins() []string {
	return slices.Concat([]string{t.from}, slices.DeleteFunc(slices.Clone(t.aliases), func(top string) bool { return top == t.from }))
}

// flatten puts the content of the file source, under top, in a link's place.
func (t transfer) flatten(root *os.Root, name, top, source string, result *transferred) {
	from := state.Resolved(filepath.Join(top, source))
	info, err := os.Stat(from)
	if err == nil && info.IsDir() {
		result.outside = append(result.outside, name)
		return
	}
	var dir *os.Root
	if err == nil {
		dir, err = openFolder(root, path.Dir(name))
	}
	if err == nil {
		defer dir.Close()
		err = copyFile(from, info, dir, path.Base(name))
	}
	result.add(name, err)
}

// namesItsPlace reports whether a file may be one in which pnpm writes the checkout's full path.
// Its launchers put that on NODE_PATH, where Node would find the user's packages.
func namesItsPlace(name string, info fs.FileInfo) bool {
	const largest = 1 << 20
	return info.Mode().IsRegular() && info.Size() < largest &&
		(strings.HasSuffix("/"+path.Dir(name), "/node_modules/.bin") || strings.HasSuffix("/"+name, "/node_modules/.modules.yaml"))
}

func (t transfer) copyRelocated(from string, info fs.FileInfo, dir *os.Root, name string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	text := string(data)
	if !strings.Contains(text, "\x00") { // a program breaks if its bytes move
		var pairs []string
		for _, top := range t.origins() {
			was, is := top+string(filepath.Separator), t.to+string(filepath.Separator)
			pairs = append(pairs, was, is, filepath.ToSlash(was), filepath.ToSlash(is), strings.ReplaceAll(was, `\`, `\\`), strings.ReplaceAll(is, `\`, `\\`))
		}
		text = strings.NewReplacer(pairs...).Replace(text)
	}
	return writeFile(dir, name, info, func(target *os.File) error {
		_, err := target.WriteString(text)
		return err
	})
}
