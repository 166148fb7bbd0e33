package sessions

import (
	"slices"
	"strings"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// facts are those that change, the most pressing first.
func (r row) facts() []kit.Fact {
	var facts []kit.Fact
	list := func(label string, p kit.Style, values ...string) {
		for _, value := range values {
			facts = append(facts, kit.Fact{Label: label, Value: p.Of(value)})
			label = ""
		}
	}
	list("Warning", kit.Warn, ops.OtherWarnings(r.View)...)
	if e := r.end; e != nil {
		facts = append(facts, kit.Fact{Label: "Ended", Value: kit.Moment(e.Ended)}, kit.Fact{Label: "How", Value: outcome(*e)},
			kit.Fact{Label: "Worktree", Value: worktreeFate(*e)}, kit.Fact{Label: "Resume", Value: kit.Accent.Of(e.Resume)})
	} else {
		facts = append(facts,
			kit.Fact{Label: "Activity", Value: kit.Join(stateCell(r), kit.Muted.Of(" for "), kit.Age(r.CalledAt()))},
			kit.Fact{Label: "Detail", Value: detailCell(r)})
	}
	for _, s := range r.standings {
		facts = append(facts, kit.Fact{Label: string(s.Topic), Value: review.Sentence(s)})
	}
	if r.hasQueue() {
		list("Queued", kit.Accent, gists(r.Agent.Queued)...)
	}
	if r.Waiting != "" {
		list("To run", kit.Text, r.Command)
	}
	if r.Git.Text != "" {
		list("Git", kit.Text, r.Git.Explain(strings.TrimPrefix(string(r.CanonicalRef), "refs/heads/"))...)
	}
	list("Jobs", kit.Text, r.Jobs...)
	list("Holds", kit.Text, plain.Join(r.Resources))
	if r.Lease != session.LeaseNone {
		facts = append(facts, kit.Fact{Label: "Lease", Value: pane.LeaseState(r.Lease)})
	}
	return facts
}

func gists(prompts []string) (lines []string) {
	for _, prompt := range prompts {
		lines = append(lines, kit.Gist(prompt))
	}
	return lines
}

// placeFacts are what hardly changes.
func (r row) placeFacts() []kit.Fact {
	f := r.Facts
	workspace := kit.Text.Of(f.Workspace)
	if !f.Worktree {
		workspace = kit.Join(workspace, kit.Muted.Of(" (in place)"))
	}
	return slices.Concat([]kit.Fact{
		{Label: "Account", Value: kit.Text.Of(f.Account)},
		{Label: "Race", Value: kit.Text.Of(r.RaceName)},
		{Label: "Branch", Value: kit.Text.Of(string(f.Branch))},
	}, r.portFacts(), []kit.Fact{
		{Label: "Base", Value: kit.Text.Of(kit.Dotted(f.BaseRef, string(f.BaseSHA[:min(len(f.BaseSHA), 12)])))},
		{Label: "Merges to", Value: kit.Text.Of(string(f.CanonicalRef))},
		{Label: "Program", Value: kit.Text.Of(f.Program)},
		{Label: "Session", Value: kit.Text.Of(string(f.ID))},
		{Label: "Workspace", Value: workspace},
		{Label: "Project", Value: kit.Text.Of(f.Project)},
		{Label: "Started", Value: kit.Moment(f.Started)},
	})
}
