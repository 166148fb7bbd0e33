package gitops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Submodule is one that a checkout's index pins and its .gitmodules names.
type Submodule struct {
	Name, Path string
	Commit     SHA
	Registered bool // git submodule init has run for it, and no deinit since
	Optional   bool // update = none: git submodule update passes it over
}

// StoredIn is where a checkout's Git folder keeps the submodule's repository.
func (s Submodule) StoredIn(gitDir string) string { return filepath.Join(gitDir, "modules", s.Name) }

// Submodules lists those of the checkout whose root this is. With no .gitmodules there, it runs no git.
func (g Git) Submodules(ctx context.Context) ([]Submodule, error) {
	file := filepath.Join(g.dir, ".gitmodules")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	declared, err := g.submoduleSettings(ctx, "--file", file)
	if err != nil {
		return nil, err
	}
	own, err := g.submoduleSettings(ctx)
	if err != nil {
		return nil, err
	}
	index, err := g.Index(ctx)
	entries := ByPath(index)
	var all []Submodule
	for key, path := range declared {
		name, isPath := strings.CutSuffix(key, ".path")
		// The name comes from the repository, and must not lead out of the modules folder.
		if entry := entries[path]; isPath && entry.IsSubmodule() && !entry.skipped && filepath.IsLocal(name) && filepath.Clean(name) != "." {
			all = append(all, Submodule{
				Name: name, Path: path, Commit: entry.Object,
				Registered: own[name+".url"] != "" && own[name+".active"] != "false", Optional: declared[name+".update"] == "none",
			})
		}
	}
	slices.SortFunc(all, func(a, b Submodule) int { return strings.Compare(a.Path+"\x00"+a.Name, b.Path+"\x00"+b.Name) })
	return slices.CompactFunc(all, func(a, b Submodule) bool { return a.Path == b.Path }), err
}

// submoduleSettings is keyed by NAME.KEY.
func (g Git) submoduleSettings(ctx context.Context, from ...string) (map[string]string, error) {
	out, err := g.run(ctx, slices.Concat([]string{"config"}, from, []string{"-z", "--get-regexp", `^submodule\.`})...)
	if exitedWith(err, 1) {
		return nil, nil
	}
	settings := map[string]string{}
	for _, setting := range splitNUL(out) {
		key, value, _ := strings.Cut(setting, "\n")
		settings[strings.TrimPrefix(key, "submodule.")] = value
	}
	return settings, err
}

// offline allows no transport, so a partial clone fails where it would download.
func (g Git) offline() Git { return g.WithEnv("GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1") }

// Has reports whether the repository has the commit. In doubt it has not.
func (g Git) Has(ctx context.Context, commit SHA) bool {
	kinds, _ := g.offline().Kinds(ctx, []string{string(commit)})
	return kinds[commit] == "commit"
}

// Keeps reports whether the repository's branches, tags and remote-tracking refs have all of the commits. In doubt they have not.
func (g Git) Keeps(ctx context.Context, commits ...SHA) bool {
	return g.reaches(ctx, commits, "--branches", "--tags", "--remotes")
}

// IsPushed reports whether a remote-tracking ref has the commit. In doubt none has.
func (g Git) IsPushed(ctx context.Context, commit SHA) bool {
	return g.reaches(ctx, []SHA{commit}, "--remotes")
}

func (g Git) reaches(ctx context.Context, commits []SHA, refs ...string) bool {
	g = g.offline().asStored()
	if kinds, _ := g.Kinds(ctx, names(commits)); slices.ContainsFunc(commits, func(sha SHA) bool { return kinds[sha] == "" }) {
		return false
	}
	missing, err := g.revList(ctx, commits, nil, append([]string{"--not"}, refs...)...)
	return err == nil && len(missing) == 0
}

// Receive copies a commit, with its history and Git LFS's files, from the repository at gitDir. No ref changes.
func (g Git) Receive(ctx context.Context, gitDir string, commit SHA) error {
	if !g.Has(ctx, commit) {
		local := g.WithEnv("GIT_ALLOW_PROTOCOL=file").with("protocol.version=2", trusting(gitDir)) // the older one gives only the tips of refs
		if _, err := local.run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", gitDir, string(commit)); err != nil {
			return err
		}
	}
	return bring(ctx, largeFiles(gitDir), largeFiles(g.dir), func(string) bool { return true }, shareFile)
}

func largeFiles(gitDir string) string { return filepath.Join(commonOf(gitDir), "lfs", "objects") }

