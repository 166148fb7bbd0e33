package races

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

func (p *Pane) Actions() []kit.Action {
	b := p.board
	if _, found := p.table.Selected(); !found {
		b = &board{}
	}
	v, e := b.feed.Value.View, b.selected()
	row, live := p.Session(e.Session)
	known := v.ID != ""
	open := known && v.State != race.Landed && v.State != race.Landing && v.State != race.Starting
	here := open && e.State != race.Gone && e.State != race.Landed
	told, tellLabel := b.marked, "tell marked"
	if len(told) == 0 {
		told, tellLabel = []race.Name{e.Name}, "tell"
	}
	pair := b.pair()
	f := p.facts(v, e)
	on := func(run func() tea.Cmd) func() tea.Cmd { // once the user has turned to a card, a new winner must not take its place
		return func() tea.Cmd {
			b.chosen = e.Name
			return run()
		}
	}
	canPick := open && (e.State == race.Landed || v.Picked == "" && e.Rank > 0 && e.Files > 0 && e.State != race.Gone)
	actions := slices.Concat([]kit.Action{
		kit.Bind("a", "answer", "Answer its question, or another's", func() tea.Cmd { return p.sessions.OpenInbox(p.asking()) }).When(p.asking().ID != ""),
		kit.Bind("I", "pick", "Land it and discard the rest, after asking", on(func() tea.Cmd { return review.AskPick(p.Context, f) })).When(canPick),
		kit.Bind("right l", "choose", "Select a contestant", kit.Just(func() { b.move(1) })).ShownAs("←→").When(known),
		kit.Bind("left h", "", "", kit.Just(func() { b.move(-1) })).When(known),
		kit.Bind("d", "diff", "Review all that it changed", on(func() tea.Cmd { return review.ShowDiff(p.Context, f) })).When(e.Session != ""),
		kit.Bind("c", "compare", "Its diff from the best, or of two marked", on(func() tea.Cmd {
			return review.Compare(p.Context, p.facts(v, pair[0]), p.facts(v, pair[1]))
		})).When(len(pair) == 2),
		kit.Bind("enter", "attach", "Attach, or follow a model; Ctrl-] returns", on(func() tea.Cmd {
			if row.Kind == session.KindRoom && row.NeedsUser { // its log would show the question, and take no answer
				return p.sessions.OpenInbox(row)
			}
			return p.sessions.Attach(e.Session)
		})).When(live && row.PID != 0),
		kit.Bind("t", tellLabel, "A follow-up for it, or for the marked", on(func() tea.Cmd { return p.askFollowUp(v, told) })).When(here || open && len(b.marked) > 0),
		kit.Bind("b", "tell all", "A follow-up for all", func() tea.Cmd { return p.askFollowUp(v, nil) }).When(open),
		kit.Bind("F", "failures", "Send each its own failure", func() tea.Cmd { return p.sendFailures(v) }).When(open && hasFailures(v)),
		kit.Bind("n", "new", "Start a race", p.newRace),
		kit.Bind("v", "details", "Read all about it", on(func() tea.Cmd { return p.Open(&detailsPage{Context: p.Context, view: v, entry: e}) })).When(known),
		kit.Bind("O", "log", "Read its check's or landing's log", on(func() tea.Cmd { return review.ShowLog(p.Context, f) })).When(e.Check != nil),
		kit.Bind("T", "check", "Check it again", on(func() tea.Cmd { return p.recheck(v, e) })).When(here && e.Rank > 0),
		review.SyncAction(p.Context, f, here),
		kit.Bind("space", "mark", "Mark it", kit.Just(b.toggleMark)).When(len(v.With) > 1),
		kit.Bind("esc", "", "", kit.Just(func() { b.marked = nil })).When(len(b.marked) > 0),
		kit.Bind("x delete", "stop", "Stop the race, after asking", func() tea.Cmd { return p.askStop(v) }).When(open && v.State != race.Stopped),
		kit.Bind("x delete", "delete", "Forget a race that is over, after asking", func() tea.Cmd { return p.askDelete(v) }).When(v.State == race.Stopped || v.State == race.Landed),
	}, p.table.Actions())
	switch {
	case len(e.Conflicts) > 0:
		return kit.Foremost("a S", actions)
	case known && !v.State.Busy() && v.Winner == "" || e.NotLanded != "":
		return kit.Foremost("a F", actions)
	}
	return actions
}

