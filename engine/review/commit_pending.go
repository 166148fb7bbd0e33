package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// ChangeKind is what a commit does to a file.
type ChangeKind string

// The kinds.
const (
	FileAdded    ChangeKind = "added"
	FileModified ChangeKind = "modified"
	FileDeleted  ChangeKind = "deleted"
)

// ChangedFile is one file of a commit.
type ChangedFile struct {
	Path   string     `json:"path"`
	Change ChangeKind `json:"change" jsonschema:"added, modified or deleted."`
}

// Pending is what a commit would take now.
type Pending struct {
	Session session.ID    `json:"session"`
	Branch  gitops.Branch `json:"branch"`
	Files   []ChangedFile `json:"files"`
	LeftOut []LeftOut     `json:"leftOut"`
	Tree    gitops.SHA    `json:"tree" jsonschema:"Stands for the files as they are now. A commit takes it as seen."`
	Message string        `json:"message" jsonschema:"The message that the commit gets unless it is given one."`
	Merging bool          `json:"merging" jsonschema:"Whether the commit concludes a merge, which it does even with no files."`
	// Unresolved keeps the commit from being made.
	Unresolved []string `json:"unresolved" jsonschema:"The files whose conflicts are not resolved."`
}

// IsEmpty reports whether there is nothing to commit.
func (p Pending) IsEmpty() bool { return len(p.Files) == 0 && !p.Merging && len(p.Unresolved) == 0 }

// A worktree is a session's, on its branch, with the session's own Git.
type worktree struct {
	work
	git      gitops.Git
	env      []string
	index    []gitops.IndexEntry
	withheld gitops.Withheld
	merging  gitops.Merging
}

func (r *Reviewer) openWorktree(ctx context.Context, id session.ID, verb string) (t worktree, err error) {
	if t.Record, t.head, err = r.worktrees.OnBranch(ctx, id, verb); fault.Is(err, "NO_WORKTREE") {
		return t, fault.From(err).Next("It works in the project itself, where its changes cannot be told from yours. Use Git there.")
	} else if err != nil {
		return t, err
	}
	w := t.Workspace
	if t.env, err = r.sessions.Env(t.Record); err != nil {
		return t, err
	}
	t.env = environ.OnOwnTerminal(t.env) // where signing asks for its passphrase
	t.git, t.merging = w.Git().InEnv(t.env), gitops.MergingIn(w.AdminDir)
	if t.withheld, err = w.Withheld(ctx, w.AdminDir); err != nil {
		return t, err
	}
	t.index, err = t.git.Index(ctx)
	return t, err
}

func (t worktree) snapshot(ctx context.Context) (gitops.Snapshot, error) {
	w := t.Workspace
	return t.git.Snapshot(ctx, gitops.Diff{Location: gitops.Location{CommonDir: w.Repository, AdminDir: w.AdminDir}, Withheld: t.withheld})
}

// Pending lists what Commit would commit. It writes nothing to the repository.
func (r *Reviewer) Pending(ctx context.Context, id session.ID) (Pending, error) {
	t, err := r.openWorktree(ctx, id, "commit")
	if err != nil {
		return Pending{}, err
	}
	now, err := t.snapshot(ctx)
	if err != nil {
		return Pending{}, err
	}
	defer now.Close()
	s, err := t.choose(ctx, now.Git, now.Tree)
	if err != nil {
		return Pending{}, err
	}
	p := Pending{Session: id, Branch: t.Workspace.Branch, Files: filesOf(s.changes), Tree: now.Tree, Merging: t.merging.Head != ""}
	p.Message = t.proposal(p.Files)
	if p.Unresolved, err = t.unresolved(ctx, now.Git, now.Tree, s.changes); err != nil {
		return p, err
	}
	p.LeftOut, err = t.leftOut(ctx, s, func(path string) bool { _, taken := s.changes[path]; return taken })
	p.LeftOut = slices.DeleteFunc(p.LeftOut, func(l LeftOut) bool { return l.Why == whyLater })
	return p, err
}

func filesOf(changes map[string]gitops.Change) []ChangedFile {
	files := []ChangedFile{}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		kind := FileModified
		switch (gitops.Version{}) {
		case changes[path].Old:
			kind = FileAdded
		case changes[path].New:
			kind = FileDeleted
		}
		files = append(files, ChangedFile{path, kind})
	}
	return files
}

// proposal is the message of a commit that was given none.
func (t worktree) proposal(files []ChangedFile) string {
	task := strings.Join(strings.Fields(t.Task), " ")
	switch subject := plain.Clip(task, 72); {
	case t.merging.Subject != "":
		return plain.Line(t.merging.Subject)
	case task != "" && subject != plain.Line(task):
		return subject + "\n\n" + plain.Text(strings.TrimSpace(t.Task))
	case task != "":
		return subject
	case len(files) == 1:
		return plain.Clip(map[ChangeKind]string{FileAdded: "Add ", FileModified: "Change ", FileDeleted: "Remove "}[files[0].Change]+files[0].Path, 72)
	}
	return "Change " + plain.Count(len(files), "file")
}
