package tui

import (
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func slotColumns() []column[session.View] {
	type view = session.View
	return []column[view]{
		{title: "Chat", cell: func(v view) line { return sessionName(v.Facts) }},
		{title: "Project", share: 5, cell: func(v view) line { return text.of(v.ProjectName) }},
		{title: "Activity", cell: stateCell},
		{title: "Detail", least: 12, share: 8, most: 72, cell: detailCell, brief: briefDetailCell},
		{title: "Time", right: true, cell: func(v view) line { return age(v.Since) }},
		{title: "Git", least: 9, share: 7, cell: gitCell, brief: briefGitCell},
		{title: "Port", cell: func(v view) line { return muted.f("%d", v.Port) }},
		{title: "Task", least: 9, share: 7, cell: func(v view) line { return text.of(v.Task) }},
		{title: "Warning", share: 4, cell: warningCell, brief: briefWarningCell},
	}
}

func slotName(slot session.Slot) line { return slotPen(slot).of(slot.String()) }

func sessionName(f session.Facts) line { return slotPen(f.Slot).of(f.Label()) }

func since(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return time.Since(t)
}

func age(t time.Time) line {
	if t.IsZero() {
		return muted.of("-")
	}
	return muted.of(plain.Duration(since(t)))
}

func stateCell(v session.View) line {
	p := muted
	switch v.State {
	case session.Working:
		p = accent.bold()
	case session.Free:
		p = good
	case session.Leased:
		p = warn
	case session.Idle:
	}
	return p.of(string(v.State))
}

func detailCell(v session.View) line {
	class := accent
	switch {
	case v.Waiting != "":
		class = warn.bold()
	case v.Activity == classify.Ready:
		class = muted
	}
	detail := text.of(v.Detail())
	if rest, ok := strings.CutPrefix(v.Detail(), string(v.Activity)); ok {
		detail = join(class.of(string(v.Activity)), text.of(rest))
	}
	if v.Kind == session.KindTerminal && v.Detail() == string(classify.Ready) {
		detail = join(detail, muted.of(" "+v.Program))
	}
	if v.NeedsUser {
		return join(warn.solid().bold().of("NEEDS YOU"), gap(1), detail)
	}
	return detail
}

// briefDetailCell puts the holder first, which is what a wait's reader wants.
func briefDetailCell(v session.View, _ int) line {
	if wanted, holder, ok := strings.Cut(v.Waiting, ", held by "); ok {
		holder, _, _ = strings.Cut(holder, " (")
		v.Waiting = holder + " has " + wanted
	}
	return detailCell(v)
}

func gitPen(v session.View) pen {
	switch g := v.Git; {
	case g.Conflicts > 0 || g.Error != "":
		return bad
	case g.New+g.Changed+g.Ahead > 0:
		return text
	}
	return muted
}

func gitCell(v session.View) line { return gitPen(v).of(v.Git.Text) }

// briefGitCell has the signs that shell prompts use.
func briefGitCell(v session.View, _ int) line {
	var l line
	for _, part := range []struct {
		sign  string
		count int
	}{{"!", v.Git.Conflicts}, {"+", v.Git.New}, {"~", v.Git.Changed}, {"↑", v.Git.Ahead}, {"↓", v.Git.Behind}} {
		if part.count > 0 {
			l = join(l, gap(min(len(l), 1)), gitPen(v).f("%s%d", part.sign, part.count))
		}
	}
	if l == nil {
		return gitCell(v)
	}
	return l
}

func warningCell(v session.View) line {
	if len(v.Warnings) == 0 {
		return nil
	}
	return warn.of("! " + strings.Join(v.Warnings, "; "))
}

// briefWarningCell is one word, where the start of a sentence would say less.
func briefWarningCell(v session.View, width int) line {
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
		return warn.of(word)
	}
	return warn.of("! " + word)
}
