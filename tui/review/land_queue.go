package review

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

// An outcome stays in the band for this long, unless nothing else would tell of it.
const outcomeTime = 20 * time.Second

// Queue is the band over the key bar that follows every landing, whoever started it. It opens no dialog
// by itself, whose buttons would take the keys that the user is typing for something else.
type Queue struct {
	kit.Static
	*pane.Context
	opened time.Time
	news   []session.Landing // the outcomes that are being told, latest first
}

// NewQueue tells the outcomes from now on.
func NewQueue(c *pane.Context) *Queue { return &Queue{Context: c, opened: time.Now()} }

func same(a, b session.Landing) bool {
	return a.Session == b.Session && a.State == b.State && a.Since.Equal(b.Since)
}

// Note takes in the landings that have ended since before.
func (q *Queue) Note(before []session.Landing) tea.Cmd {
	var cmds []tea.Cmd
	for _, l := range q.Landings() {
		i := slices.IndexFunc(before, func(was session.Landing) bool { return was.Session == l.Session })
		if i >= 0 && same(before[i], l) || i < 0 && l.Since.Before(q.opened) {
			continue
		}
		q.news = slices.DeleteFunc(q.news, func(old session.Landing) bool { return old.Session == l.Session })
		if !l.Over() {
			continue
		}
		q.Epoch++ // it may have committed, merged or removed what a slow pane lists
		q.news = slices.Insert(q.news, 0, l)
		if _, hasRow := q.Session(l.Session); len(l.Notes) == 0 && (hasRow || l.Landed && l.Kept == "") {
			cmds = append(cmds, kit.Later(outcomeTime, kit.Just(func() {
				q.news = slices.DeleteFunc(q.news, func(old session.Landing) bool { return same(old, l) })
			})))
		}
	}
	return tea.Batch(cmds...)
}

// foremost is the landing that the band has the most to say of, or else the latest.
func (q *Queue) foremost() session.Landing {
	all := q.Landings()
	if i := slices.IndexFunc(q.news, func(l session.Landing) bool { return nextStep(l) != "" || !l.Landed }); i >= 0 {
		return q.news[i]
	}
	if len(all) == 0 {
		return session.Landing{}
	}
	if !all[0].Over() {
		return all[0]
	}
	return slices.MaxFunc(all, func(a, b session.Landing) int { return a.Since.Compare(b.Since) })
}

// Actions is the key that opens the queue's page.
func (q *Queue) Actions() []kit.Action {
	_, isOpen := topPage(q.Context).(*queuePage)
	return []kit.Action{kit.Bind("Q", "", "Show the landings", func() tea.Cmd { return q.Open(newQueuePage(q)) }).When(!isOpen)}
}

// Draw gives the landing at the head of the queue, and under it the outcomes.
func (q *Queue) Draw(width, height int) []kit.Line {
	if _, isOpen := topPage(q.Context).(*queuePage); isOpen {
		return nil
	}
	lines := q.progress(width)
	lines = append(lines, q.outcomes(width, max(height-len(lines), 1))...)
	for i, l := range lines {
		var key kit.Line
		if _, types := topPage(q.Context).(interface{ TakesDigits() }); i == 0 && !types {
			key = kit.Join(kit.Accent.Bolder().Of(" Q"), kit.Muted.Of(" queue "))
		}
		lines[i] = kit.Spread(width, l, key).Fit(width).On(theme.Panel).Clickable(func() tea.Cmd { return q.Open(newQueuePage(q)) })
	}
	return lines
}

const keyWidth = len(" Q queue ")

func (q *Queue) progress(width int) []kit.Line {
	going := slices.DeleteFunc(slices.Clone(q.Landings()), session.Landing.Over)
	if len(going) == 0 {
		return nil
	}
	end := kit.Join(kit.Gap(1), kit.Age(going[0].Since))
	if len(going) > 1 {
		end = kit.Join(end, kit.Accent.F(" +%d more", len(going)-1))
	}
	return []kit.Line{kit.Join(q.line(going[0], width).Clip(width-end.Width()-keyWidth), end)}
}

// outcomes tells a single one in full. Of several, the failures come first.
func (q *Queue) outcomes(width, height int) (lines []kit.Line) {
	const margin = 3
	if len(q.news) == 1 {
		told := kit.Join(q.line(q.news[0], width), kit.Muted.Of(nextStep(q.news[0])))
		wrapped := told.Cut(margin, told.Width()).Wrap(width - margin - keyWidth)
		return kit.Beside(margin, []kit.Line{told.Cut(0, margin)}, wrapped[:min(len(wrapped), height)])
	}
	failed := slices.DeleteFunc(slices.Clone(q.news), func(l session.Landing) bool { return l.Landed })
	landed := slices.DeleteFunc(slices.Clone(q.news), func(l session.Landing) bool { return !l.Landed })
	for _, l := range slices.Concat(failed, landed) {
		lines = append(lines, q.line(l, width))
	}
	if len(lines) > height {
		lines = append(lines[:height-1], kit.Join(kit.Gap(margin), kit.Text.F("In all, %d landed and %d did not.", len(landed), len(failed))))
	}
	return lines
}

func (q *Queue) line(l session.Landing, width int) kit.Line {
	s, sign := ops.LandingStanding(l), "»"
	switch {
	case l.Landed:
		sign = "✓"
	case l.Over():
		sign = "!"
	}
	name := landingName(q.Context, l).Clip(width / 4)
	if v, live := q.Session(l.Session); live && width < 100 { // its row has the task
		name = pane.SessionName(v.Facts)
	}
	return kit.Join(styleOf(s).Of(" "+sign+" "), name, kit.Gap(1), Sentence(s))
}

func landingName(c *pane.Context, l session.Landing) kit.Line {
	if _, live := c.Session(l.Session); live {
		return c.SlotTitle(l.Session, 0)
	}
	return kit.Text.Of(l.Title)
}

// nextStep names the keys for an outcome, since its hint names commands. Outside the queue they may be another session's.
func nextStep(l session.Landing) string {
	switch {
	case len(l.Notes) > 0:
		return " Q has notes on it."
	case l.Code == "MERGE_CONFLICT":
		return ". In Q, " + handBack
	case l.FailedCheck():
		return ". In Q, O shows the log, and F passes it on."
	case l.FailedCommit():
		return " In Q, F passes it on."
	}
	return ""
}
