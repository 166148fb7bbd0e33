package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"multichat/engine/plain"
	"multichat/gitops"
)

// maxFiles bounds the list of changed files that a summary carries.
const maxFiles = 2000

// Summary is a workspace's Git state, for a glance. It proves nothing: cleanup
// gathers its own facts.
type Summary struct {
	Text      string        `json:"summary"` // "Clean", or such as "28 new, 4 changed, ahead 2"
	New       int           `json:"new"`
	Changed   int           `json:"changed"`
	Conflicts int           `json:"conflicts"`
	Ahead     int           `json:"ahead"`  // its own commits, which the canonical ref lacks
	Behind    int           `json:"behind"` // the canonical ref's commits, which it lacks
	Branch    gitops.Branch `json:"branch"` // as checked out now
	Head      gitops.SHA    `json:"head"`
	Tree      gitops.SHA    `json:"tree,omitempty"` // of its files as they are; the repository may lack it
	Error     string        `json:"error,omitempty"`
}

// FirstSummary is what is known before Git has been asked.
func (w Workspace) FirstSummary(isFresh bool) Summary {
	switch {
	case w.Repository == "":
		return Summary{Text: "No Git"}
	case w.Worktree && isFresh:
		return Summary{Text: "Clean", Branch: w.Branch, Head: w.Base.SHA}
	}
	return Summary{Text: "Checking"}
}

// Clean reports whether it is known that nothing is uncommitted.
func (s Summary) Clean() bool {
	return s.Head != "" && s.Error == "" && s.New+s.Changed+s.Conflicts == 0
}

// Explain puts the summary in plain words, a sentence each. canonical names the
// canonical ref.
func (s Summary) Explain(canonical string) []string {
	if s.Error != "" {
		return []string{"Git cannot read this workspace: " + s.Error}
	}
	if canonical == "" {
		canonical = "the base"
	}
	var lines []string
	add := func(n int, format, noun string) {
		if n > 0 {
			lines = append(lines, strings.ReplaceAll(format, "#", plain.Count(n, noun)))
		}
	}
	add(s.Conflicts, "# with conflicts to resolve.", "file")
	add(s.New, "# not yet committed.", "new file")
	add(s.Changed, "# not yet committed.", "changed file")
	if s.Clean() {
		lines = append(lines, "Nothing is uncommitted.")
	}
	if s.Ahead > 0 {
		lines = append(lines, fmt.Sprintf("%s not yet in %s.", plain.Count(s.Ahead, "commit"), canonical))
	}
	if s.Behind > 0 {
		lines = append(lines, fmt.Sprintf("%s has %s that this workspace lacks.", canonical, plain.Count(s.Behind, "commit")))
	}
	if s.Head != "" && s.Branch == "" {
		lines = append(lines, "No branch is checked out: HEAD is detached.")
	}
	if lines == nil {
		return []string{s.Text + "."}
	}
	return lines
}

func (s Summary) withText() Summary {
	var parts []string
	add := func(n int, format string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf(format, n))
		}
	}
	add(s.Conflicts, "%d in conflict")
	add(s.New, "%d new")
	add(s.Changed, "%d changed")
	add(s.Ahead, "ahead %d")
	add(s.Behind, "behind %d")
	if s.Text = strings.Join(parts, ", "); s.Text == "" {
		s.Text = "Clean"
	}
	return s
}

// Inspector summarises one workspace again and again, and walks the history
// only when a ref has moved.
type Inspector struct {
	workspace Workspace
	git       gitops.Git

	head, canonical gitops.SHA
	ahead, behind   int
	committed       []string
	settings        time.Time // of the repository's config, as last followed
}

// Inspector has looked at nothing yet.
func (w Workspace) Inspector() *Inspector {
	return &Inspector{workspace: w, git: w.git()}
}

// Inspect returns the summary, and the files that differ from the base, sorted.
func (i *Inspector) Inspect(ctx context.Context) (Summary, []string) {
	i.followSettings(ctx)
	return i.look(ctx)
}

// Summarise takes one look at a workspace that no session is in, and writes nothing.
func (w Workspace) Summarise(ctx context.Context) Summary {
	if w.Repository == "" {
		return w.FirstSummary(false)
	}
	summary, _ := w.Inspector().look(ctx)
	return summary
}

func (i *Inspector) look(ctx context.Context) (Summary, []string) {
	status, err := i.git.WithEnv(i.workspace.GitEnv()...).Status(ctx)
	if err == nil {
		err = i.countCommits(ctx, status.Head)
	}
	if err != nil {
		return Summary{Text: "Unknown", Error: err.Error()}, nil
	}
	summary := Summary{
		New: len(status.New), Changed: len(status.Changed), Conflicts: len(status.Conflicts),
		Ahead: i.ahead, Behind: i.behind, Branch: status.Branch, Head: status.Head,
	}
	if !i.workspace.Worktree { // the user's own branch is measured as git status does
		summary.Ahead, summary.Behind = status.Ahead, status.Behind
	}
	files := slices.Concat(status.New, status.Changed, status.Conflicts, i.committed)
	slices.Sort(files)
	files = slices.Compact(files)
	return summary.withText(), slices.Clone(files[:min(len(files), maxFiles)])
}

// Moved reports, cheaply, whether the canonical ref or the repository's settings have changed since Inspect.
func (i *Inspector) Moved(ctx context.Context) bool {
	return i.canonicalTip(ctx) != i.canonical || !i.workspace.settingsTime().Equal(i.settings)
}

// followSettings keeps up with what the user sets while the session is live.
// After a failure, what was written last still holds.
func (i *Inspector) followSettings(ctx context.Context) {
	w := i.workspace
	if !w.Worktree {
		return
	}
	if now := w.settingsTime(); !now.Equal(i.settings) {
		if _, err := gitops.Anchor(ctx, w.Repository, w.AdminDir, w.Path); err == nil {
			i.settings = now
		}
	}
	_ = w.FollowKeys(ctx, w.AdminDir, w.Path) // each time, since git-crypt changes the settings and the key one after the other
	_ = i.git.RenewWithheld(ctx, w.AdminDir)
}

func (i *Inspector) canonicalTip(ctx context.Context) gitops.SHA {
	w := i.workspace
	if w.CanonicalRef == "" || !w.Worktree {
		return ""
	}
	tip, _ := i.git.Tip(ctx, w.Repository, w.CanonicalRef, w.Base.SHA) // it may not exist, or no longer
	return tip
}

func (i *Inspector) countCommits(ctx context.Context, head gitops.SHA) error {
	canonical := i.canonicalTip(ctx)
	if !i.workspace.Worktree || head == "" || head == i.head && canonical == i.canonical {
		return nil
	}
	known := []gitops.SHA{i.workspace.Base.SHA}
	behind := 0
	var err error
	if canonical != "" {
		known = append(known, canonical)
		if behind, err = i.git.CountCommits(ctx, canonical, head); err != nil {
			return err
		}
	}
	ahead, err := i.git.CountCommits(ctx, head, known...)
	var committed []string
	if err == nil && ahead > 0 {
		committed, err = i.git.CommittedFiles(ctx, head, known...)
	}
	if err == nil {
		i.head, i.canonical, i.ahead, i.behind, i.committed = head, canonical, ahead, behind, committed
	}
	return err
}
