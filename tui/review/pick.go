package review

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// contestOf is the race in which a session can be picked now, if any. To land it is then to pick it.
func contestOf(ctx context.Context, c *pane.Context, f session.Facts) (v race.View, e race.Entry, found bool) {
	if f.Race == "" {
		return v, e, false
	}
	report, err := ops.GetRace.Run(ctx, c.Home, ops.InRace{Race: string(f.Race)}) // one that was forgotten has ordinary sessions
	i := slices.IndexFunc(report.Contestants, func(e race.Entry) bool { return e.Session == f.ID })
	if err != nil || i < 0 || report.Picked != "" && report.Contestants[i].State != race.Landed || report.State == race.Landed {
		return v, e, false
	}
	return report.View, report.Contestants[i], true
}

// AskPick is the key that lands, for a contestant.
func AskPick(c *pane.Context, f session.Facts) tea.Cmd {
	return askLand(c, []session.Facts{f}, func() {})
}

// planPick refuses only a conflict, and one that has no result. The pick knows the rest better than a landing does.
func planPick(ctx context.Context, c *pane.Context, f session.Facts, v race.View, e race.Entry) kit.Result {
	plan, err := ops.PlanLanding.Run(ctx, c.Home, ops.In(f.ID))
	return func() tea.Cmd {
		switch {
		case isConflict(err):
			return c.Ask(conflictDialog(c, planned{Facts: f, refusal: err}))
		case e.Rank == 0:
			return c.Fail(fault.Busy("RACE_RUNNING", "%s is a contestant of %s, and has no result yet", e.Name, v.Name).Next("The Races tab shows how it stands."))
		}
		return c.Ask(pickDialog(c, v, e, plan))
	}
}

// pickDialog takes only the files that it has shown.
func pickDialog(c *pane.Context, v race.View, e race.Entry, plan ops.LandPlan) *kit.Dialog {
	pick := func(squash bool) func() tea.Cmd {
		request := ops.PickRequest{InRace: ops.InRace{Race: string(v.ID)}, Contestant: string(e.Name), Seen: e.Tree, Squash: squash, Detach: true}
		return func() tea.Cmd {
			return c.Work("Queueing "+string(e.Name), func(ctx context.Context) (string, error) {
				_, err := ops.Pick.Run(ctx, c.Home, request)
				if fault.Is(err, "FILES_CHANGED") {
					err = fault.From(err).Next("Nothing was committed. Look at its new result, then pick again.")
				}
				return "", err // the queue tells how it ends
			})
		}
	}
	var g *kit.Dialog
	if cancel := (kit.Button{Label: "Cancel", Keys: "n esc q"}); e.State == race.Landed {
		g = c.NewDialog("End "+v.Name+" with "+string(e.Name)+"?", cancel, kit.Button{Label: "Put the others away", Keys: "y", Run: pick(false)})
	} else {
		g = c.NewDialog("Pick "+string(e.Name)+" in "+v.Name+"?", cancel,
			kit.Button{Label: "Squash and land", Keys: "s", Run: pick(true)}, kit.Button{Label: "Land", Keys: "y", Run: pick(false)})
	}
	g.Border, g.Width = kit.Warn, kit.DialogWidth+8
	g.Content = func(width int) []kit.Line { return kit.ListFacts(width, true, pickFacts(c, v, e, plan)) }
	return g
}

func pickFacts(c *pane.Context, v race.View, e race.Entry, plan ops.LandPlan) []kit.Fact {
	standing := kit.Text.Of(e.Reason)
	if v.State.Busy() {
		standing = kit.Join(kit.Warn.Bolder().Of("The race is still running. "), standing)
	} else if e.Name != v.Winner {
		standing = kit.Join(kit.Warn.Bolder().Of("It is not the winner. "), standing)
	}
	check := v.CheckCommand
	if !v.OwnCheck && plan.Session != "" {
		check = plan.Check
	}
	var others []race.Name
	for _, other := range v.Contestants {
		if other.Name != e.Name && other.State != race.Gone && other.State != race.Landed {
			others = append(others, other.Name)
		}
	}
	var fate kit.Line
	when := " once it has landed"
	if e.State == race.Landed {
		when = ""
	}
	if days := c.Settings().Trash; others != nil && days == 0 {
		fate = kit.Text.F("%s: closed%s. Their worktrees stay, as trashDays is 0.", plain.Join(others), when)
	} else if others != nil {
		fate = kit.Text.F("%s: closed and discarded%s. They can be restored for %s.", plain.Join(others), when, days.InWords())
	}
	if e.State == race.Landed {
		return []kit.Fact{{Label: "Result", Value: standing}, {Label: "Others", Value: fate}}
	}
	return slices.Concat([]kit.Fact{{Label: "Result", Value: standing}}, unreadFact(plan), []kit.Fact{
		{Label: "Lands", Value: kit.Join(kit.Text.Of(e.Change()), kit.Muted.Of(" on "), kit.Strong.Of(string(v.Into)), kit.Text.Of(": "+plain.Join(e.Paths)))},
	}, checkFact(check), []kit.Fact{{Label: "Others", Value: fate}})
}
