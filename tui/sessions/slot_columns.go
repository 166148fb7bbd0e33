package sessions

import (
	"strings"

	"multichat/engine/classify"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func slotColumns() []kit.Column[session.View] {
	type view = session.View
	return []kit.Column[view]{
		{Title: "Chat", Cell: func(v view) kit.Line { return pane.SessionName(v.Facts) }},
		{Title: "Project", Share: 5, Cell: func(v view) kit.Line { return kit.Text.Of(v.ProjectName) }},
		{Title: "Activity", Cell: stateCell},
		{Title: "Detail", Least: 12, Share: 8, Most: 72, Cell: detailCell, Brief: briefDetailCell},
		{Title: "Time", Right: true, Cell: func(v view) kit.Line { return kit.Age(v.Since) }},
		{Title: "Git", Least: 9, Share: 7, Cell: gitCell, Brief: briefGitCell},
		{Title: "Port", Cell: func(v view) kit.Line { return kit.Muted.F("%d", v.Port) }},
		{Title: "Task", Least: 9, Share: 7, Cell: func(v view) kit.Line { return kit.Text.Of(v.Task) }},
		{Title: "Warning", Share: 4, Cell: warningCell, Brief: briefWarningCell},
	}
}

func stateCell(v session.View) kit.Line {
	p := kit.Muted
	switch v.State {
	case session.Working:
		p = kit.Accent.Bolder()
	case session.Free:
		p = kit.Good
	case session.Leased:
		p = kit.Warn
	case session.Idle:
	}
	return p.Of(string(v.State))
}

func detailCell(v session.View) kit.Line {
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
	if v.NeedsUser {
		return kit.Join(kit.Warn.Filled().Bolder().Of("NEEDS YOU"), kit.Gap(1), detail)
	}
	return detail
}

// briefDetailCell puts the holder first, which is what a wait's reader wants.
func briefDetailCell(v session.View, _ int) kit.Line {
	if wanted, holder, ok := strings.Cut(v.Waiting, ", held by "); ok {
		holder, _, _ = strings.Cut(holder, " (")
		v.Waiting = holder + " has " + wanted
	}
	return detailCell(v)
}

func gitStyle(v session.View) kit.Style {
	switch g := v.Git; {
	case g.Conflicts > 0 || g.Error != "":
		return kit.Bad
	case g.New+g.Changed+g.Ahead > 0:
		return kit.Text
	}
	return kit.Muted
}

func gitCell(v session.View) kit.Line { return gitStyle(v).Of(v.Git.Text) }

// briefGitCell has the signs that shell prompts use.
func briefGitCell(v session.View, _ int) kit.Line {
	var l kit.Line
	for _, part := range []struct {
		sign  string
		count int
	}{{"!", v.Git.Conflicts}, {"+", v.Git.New}, {"~", v.Git.Changed}, {"↑", v.Git.Ahead}, {"↓", v.Git.Behind}} {
		if part.count > 0 {
			l = kit.Join(l, kit.Gap(min(len(l), 1)), gitStyle(v).F("%s%d", part.sign, part.count))
		}
	}
	if l == nil {
		return gitCell(v)
	}
	return l
}

func warningCell(v session.View) kit.Line {
	if len(v.Warnings) == 0 {
		return nil
	}
	return kit.Warn.Of("! " + strings.Join(v.Warnings, "; "))
}

// briefWarningCell is one word, where the start of a sentence would say less.
func briefWarningCell(v session.View, width int) kit.Line {
	word := "trouble"
	switch all := strings.Join(v.Warnings, " "); {
	case width >= 24:
		return warningCell(v)
	case v.Lease != session.LeaseNone && v.Lease != session.LeaseActive:
		word = strings.ToLower(string(v.Lease))
	case strings.Contains(all, "setup failed"):
		word = "setup"
	case strings.Contains(all, "works in place"):
		word = "shared"
	case strings.Contains(all, "also changed"):
		word = "overlap"
	}
	if len(word)+2 > width {
		return kit.Warn.Of(word)
	}
	return kit.Warn.Of("! " + word)
}