// hasLargeFilesOf reports whether the repository has each Git LFS file of the one at gitDir. A commit holds only their names.
func (g Git) hasLargeFilesOf(gitDir string) bool {
	from, to := largeFiles(gitDir), largeFiles(g.dir)
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil && path == from && errors.Is(err, fs.ErrNotExist) || err == nil && entry.IsDir() {
			return nil
		}
		ours, ourErr := os.Stat(path)
		if theirs, theirErr := os.Stat(to + path[len(from):]); ourErr != nil || theirErr != nil || ours.Size() != theirs.Size() {
			return fs.ErrNotExist
		}
		return err
	}) == nil
}

// Offer gives a replica a commit from the repository at gitDir, under a ref of its own, so that
// git submodule update asks no remote for it. Any other repository is left alone.
func (g Git) Offer(ctx context.Context, gitDir string, commit SHA) error {
	if _, err := g.Exact(ctx, startRef); err != nil {
		return nil //nolint:nilerr // it is not ours
	}
	err := g.Receive(ctx, gitDir, commit)
	if err == nil {
		_, err = g.run(ctx, "update-ref", "refs/multichat/merged/"+string(commit), string(commit))
	}
	return err
}

// Gitlinks is the commit that a commit or a tree pins for each of its submodules, by path.
func (g Git) Gitlinks(ctx context.Context, tree SHA) (map[string]SHA, error) {
	out, err := g.offline().run(ctx, "ls-tree", "-r", "-d", "-z", "--full-tree", string(tree))
	links := map[string]SHA{}
	for _, line := range splitNUL(out) {
		facts, path, _ := strings.Cut(line, "\t")
		if commit, ok := strings.CutPrefix(facts, "160000 commit "); ok {
			links[path] = SHA(commit)
		}
	}
	return links, err
}

// SubmoduleFiles is where a submodule's repository says that its files are; empty if it does not say.
func SubmoduleFiles(ctx context.Context, gitDir string) string {
	place, _ := Bare(gitDir).placement(ctx, filepath.Join(gitDir, "config"))
	if place.workTree == "" {
		return ""
	}
	return From(gitDir, filepath.FromSlash(place.workTree))
}

// OwnWork names what the submodule's repository at gitDir has that neither its remotes nor
// the user's copies of it have: "a stash", "a commit (ID)" or "a branch (NAME)". It is empty if there is none.
func OwnWork(ctx context.Context, gitDir string, copies func() []string) (string, error) {
	git := Bare(gitDir).offline()
	refs, err := git.run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(upstream)", "refs/stash", "refs/heads")
	if err != nil {
		return "", err
	}
	if strings.Contains("\n"+refs, "\nrefs/stash ") {
		return "a stash", nil
	}
	commits, err := git.unpushedSince(ctx, gitDir, nil)
	if err != nil {
		return "", err
	}
	if len(commits) > 0 {
		others := copies()
		if !slices.ContainsFunc(others, func(other string) bool { return git.isCoveredBy(ctx, gitDir, Bare(other), commits) }) {
			i := slices.IndexFunc(commits, func(commit SHA) bool { return len(others) == 0 || !Bare(others[0]).Keeps(ctx, commit) })
			return "a commit (" + commits[max(i, 0)].Short() + ")", nil
		}
	}
	start, _ := git.Exact(ctx, startRef) // only a replica has one
	for line := range strings.Lines(refs) {
		// One that was made for commits has served, now that the user's copy has them.
		if ref := strings.Fields(line); len(ref) == 2 && (SHA(ref[1]) == start || !slices.Contains(commits, SHA(ref[1]))) {
			return "a branch (" + strings.TrimPrefix(ref[0], "refs/heads/") + ")", nil
		}
	}
	return "", nil
}

// unpushedSince lists the commits that neither a remote nor any of known has. One that was amended or rebased lives on in its successor.
func (g Git) unpushedSince(ctx context.Context, gitDir string, known []SHA) ([]SHA, error) {
	if _, err := g.Commit(ctx, "HEAD"); err != nil { // rev-list would take it for empty
		return nil, err
	}
	commits, err := g.revList(ctx, nil, known, "HEAD", "--branches", "--not", "--remotes")
	if err != nil {
		return nil, err
	}
	left, err := g.revList(ctx, nil, slices.Concat(known, readReflog(gitDir).rewritten), append(looseTags(gitDir), "--reflog", "--not", "--remotes")...)
	return append(commits, left...), err
}

// isCoveredBy asks less for the commit that the submodule was filled at. That is no work of
// the session's, and the user's copy often has it on a detached HEAD or on no ref at all.
func (g Git) isCoveredBy(ctx context.Context, gitDir string, other Git, commits []SHA) bool {
	if start, err := g.Exact(ctx, startRef); err == nil && other.Has(ctx, start) {
		if commits, err = g.unpushedSince(ctx, gitDir, []SHA{start}); err != nil {
			return false
		}
	}
	return len(commits) == 0 || other.Keeps(ctx, commits...) && other.hasLargeFilesOf(gitDir)
}
