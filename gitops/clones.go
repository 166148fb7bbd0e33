package gitops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Unpushed names what the repository at gitDir has that no remote of its has:
// "a stash" or "a commit". It asks no network. dir is its checkout, or itself.
func Unpushed(ctx context.Context, gitDir, dir string) (string, error) {
	git := Bare(gitDir).asStored()
	if stash, err := git.refField(ctx, "refs/stash", "%(objectname)"); stash != "" || err != nil {
		return "a stash", err
	}
	trusted, folders, err := git.remotes(ctx, dir)
	if err != nil {
		return "", err
	}
	log := readReflog(gitDir)
	var received []SHA
	if len(trusted) > 0 {
		received = append(fetched(gitDir), log.cloned...)
	}
	// A clone has its tags packed, and they need be on no branch of the remote's.
	named := slices.Concat([]string{"--exclude=refs/tags/*", "--all"}, looseTags(gitDir), []string{"--not"}, trusted)
	if len(trusted) == 0 {
		named = []string{"--all"}
	}
	commits, err := git.revList(ctx, nil, received, named...)
	if err != nil {
		return "", err
	}
	left, err := git.revList(ctx, nil, append(received, log.rewritten...), append([]string{"--reflog", "--not"}, trusted...)...)
	if commits = append(commits, left...); len(commits) == 0 || err != nil {
		return "", err
	}
	for _, folder := range folders { // a bare clone keeps no note of what its remote has
		if Bare(folder).reaches(ctx, commits, "--branches", "--tags") {
			return "", nil
		}
	}
	return "a commit", nil
}

// remotes gives the rev-list options that stand for what the remotes have, and
// the repositories of those that are folders. A folder that is gone has nothing.
func (g Git) remotes(ctx context.Context, dir string) (options, folders []string, err error) {
	out, err := g.run(ctx, "config", "--local", "-z", "--get-regexp", `^remote\..*\.url$`)
	if exitedWith(err, 1) {
		return nil, nil, nil
	}
	for _, setting := range splitNUL(out) {
		key, url, _ := strings.Cut(setting, "\n")
		if path, isFolder := folderOf(url); isFolder {
			path = From(dir, path)
			gitDir, _ := GitDirOf(path)
			places := []string{gitDir, path, path + ".git"}
			i := slices.IndexFunc(places, func(place string) bool {
				_, err := os.Lstat(filepath.Join(place, "HEAD"))
				return err == nil
			})
			if i < 0 || isItself(path, dir) {
				continue
			}
			folders = append(folders, places[i])
		}
		options = append(options, "--remotes="+strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url"))
	}
	return options, folders, err
}

func isItself(remote, dir string) bool {
	first, errA := os.Stat(remote)
	second, errB := os.Stat(dir)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func folderOf(url string) (string, bool) {
	path, isURL := strings.CutPrefix(url, "file://")
	if isURL && filepath.IsAbs(strings.TrimPrefix(path, "/")) { // file:///C:/src
		path = strings.TrimPrefix(path, "/")
	}
	return filepath.FromSlash(path), filepath.IsAbs(path) || !strings.Contains(path, ":")
}

// fetched is what the last fetch from another repository brought.
func fetched(gitDir string) (commits []SHA) {
	text, _ := os.ReadFile(filepath.Join(gitDir, "FETCH_HEAD"))
	for line := range strings.Lines(string(text)) {
		name, _, _ := strings.Cut(line, "\t")
		if sha, ok := ParseSHA(name); ok && !strings.HasSuffix(line, " .\n") && !strings.HasSuffix(line, "\t.\n") {
			commits = append(commits, sha)
		}
	}
	return commits
}

func looseTags(gitDir string) (refs []string) {
	_ = filepath.WalkDir(filepath.Join(gitDir, "refs", "tags"), func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			refs = append(refs, filepath.ToSlash(path[len(gitDir)+1:]))
		}
		return nil
	})
	return refs
}

// revList lists the commits that tips and the options reach, and others do not.
// A name that the repository does not know counts for nothing.
func (g Git) revList(ctx context.Context, tips, others []SHA, options ...string) ([]SHA, error) {
	input := names(tips)
	for _, sha := range others {
		input = append(input, "^"+string(sha))
	}
	out, err := g.withInput(strings.Join(input, "\n")).run(ctx, slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, options, []string{"--"})...)
	var commits []SHA
	for name := range strings.FieldsSeq(out) {
		commits = append(commits, SHA(name))
	}
	return commits, err
}

func names(objects []SHA) []string {
	all := make([]string, len(objects))
	for i, sha := range objects {
		all[i] = string(sha)
	}
	return all
}
