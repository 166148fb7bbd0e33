package sessions

import (
	"cmp"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// slotColumns put the task and the state first. In a narrow window the last ones give way to the task.
func slotColumns() []kit.Column[row] {
	return []kit.Column[row]{
		{Title: "Chat", Cell: chatCell},
		{Title: "Task", Least: 9, Wish: 28, Share: 14, Cell: taskCell},
		{Title: "Activity", Least: 9, Cell: stateCell},
		{Title: "Detail", Least: 12, Wish: 17, Share: 9, Most: 72, Cell: detailCell, Brief: briefDetailCell},
		{Title: "Time", Right: true, GivesWay: 2, Cell: func(r row) kit.Line { return kit.Age(r.CalledAt()) }},
		{Title: "Git", Least: 5, Wish: 8, Share: 4, Cell: gitCell, Brief: briefGitCell},
		{Title: "Review", Optional: true, Cell: reviewCell},
		{Title: "Project", Share: 3, GivesWay: 3, Cell: func(r row) kit.Line { return kit.Text.Of(r.ProjectName) }},
		{Title: "Port", Wish: 10, Share: 4, GivesWay: 4, Cell: portCell, Brief: briefPortCell},
		{Title: "Warning", Share: 3, GivesWay: 1, Cell: warningCell, Brief: briefWarningCell},
	}
}

// chatCell is empty for an interrupted session, whose slot may be another's by now.
func chatCell(r row) kit.Line {
	if r.end != nil {
		return kit.Muted.Of("-")
	}
	return pane.SessionName(r.Facts)
}

func taskCell(r row) kit.Line {
	if r.Task == "" {
		return kit.Muted.Of(r.ProjectName)
	}
	return kit.Text.Of(r.Task)
}

func stateCell(r row) kit.Line {
	switch {
	case r.interrupted():
		return kit.Warn.Bolder().Of("INTERRUPTED")
	case r.NeedsUser || r.is(agent.NeedsYou):
		return kit.Warn.Filled().Bolder().Of("NEEDS YOU")
	case r.Agent != nil:
		return agentState(*r.Agent)
	case r.State == session.Working:
		return kit.Accent.Of(string(r.State))
	case r.State == session.Free:
		return kit.Good.Of(string(r.State))
	case r.State == session.Leased:
		return kit.Warn.Of(string(r.State))
	}
	return kit.Muted.Of(string(r.State))
}

func agentState(a agent.Status) kit.Line {
	p := kit.Muted
	switch {
	case a.State.Busy():
		p = kit.Accent
	case a.State == agent.Done:
		p = kit.Good.Bolder()
	case a.ExitCode != nil && *a.ExitCode != 0:
		p = kit.Bad.Bolder()
	case a.Unseen:
		p = kit.Strong
	}
	if a.ExitCode != nil {
		return p.F("%s %d", a.State, *a.ExitCode)
	}
	return p.Of(string(a.State))
}

func detailCell(r row) kit.Line {
	switch {
	case r.end != nil:
		return kit.Muted.Of(kit.Dotted(cmp.Or(r.Who(), r.Program), r.end.Outcome))
	case r.Agent != nil:
		return kit.Join(kit.Muted.Of(r.Agent.Name+" "), agentDetail(r))
	}
	return workDetail(r.View)
}

// agentDetail is empty if its state says all.
func agentDetail(r row) kit.Line {
	var queued kit.Line
	if n := len(r.Agent.Queued); n > 0 {
		queued = kit.Accent.F("%d queued ", n)
	}
	switch {
	case r.is(agent.NeedsYou):
		return kit.Join(kit.Warn.Of(r.Agent.Gist()+" "), queued)
	case r.Waiting != "" || r.ofRoom() && r.Command != "" || r.Command == "" && len(r.Jobs) > 0 || r.is(agent.Starting) && r.Command != r.Program && r.Command != "":
		return kit.Join(queued, workDetail(r.View))
	}
	return queued
}

func workDetail(v session.View) kit.Line {
	class := kit.Accent
	switch {
	case v.Waiting != "":
		class = kit.Warn.Bolder()
	case v.Activity == classify.Ready:
		class = kit.Muted
	}
	detail := kit.Text.Of(v.Detail())
	if rest, ok := strings.CutPrefix(v.Detail(), string(v.Activity)); ok {
		detail = kit.Join(class.Of(string(v.Activity)), kit.Text.Of(rest))
	}
	if v.Kind == session.KindTerminal && v.Detail() == string(classify.Ready) {
		detail = kit.Join(detail, kit.Muted.Of(" "+v.Program))
	}
	return detail
}

// briefDetailCell puts a wait's holder first, which is what its reader wants, and a question before the agent's name.
func briefDetailCell(r row, width int) kit.Line {
	if wanted, holder, ok := strings.Cut(r.Waiting, ", held by "); ok {
		holder, _, _ = strings.Cut(holder, " (")
		r.Waiting = holder + " has " + wanted
	}
	if r.Agent != nil && width < 36 && agentDetail(r) != nil {
		return agentDetail(r)
	}
	return detailCell(r)
}

func gitStyle(r row) kit.Style {
	switch g := r.Git; {
	case g.Conflicts > 0 || g.Error != "":
		return kit.Bad
	case g.New+g.Changed+g.Ahead > 0:
		return kit.Text
	}
	return kit.Muted
}

func gitCell(r row) kit.Line { return gitStyle(r).Of(r.Git.Text) }

// briefGitCell has the signs that shell prompts use.
func briefGitCell(r row, _ int) kit.Line {
	var l kit.Line
	for _, part := range []struct {
		sign  string
		count int
	}{{"!", r.Git.Conflicts}, {"+", r.Git.New}, {"~", r.Git.Changed}, {"↑", r.Git.Ahead}, {"↓", r.Git.Behind}} {
		if part.count > 0 {
			l = kit.Join(l, kit.Gap(min(len(l), 1)), gitStyle(r).F("%s%d", part.sign, part.count))
		}
	}
	if l == nil {
		return gitCell(r)
	}
	return l
}

func reviewCell(r row) (l kit.Line) {
	for _, s := range r.standings.Brief() {
		l = kit.Join(l, kit.Gap(min(len(l), 1)), review.Word(s))
	}
	return l
}

func warningCell(r row) kit.Line {
	if len(r.Warnings) == 0 {
		return nil
	}
	return kit.Warn.Of("! " + strings.Join(r.Warnings, "; "))
}

// briefWarningCell is one word, where the start of a sentence would say less.
func briefWarningCell(r row, width int) kit.Line {
	word := "trouble"
	switch all := strings.Join(ops.OtherWarnings(r.View), " "); {
	case width >= 24:
		return warningCell(r)
	case all == "": // the Review column has it
		return nil
	case r.Lease != session.LeaseNone && r.Lease != session.LeaseActive:
		word = strings.ToLower(string(r.Lease))
	case strings.Contains(all, "setup failed"):
		word = "setup"
	case strings.Contains(all, "listens on port"):
		word = "port"
	case strings.Contains(all, "works in place"):
		word = "shared"
	case strings.Contains(all, "shared stash"):
		word = "stash"
	case strings.Contains(all, "also changed"):
		word = "overlap"
	}
	if len(word)+2 > width {
		return kit.Warn.Of(word)
	}
	return kit.Warn.Of("! " + word)
}
