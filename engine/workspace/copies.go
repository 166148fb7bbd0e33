package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/plain"
	"multichat/gitops"
)

// copyIn copies the included files of the user's checkout, and says what became of them.
func (p *Plan) copyIn(ctx context.Context, files []string, m *meter, mark string) (notes []string) {
	files, environments := withoutEnvironments(p.location.Top, files)
	var clones []string // Git names one by its folder
	files = slices.DeleteFunc(files, func(name string) bool {
		if strings.HasSuffix(name, "/") {
			clones = append(clones, name)
		}
		return strings.HasSuffix(name, "/")
	})
	result, err := p.transfer(mark).run(ctx, files, m)
	if err != nil {
		return []string{fmt.Sprintf("Nothing was copied for %s: %v", includeFile, err)}
	}
	for _, link := range result.outside {
		if isEnvironment(filepath.Join(p.location.Top, link)) {
			environments = append(environments, link)
		}
	}
	result.outside = slices.DeleteFunc(result.outside, func(link string) bool { return slices.Contains(environments, link) })
	if len(result.copied) > 0 {
		notes = append(notes, fmt.Sprintf("Copied %s named by %s.", plain.Count(len(result.copied), "ignored file"), includeFile))
	}
	if len(environments) > 0 {
		notes = append(notes, p.leaveOut(environments))
	}
	if len(clones) > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s named by %s: a Git repository is not copied. Have the project's setup fetch that, or clone yours, as in: %s",
			firstFew(clones), includeFile, plain.Typed("git", "clone", filepath.ToSlash(filepath.Join(p.location.Top, clones[0])), filepath.ToSlash(filepath.Join(p.Path, clones[0])))))
	}
	if len(result.exposed) > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s named by %s (%s): the base has no rule to ignore that, so it could be committed. "+
			"Commit the ignore rule or add it to %s, then start a new session.",
			plain.Count(len(result.exposed), "file"), includeFile, firstFew(result.exposed), filepath.Join(p.Repository, "info", "exclude")))
	}
	if len(result.outside) > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s to a folder outside the repository (%s), since the session could change files there. Link or install that in the session.",
			plain.Count(len(result.outside), "link"), firstFew(result.outside)))
	}
	if len(result.dangling) > 0 {
		notes = append(notes, fmt.Sprintf("The workspace lacks the target of %s (%s). Build that in the session, or name it in %s.",
			plain.Count(len(result.dangling), "copied link"), firstFew(result.dangling), includeFile))
	}
	if len(result.failures) > 0 {
		notes = append(notes, fmt.Sprintf("Could not copy %s named by %s, first %v", plain.Count(len(result.failures), "file"), includeFile, result.failures[0]))
	}
	return notes
}

// keepIgnored takes back the copies that Git does not ignore. It asks once they
// are there, and again after each removal, because a copy may be a .gitignore.
func (t transfer) keepIgnored(ctx context.Context, root *os.Root, copies []string) (kept, exposed []string, err error) {
	for len(copies) > 0 {
		ignored, err := t.git.IgnoredPresent(ctx)
		if err != nil {
			return nil, nil, err
		}
		slices.Sort(ignored)
		var seen []string
		kept = nil
		for _, file := range copies {
			if gitops.Withheld(ignored).Has(file) { // as a name, or by a folder
				kept = append(kept, file)
			} else {
				seen = append(seen, file)
			}
		}
		if len(seen) == 0 {
			break
		}
		takeBack(root, seen)
		copies, exposed = kept, append(exposed, seen...)
	}
	return kept, exposed, nil
}

// takeBack removes copies, with the folders that this leaves empty.
func takeBack(root *os.Root, copies []string) {
	for _, name := range copies {
		for root.Remove(filepath.FromSlash(name)) == nil {
			name = path.Dir(name)
			if info, err := root.Lstat(filepath.FromSlash(name)); err != nil || name == "." || !info.IsDir() {
				break
			}
		}
	}
}

func firstFew(names []string) string {
	const few = 5
	if len(names) > few {
		names = append(names[:few:few], "…")
	}
	return strings.Join(names, ", ")
}
