package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Remote is a remote's name. Git's settings may give a URL in its place.
type Remote string

// Tracking is where Git usually notes a branch of the remote.
func (r Remote) Tracking(branch Branch) Ref {
	return Ref(remotePrefix + string(r) + "/" + string(branch))
}

// Remotes is what a repository's settings say of its remotes, and of the branches that go with them.
type Remotes struct {
	Names    []Remote
	settings map[string]string
}

// Remotes reads them.
func (g Git) Remotes(ctx context.Context) (Remotes, error) {
	out, err := g.run(ctx, "config", "--list", "-z")
	r := Remotes{settings: map[string]string{}}
	for _, setting := range splitNUL(out) {
		key, value, _ := strings.Cut(setting, "\n")
		r.settings[key] = value
		if rest, ok := strings.CutPrefix(key, "remote."); ok {
			name, hasURL := strings.CutSuffix(strings.Replace(rest, ".pushurl", ".url", 1), ".url")
			if hasURL && !slices.Contains(r.Names, Remote(name)) {
				r.Names = append(r.Names, Remote(name))
			}
		}
	}
	return r, err
}

// Upstream is the remote and the branch there that a ref follows, or stands for. Both are empty if there is none.
func (r Remotes) Upstream(ref Ref) (remote Remote, there Branch) {
	if branch, local := ref.Branch(); local {
		remote = Remote(r.settings["branch."+string(branch)+".remote"])
		if remote == "" || remote == "." { // a dot is this repository
			return "", ""
		}
		there, _ = Ref(r.settings["branch."+string(branch)+".merge"]).Branch()
		return remote, there
	}
	for _, name := range r.Names { // a remote's name may hold a slash
		if rest, ok := strings.CutPrefix(string(ref), string(name.Tracking(""))); ok && len(name) > len(remote) {
			remote, there = name, Branch(rest)
		}
	}
	return remote, there
}

// ForPush is the remote that git push would take for a branch; empty if it would find none.
func (r Remotes) ForPush(branch Branch) Remote {
	upstream, _ := r.Upstream(branch.Ref())
	for _, name := range []string{r.settings["branch."+string(branch)+".pushremote"], r.settings["remote.pushdefault"], string(upstream)} {
		if name != "" && name != "." {
			return Remote(name)
		}
	}
	if slices.Contains(r.Names, "origin") {
		return "origin"
	}
	if len(r.Names) == 1 {
		return r.Names[0]
	}
	return ""
}

// Setting is one of a remote's, by its key in lower case.
func (r Remotes) Setting(remote Remote, key string) string {
	return r.settings["remote."+string(remote)+"."+key]
}

// GuardsSubmodules reports whether the user wants no push that pins a submodule's unpushed commit.
func (r Remotes) GuardsSubmodules() bool {
	return slices.Contains([]string{"check", "on-demand", "only"}, r.settings["push.recursesubmodules"])
}

// FindingFrom is git with a remote's URL, if that is a relative path, read as in another checkout.
func (g Git) FindingFrom(checkout, url string) Git {
	path := filepath.Join(checkout, url)
	if _, err := os.Stat(path); err != nil || checkout == "" || filepath.IsAbs(url) {
		return g
	}
	return g.with("url." + filepath.ToSlash(path) + ".insteadOf=" + url)
}

// URL is where a remote is fetched from, or pushed to.
func (g Git) URL(ctx context.Context, remote Remote, forPush bool) string {
	args := []string{"remote", "get-url", "--", string(remote)}
	if forPush {
		args = slices.Insert(args, 2, "--push")
	}
	url, err := g.run(ctx, args...)
	if err != nil { // it is a URL itself, or the push will say what is wrong
		return string(remote)
	}
	return url
}
