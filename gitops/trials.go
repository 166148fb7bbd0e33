package gitops

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Trials is a git for merges that nobody has asked for. Its objects go among the snapshots'. It works
// in a folder of its own, since Git and a merge driver both write files in the one that they are run in.
type Trials struct {
	Git
	folder string
}

// Trials merges by the attributes and with the drivers that the checkout at top has now.
func (s *Snapshots) Trials(ctx context.Context, top string) (Trials, error) {
	folder := filepath.Join(s.store.folder, "trials")
	t := Trials{s.store.In(folder).WithEnv("GIT_DIR="+s.location.AdminDir, "GIT_WORK_TREE="+folder), folder}
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return t, err
	}
	out, err := Ours(top).run(ctx, "ls-files", "-z", "--", ":(glob)*/**/.gitattributes")
	if err != nil {
		return t, err
	}
	for _, name := range append(splitNUL(out), ".gitattributes") {
		from, to := filepath.Join(top, name), filepath.Join(folder, name)
		if info, missing := os.Lstat(from); missing == nil && info.Mode().IsRegular() && filepath.IsLocal(name) {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700), copyWhole(from, to))
		}
	}
	if err != nil {
		return t, err
	}
	return t.withDriversOf(ctx, top)
}

// notRun is the file that a merge driver leaves if the shell could not start it. Git would call that a conflict.
const notRun = "driver-not-run"

// withDriversOf lets each merge driver find the project's scripts that it names.
func (t Trials) withDriversOf(ctx context.Context, top string) (Trials, error) {
	out, err := t.run(ctx, "config", "-z", "--get-regexp", `^merge\..*\.driver$`)
	if exitedWith(err, 1) {
		return t, nil
	}
	t.Git = t.WithEnv("MULTICHAT_CHECKOUT=" + filepath.ToSlash(top))
	for _, setting := range splitNUL(out) {
		key, command, _ := strings.Cut(setting, "\n")
		words := strings.Split(command, " ")
		for i, word := range words {
			name := strings.Trim(word, `"'`)
			isPath := i > 0 || strings.Contains(name, "/") // a bare first word is looked for on the PATH
			if info, err := os.Stat(filepath.Join(top, name)); err == nil && !info.IsDir() && isPath && !filepath.IsAbs(name) {
				words[i] = `"$MULTICHAT_CHECKOUT"/` + word
			}
		}
		if !strings.Contains(key, "=") {
			t.Git = t.with(key + "=(" + strings.Join(words, " ") + "\n); code=$?; [ $code -lt 126 ] || : >" + notRun + "; exit $code")
		}
	}
	return t, err
}

// Reading can also read the objects of the Snapshots in another folder.
func (t Trials) Reading(folder string) Trials {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.ToSlash(objectsIn(folder)))
	t.Git = t.WithEnv(`GIT_ALTERNATE_OBJECT_DIRECTORIES="` + quoted + `"`)
	return t
}

// Conflicts names the files of a trial's conflicts as people know them, sorted.
func (t Trials) Conflicts(merge Merge) ([]string, error) {
	if os.Remove(filepath.Join(t.folder, notRun)) == nil {
		return nil, errors.New("a merge driver could not be started outside the checkout")
	}
	if merge.Clean {
		return nil, nil
	}
	aside := regexp.MustCompile(`~[0-9a-f]{40,64}(_\d+)?$`) // where Git puts a file that is in a folder's way
	files := make([]string, len(merge.Conflicts))
	for i, file := range merge.Conflicts {
		files[i] = aside.ReplaceAllString(file, "")
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Touched lists, sorted, the files in which two trees differ, and the folders that only the first has.
func (g Git) Touched(ctx context.Context, from, to SHA) (files, gone []string, err error) {
	out, err := g.run(ctx, "diff-tree", "-r", "-t", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to), "--")
	for words := splitNUL(out); len(words) >= 2; words = words[2:] {
		switch facts, path := words[0], words[1]; {
		case strings.HasPrefix(facts, ":040000 000000"):
			gone = append(gone, path)
		case !strings.Contains(facts[:min(len(facts), len(":000000 000000"))], "040000"):
			files = append(files, path)
		}
	}
	slices.Sort(files)
	slices.Sort(gone)
	return files, gone, err
}

// MergeHeads lists the commits that a merge under way in a worktree is bringing in.
func MergeHeads(adminDir string) (commits []SHA) {
	text, _ := os.ReadFile(filepath.Join(adminDir, "MERGE_HEAD"))
	for name := range strings.FieldsSeq(string(text)) {
		if sha, ok := ParseSHA(name); ok {
			commits = append(commits, sha)
		}
	}
	return commits
}

// RebasingOnto is the commit that a rebase under way in a worktree builds on; empty if there is none.
func RebasingOnto(adminDir string) SHA {
	for _, file := range RebaseFiles(adminDir) {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "onto"))
		if sha, ok := ParseSHA(strings.TrimSpace(string(text))); ok {
			return sha
		}
	}
	return ""
}

// NewFolders lists the untracked folders that are not ignored, but none inside another.
func (g Git) NewFolders(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	return slices.DeleteFunc(splitNUL(out), func(name string) bool { return !strings.HasSuffix(name, "/") }), err
}

// NotIgnored is those of the paths that no rule ignores.
func (g Git) NotIgnored(ctx context.Context, paths []string) ([]string, error) {
	out, err := g.withInput("./"+strings.Join(paths, "\x00./")+"\x00").run(ctx, "check-ignore", "-z", "--stdin", "--no-index")
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	ignored := slices.Sorted(slices.Values(splitNUL(out)))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(ignored, "./"+path)
		return found
	}), nil
}
