package races

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/tui/kit"
)

// askPick takes only the files that the card and the question have shown.
func (p *Pane) askPick(v race.View, e race.Entry) tea.Cmd {
	request := ops.PickRequest{InRace: in(v), Contestant: string(e.Name), Seen: e.Tree, Detach: true}
	pick := func(squash bool) func() tea.Cmd {
		return func() tea.Cmd {
			request.Squash = squash
			return p.Work("Queueing "+string(e.Name), func(ctx context.Context) (string, error) {
				_, err := ops.Pick.Run(ctx, p.Home, request)
				return "", err // the queue tells how it ends
			})
		}
	}
	g := p.NewDialog("Pick "+string(e.Name)+"?", kit.Button{Label: "Cancel", Keys: "n esc q"},
		kit.Button{Label: "Squash and land", Keys: "s", Run: pick(true)}, kit.Button{Label: "Land", Keys: "y", Run: pick(false)})
	g.Border, g.Width = kit.Warn, kit.DialogWidth+8
	g.Content = func(width int) []kit.Line { return kit.ListFacts(width, true, p.pickFacts(v, e)) }
	return p.Ask(g)
}

func (p *Pane) pickFacts(v race.View, e race.Entry) []kit.Fact {
	standing := kit.Text.Of(e.Reason)
	if e.Name != v.Winner {
		standing = kit.Join(kit.Warn.Bolder().Of("It is not the winner. "), standing)
	}
	check := kit.Join(kit.Strong.Of(v.CheckCommand), kit.Muted.Of(" must pass on the merge result"))
	if v.CheckCommand == "" {
		check = kit.Warn.Bolder().Of("The race had none.")
	}
	var others []race.Name
	for _, other := range v.Contestants {
		if other.Name != e.Name && other.State != race.Gone && other.State != race.Landed {
			others = append(others, other.Name)
		}
	}
	var fate kit.Line
	if days := p.Settings().Trash; others != nil && days == 0 {
		fate = kit.Text.F("%s: closed once it has landed. Their worktrees stay, as trashDays is 0.", plain.Join(others))
	} else if others != nil {
		fate = kit.Text.F("%s: closed and discarded once it has landed. They can be restored for %s.", plain.Join(others), days.InWords())
	}
	return []kit.Fact{
		{Label: "Result", Value: standing},
		{Label: "Lands", Value: kit.Join(change(e), kit.Muted.Of(" on "), kit.Strong.Of(string(v.Into)), kit.Text.Of(": "+plain.Join(e.Paths)))},
		{Label: "Check", Value: check},
		{Label: "Others", Value: fate},
	}
}