// facts name a contestant's session, whether or not that is live.
func (p *Pane) facts(v race.View, e race.Entry) session.Facts {
	f := session.Facts{ID: e.Session, Task: v.Title, ProjectName: v.ProjectName, BaseSHA: v.BaseSHA, Worktree: true, Race: v.ID, Contestant: string(e.Name)}
	if row, live := p.Session(e.Session); live {
		f = row.Facts
	}
	return f
}

// pair is the two that are marked, or else the best and the selected one. With the best selected, that is the next best.
func (b *board) pair() []race.Entry {
	v := b.feed.Value
	switch e := b.selected(); {
	case len(b.marked) == 2:
		return []race.Entry{v.Entry(b.marked[0]), v.Entry(b.marked[1])}
	case len(v.Contestants) < 2 || v.State == race.Starting:
		return nil
	case e.Name == v.Contestants[0].Name:
		return v.Contestants[:2]
	default:
		return []race.Entry{v.Contestants[0], e}
	}
}

// asking is the selected contestant if that is at a question, or else the first that is.
func (p *Pane) asking() session.View {
	for _, e := range append([]race.Entry{p.board.selected()}, p.board.entries()...) {
		if v, live := p.Session(e.Session); live && (v.NeedsUser || e.State == race.NeedsYou) { // its card may be ahead of its row
			return v
		}
	}
	return session.View{}
}

func hasFailures(v race.View) bool {
	return slices.ContainsFunc(v.Contestants, func(e race.Entry) bool { return e.Setback != race.NoSetback })
}

func in(v race.View) ops.InRace { return ops.InRace{Race: string(v.ID)} }

// send says who has had it. An error names those that have not.
func send(ctx context.Context, c *pane.Context, request ops.FollowUpRequest) (said string, refused []race.Name, err error) {
	result, err := ops.FollowUp.Run(ctx, c.Home, request)
	var sent []race.Name
	var reasons []string
	var code fault.Code
	for _, one := range result.Sent {
		if one.Error == "" {
			sent = append(sent, one.Contestant)
		} else {
			refused, reasons, code = append(refused, one.Contestant), append(reasons, string(one.Contestant)+": "+one.Error), one.Code
		}
	}
	if sent != nil {
		said = "Sent to " + plain.Join(sent) + "."
	}
	if refused != nil {
		err = fault.Failed(code, "%s", strings.Join(reasons, "\n")).Next("%s", strings.TrimSpace(said+" See to that, and send it again."))
	}
	return said, refused, err
}

func (p *Pane) sendFailures(v race.View) tea.Cmd {
	return p.Work("Sending each its own failure", func(ctx context.Context) (string, error) {
		said, _, err := send(ctx, p.Context, ops.FollowUpRequest{InRace: in(v), Failures: true})
		return said, err
	})
}

func (p *Pane) recheck(v race.View, e race.Entry) tea.Cmd {
	return p.Work("Starting the check of "+string(e.Name), func(ctx context.Context) (string, error) {
		_, err := ops.Recheck.Run(ctx, p.Home, ops.RecheckRequest{InRace: in(v), Contestants: []string{string(e.Name)}})
		return "Checking " + string(e.Name) + " again.", err
	})
}

func (p *Pane) askStop(v race.View) tea.Cmd {
	return p.Confirm("Stop the race "+v.Name+"?", "Stop", func() tea.Cmd {
		return p.Work("Stopping "+v.Name, func(ctx context.Context) (string, error) {
			_, err := ops.StopRace.Run(ctx, p.Home, ops.StopRaceRequest{InRace: in(v)})
			return "Stopped " + v.Name + ". Every worktree is kept.", err
		})
	}, kit.Text.Of("The sessions of "+plain.Join(v.With)+" are closed. Every worktree and result is kept, so you can still pick one, or send a follow-up."))
}

func (p *Pane) askDelete(v race.View) tea.Cmd {
	return p.Confirm("Forget the race "+v.Name+"?", "Forget", func() tea.Cmd {
		return p.Work("Forgetting "+v.Name, func(ctx context.Context) (string, error) {
			_, err := ops.DeleteRace.Run(ctx, p.Home, in(v))
			return "Forgot " + v.Name + ".", err
		})
	}, kit.Text.Of("Its results and its part of the tally go for good. Its sessions and worktrees stay as they are."))
}
