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
		q.news = slices.Insert(q.news, 0, l)
		if _, hasRow := q.Session(l.Session); len(l.Notes) == 0 && (hasRow || l.Landed && l.Kept == "") {
			cmds = append(cmds, kit.Later(outcomeTime, kit.Just(func() {
				q.news = slices.DeleteFunc(q.news, func(old session.Landing) bool { return same(old, l) })
			})))
		}
	}
	return tea.Batch(cmds...)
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
	var lines []kit.Line
	if going := slices.DeleteFunc(slices.Clone(q.Landings()), session.Landing.Over); len(going) > 0 {
		end := kit.Join(kit.Gap(1), kit.Age(going[0].Since))
		if len(going) > 1 {
			end = kit.Join(end, kit.Accent.F(" +%d more", len(going)-1))
		}
		lines = append(lines, kit.Join(q.line(going[0]).Clip(width-end.Width()-len(" Q queue ")), end))
	}
	bad := slices.DeleteFunc(slices.Clone(q.news), func(l session.Landing) bool { return l.Landed })
	good := slices.DeleteFunc(slices.Clone(q.news), func(l session.Landing) bool { return !l.Landed })
	for _, l := range slices.Concat(bad, good) {
		lines = append(lines, q.line(l))
	}
	if len(q.news) == 1 {
		told := kit.Join(lines[len(lines)-1], kit.Muted.Of(" "+nextStep(q.news[0])))
		wrapped := told.Cut(3, told.Width()).Wrap(width - 3 - len(" Q queue "))
		lines = append(lines[:len(lines)-1], kit.Beside(3, []kit.Line{told.Cut(0, 3)}, wrapped[:min(len(wrapped), max(height-len(lines)+1, 1))])...)
	}
	if len(lines) > height {
		lines = kit.AtMost(height, lines)
		lines[len(lines)-1] = kit.Join(kit.Gap(3), lines[len(lines)-1])
	}
	for i, l := range lines {
		var key kit.Line
		if _, types := topPage(q.Context).(interface{ TakesDigits() }); i == 0 && !types {
			key = kit.Join(kit.Accent.Bolder().Of(" Q"), kit.Muted.Of(" queue "))
		}
		lines[i] = kit.Spread(width, l, key).Fit(width).On(theme.Panel).Clickable(func() tea.Cmd { return q.Open(newQueuePage(q)) })
	}
	return lines
}

func (q *Queue) line(l session.Landing) kit.Line {
	s, sign := ops.LandingStanding(l), "»"
	switch {
	case l.Landed:
		sign = "✓"
	case l.Over():
		sign = "!"
	}
	return kit.Join(styleOf(s).Of(" "+sign+" "), landingName(q.Context, l).Clip(28), kit.Gap(1), Sentence(s))
}

func landingName(c *pane.Context, l session.Landing) kit.Line {
	if _, live := c.Session(l.Session); live {
		return c.SlotTitle(l.Session, 0)
	}
	return kit.Text.Of(l.Title)
}

// nextStep names the keys for an outcome, since its hint names commands.
func nextStep(l session.Landing) string {
	switch {
	case len(l.Notes) > 0:
		return "Q has notes on it."
	case l.Code == "MERGE_CONFLICT":
		return handBack
	case l.FailedCheck():
		return "O shows the log, and F passes it on."
	}
	return ""
}
