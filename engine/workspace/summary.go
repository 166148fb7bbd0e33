package workspace

import (
	"fmt"
	"strings"

	"multichat/engine/plain"
	"multichat/gitops"
)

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

// WithAhead is the summary of a session of whose commits only that many are not taken in.
func (s Summary) WithAhead(ahead int) Summary {
	if s.Error != "" {
		return s
	}
	s.Ahead = ahead
	return s.withText()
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
