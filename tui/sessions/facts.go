package sessions

import (
	"strings"

	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// liveFacts are what changes while a session runs, the most pressing first.
func liveFacts(v session.View) []kit.Fact {
	var facts []kit.Fact
	list := func(label string, p kit.Style, values ...string) {
		for _, value := range values {
			facts = append(facts, kit.Fact{Label: label, Value: p.Of(value)})
			label = ""
		}
	}
	list("Warning", kit.Warn, v.Warnings...)
	facts = append(facts,
		kit.Fact{Label: "Activity", Value: kit.Join(stateCell(v), kit.Muted.Of(" for "), kit.Age(v.Since))},
		kit.Fact{Label: "Detail", Value: detailCell(v)})
	if v.Waiting != "" {
		list("To run", kit.Text, v.Command)
	}
	list("Git", kit.Text, v.Git.Explain(strings.TrimPrefix(string(v.CanonicalRef), "refs/heads/"))...)
	list("Jobs", kit.Text, v.Jobs...)
	list("Holds", kit.Text, plain.Join(v.Resources))
	if v.Lease != session.LeaseNone {
		facts = append(facts, kit.Fact{Label: "Lease", Value: pane.LeaseState(v.Lease)})
	}
	return facts
}

// placeFacts are what stays the same.
func placeFacts(f session.Facts) []kit.Fact {
	workspace := kit.Text.Of(f.Workspace)
	if !f.Worktree {
		workspace = kit.Join(workspace, kit.Muted.Of(" (in place)"))
	}
	return []kit.Fact{
		{Label: "Account", Value: kit.Text.Of(f.Account)},
		{Label: "Branch", Value: kit.Text.Of(string(f.Branch))},
		{Label: "Port", Value: kit.Text.F("%d", f.Port)},
		{Label: "Base", Value: kit.Text.Of(kit.Dotted(f.BaseRef, string(f.BaseSHA[:min(len(f.BaseSHA), 12)])))},
		{Label: "Merges to", Value: kit.Text.Of(string(f.CanonicalRef))},
		{Label: "Program", Value: kit.Text.Of(f.Program)},
		{Label: "Session", Value: kit.Text.Of(string(f.ID))},
		{Label: "Workspace", Value: workspace},
		{Label: "Project", Value: kit.Text.Of(f.Project)},
		{Label: "Started", Value: kit.Moment(f.Started)},
	}
}
