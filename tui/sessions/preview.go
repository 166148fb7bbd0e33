package sessions

import (
	"slices"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

const (
	previewHeight    = 10  // what the rows leave it, however many they are
	heightForPreview = 15  // with less, a footnote stands in for it
	widthForFacts    = 140 // from here on, the facts have a box beside the screen
	factsWidth       = 50
)

// screenWidth is the room that the preview has for a session's output.
func screenWidth(width int) int {
	if width < widthForFacts {
		return width
	}
	return width - factsWidth - 7
}

// preview is what the selected session shows, with the facts that its row has no room for.
func (p *Pane) preview(width, height int, r row) []kit.Line {
	what := kit.Muted.Of(p.output.title(r.ID))
	if width < widthForFacts {
		what = kit.Join(kit.Gap(1), what, kit.Gap(1))
		top := []kit.Line{kit.Join(kit.Heading(width-what.Width()+1, r.title()).Cut(0, width-what.Width()), what), kit.Join(kit.Gap(1), r.summary())}
		top = append(top, kit.Indent(1, kit.AtMost(3, r.sentences()))...)
		return append(top, p.output.window(r.ID, width, height-len(top))...)
	}
	facts := kit.ListFacts(factsWidth-4, false, slices.Concat(r.facts(), r.placeFacts()))
	screen := p.output.window(r.ID, screenWidth(width), height-2)
	return kit.Indent(1, kit.Beside(factsWidth+1,
		kit.Box(factsWidth, kit.Rule, r.title(), kit.Exactly(height-2, facts)),
		kit.Box(screenWidth(width)+4, kit.Rule, what, kit.Exactly(height-2, screen))))
}

func (r row) sentences() (lines []kit.Line) {
	for _, s := range r.standings {
		lines = append(lines, review.Sentence(s))
	}
	return lines
}

// footnote is the one line that a low window has for it.
func (r row) footnote() (l kit.Line) {
	for _, s := range r.standings.Brief() {
		l = kit.Join(l, review.Sentence(s), kit.Muted.Of(" · "))
	}
	return kit.Join(l, r.summary())
}

// summary is its facts on one line, the most pressing first.
func (r row) summary() kit.Line {
	r.Warnings = ops.OtherWarnings(r.View)
	parts := []kit.Line{warningCell(r)}
	if r.hasQueue() {
		parts = append(parts, kit.Accent.Of("next: "+plain.Clip(kit.Gist(r.Agent.Queued[0]), 40)))
	}
	if r.Agent == nil || r.Waiting != "" {
		parts = append(parts, detailCell(r))
	}
	if parts = append(parts, gitCell(r)); r.end == nil {
		parts = append(parts, r.portSummary())
	}
	if r.Lease != session.LeaseNone {
		parts = append(parts, kit.Join(kit.Muted.Of("lease "), pane.LeaseState(r.Lease)))
	}
	var l kit.Line
	for _, part := range append(parts, kit.Muted.Of(r.Account), kit.Muted.Of(string(r.Branch))) {
		if part.Width() > 0 && l != nil {
			l = kit.Join(l, kit.Muted.Of(" · "), part)
		} else if part.Width() > 0 {
			l = part
		}
	}
	return l
}
