package gitops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// startRef is the commit at which a replica was made.
const startRef Ref = "refs/multichat/start"

// A Replica is a submodule's repository made from a copy on this machine, as if it had been
// cloned from that copy's remotes. It has objects of its own, so nothing that becomes of the copy harms it.
//
// git clone would not do. It takes the copy for the remote, leaves out the settings and hooks,
// goes on borrowing what the copy borrows, and brings from a shallow copy only what its branches have.
type Replica struct {
	Source        string // the copy's Git folder, which is only read
	GitDir, Files string
	Commit        SHA
	Env           []string
}

// Make writes the repository, with HEAD detached at the commit and no files yet.
func (r Replica) Make(ctx context.Context) error {
	source := Bare(r.Source).WithEnv(r.Env...).offline()
	settings, err := source.ownSettings(ctx)
	if err != nil {
		return err
	}
	// Refs before objects, so that a fetch in the copy cannot leave one that leads nowhere.
	refs, err := source.run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/remotes", "refs/tags")
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD": string(r.Commit) + "\n", string(startRef): string(r.Commit) + "\n",
		"config": settings + configEntry("core.bare\nfalse") + configEntry("core.logAllRefUpdates\ntrue") + // cleanup finds left commits by the reflog
			configEntry("core.worktree\n"+filepath.ToSlash(r.Files)),
	}
	var packed strings.Builder
	for line := range strings.Lines(refs) {
		if fields := strings.Split(strings.TrimRight(line, " \n"), " "); len(fields) == 3 {
			files[fields[1]] = "ref: " + fields[2] + "\n"
		} else {
			packed.WriteString(strings.Join(fields, " ") + "\n")
		}
	}
	files["packed-refs"] = packed.String()
	for name, text := range files {
		file := filepath.Join(r.GitDir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666))
	}
	return errors.Join(err, r.bringContents(ctx), os.WriteFile(filepath.Join(r.Files, ".git"), []byte("gitdir: "+filepath.ToSlash(r.GitDir)+"\n"), 0o666))
}

// Populate writes the files. It runs no hook, and fails where it would have to download one.
func (r Replica) Populate(ctx context.Context) error {
	nowhere := filepath.Join(r.GitDir, "multichat-no-hooks")
	defer os.RemoveAll(nowhere) // Git LFS makes it
	itself := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(r.GitDir), "/")}
	return Linked(r.GitDir, r.Files).WithEnv(r.Env...).offline().with("core.hooksPath="+nowhere, "lfs.url="+itself.String()).Populate(ctx)
}

// ownSettings is the text of a config file with the repository's settings, but for those of its place, its format of refs and its branches.
func (g Git) ownSettings(ctx context.Context) (string, error) {
	out, err := g.run(ctx, "config", "--list", "--show-scope", "-z")
	var text strings.Builder
	for pair := range slices.Chunk(splitNUL(out), 2) {
		scope, setting := pair[0], pair[len(pair)-1]
		if (scope == "local" || scope == "worktree") && !slices.ContainsFunc([]string{
			"core.worktree", "core.bare", "core.logallrefupdates", "extensions.refstorage", "extensions.worktreeconfig", "extensions.relativeworktrees",
			"branch.", "include.", "includeif.",
		}, func(left string) bool { return strings.HasPrefix(setting, left) }) {
			text.WriteString(configEntry(setting))
		}
	}
	return text.String(), err
}

// configEntry writes a setting as git config --list -z gives it: the key, and a line end before any value.
func configEntry(setting string) string {
	key, value, hasValue := strings.Cut(setting, "\n")
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
	}
	section, name, _ := strings.Cut(key, ".")
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		section, name = section+" "+quote(name[:dot]), name[dot+1:]
	}
	if hasValue {
		name += " = " + quote(value)
	}
	return fmt.Sprintf("[%s]\n\t%s\n", section, name)
}

func (r Replica) bringContents(ctx context.Context) error {
	source := commonOf(r.Source)
	objects := regexp.MustCompile(`^([0-9a-f]{2}/[0-9a-f]+|pack/[^.]+\.(pack|idx|rev|promisor|mtimes))$`).MatchString
	err := os.MkdirAll(filepath.Join(r.GitDir, "objects", "pack"), 0o777)
	for _, store := range objectStores(filepath.Join(source, "objects"), nil) {
		err = errors.Join(err, bring(ctx, store, filepath.Join(r.GitDir, "objects"), objects, shareFile))
	}
	inUse := func(name string) bool { return !strings.HasSuffix(name, ".sample") && name != "refs" }
	for name, put := range map[string]func(from, to string) error{"lfs/objects": shareFile, "shallow": duplicateFile, "info": duplicateFile, "hooks": duplicateFile} {
		err = errors.Join(err, bring(ctx, filepath.Join(source, name), filepath.Join(r.GitDir, name), inUse, put))
	}
	return err
}

// objectStores adds an objects folder, and those that it borrows from, to found.
func objectStores(dir string, found []string) []string {
	if slices.Contains(found, dir) {
		return found
	}
	found = append(found, dir)
	text, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found = objectStores(From(dir, filepath.FromSlash(line)), found)
		}
	}
	return found
}

// bring puts a file, or the wanted files of a folder, in another place. What is not there is passed over.
func bring(ctx context.Context, from, to string, wanted func(name string) bool, put func(from, to string) error) error {
	if target, err := filepath.EvalSymlinks(from); err == nil {
		from = target
	}
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(filepath.ToSlash(path[len(from):]), "/"); err == nil && !entry.IsDir() && wanted(name) {
			if err = os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o777); err == nil {
				err = put(path, filepath.Join(to, name))
			}
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
			return context.Cause(ctx)
		}
		return err
	})
}

// shareFile is for a file that never changes. A hard link takes no room, and outlasts the file's other name.
func shareFile(from, to string) error {
	if target, err := filepath.EvalSymlinks(from); err == nil && os.Link(target, to) == nil {
		return nil
	}
	return duplicateFile(from, to)
}

func duplicateFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil || info.IsDir() {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
