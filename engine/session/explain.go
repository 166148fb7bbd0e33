package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// explain says what a workspace lacks, and how to mend that. What a project lacks is said
// to its first session alone, and what the starter's variables have lost to each.
// So is how to replace leftOut, an included Python environment that could not come along.
func (s *Store) explain(ctx context.Context, record Record, isFresh bool, missing environ.Missing, leftOut string) (notes []string) {
	w, project := record.Workspace, s.Project(record)
	if !w.Worktree || record.Kind == KindExec {
		return nil
	}
	if project.Setup != "" {
		missing = environ.Missing{} // it has yet to run, and asks StillMissing then
	}
	notes = stillMissing(missing)
	if !isFresh && missing.Python == "" {
		return notes
	}
	lacks := slices.DeleteFunc(w.Lacks(ctx, cmp.Or(missing.OwnPython, leftOut)), func(lack workspace.Lack) bool {
		return project.Setup != "" && (lack.Setup != "" || strings.Contains(project.Setup, lack.Include))
	})
	if len(lacks) == 0 || !s.isNews(w, lacks) && missing.Python+leftOut == "" {
		return notes
	}
	return append(notes, s.advice(record, lacks)...)
}

// StillMissing says what the starter's variables led to that the project's setup has not made.
func (o *Owner) StillMissing() []string { return stillMissing(o.missing) }

func stillMissing(missing environ.Missing) (notes []string) {
	python, names := missing.Still()
	if python != "" {
		notes = append(notes, fmt.Sprintf("Your virtual environment %s is not active here, since tests would import the code in your checkout. One at %s would be used.",
			python, missing.OwnPython))
	}
	if len(names) > 0 {
		notes = append(notes, inWords(names)+" led into your checkout, and now into the workspace, which has no such file. Copy it with .worktreeinclude, or make it in the project's setup.")
	}
	return notes
}

// isNews reports whether any of the lacks has not been said of this project, and enters them as said.
func (s *Store) isNews(w workspace.Workspace, lacks []workspace.Lack) (news bool) {
	for _, lack := range lacks {
		said := s.Home.Path("explained", fmt.Sprintf("%.8x", sha256.Sum256([]byte(w.Origin+"\x00"+lack.What))))
		if !state.Exists(said) {
			news = true
			_ = mark(said) // at worst it is said again
		}
	}
	return news
}

func (s *Store) advice(record Record, lacks []workspace.Lack) []string {
	var what, files, flags []string
	for _, lack := range lacks {
		if lack.Include == "" {
			what = append(what, lack.What)
		} else {
			files, flags = append(files, lack.What), append(flags, "--include", lack.Include)
		}
	}
	if len(files) > 0 {
		what = append(what, "the ignored "+inWords(files)+", which no .worktreeinclude names")
	}
	first := "This workspace lacks " + inWords(what) + "."
	if setup := workspace.Setup(lacks); setup != "" {
		first += " To install here, run: " + setup
		flags = append([]string{"--setup", setup}, flags...)
	}
	return []string{first, "To mend that for every new session: " + s.setCommand(record, flags...)}
}

// SetCommand is the command that changes the settings of a session's project, spelled for the user's shell.
func (o *Owner) SetCommand(flags ...string) string { return o.store.setCommand(o.Record(), flags...) }

func (s *Store) setCommand(record Record, flags ...string) string {
	dir := record.Workspace.Origin
	if project := s.Project(record); project.Path != "" {
		dir = project.Folder()
	}
	return plain.Typed(append([]string{"multichat", "project", "set", dir}, flags...)...)
}

// Locate is a folder as a session that works in place would have it. That leads past a session's worktree.
func (s *Store) Locate(ctx context.Context, dir string) (workspace.Workspace, error) {
	plan, err := workspace.NewPlan(ctx, workspace.Request{Project: dir, InPlace: true}, s.parent)
	return plan.Workspace, err
}

func inWords(list []string) string {
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " and " + list[last]
	}
	return list[0]
}
