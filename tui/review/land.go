package review

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// LandActions are the keys that check and land one session.
func LandActions(c *pane.Context, f session.Facts, hasFiles bool) []kit.Action {
	var chosen []session.Facts
	if hasFiles {
		chosen = append(chosen, f)
	}
	return append([]kit.Action{LandAction(c, chosen, func() {})}, CheckActions(c, f, hasFiles)...)
}

// LandAction is the key that asks once for all of these. It calls done when they are queued.
func LandAction(c *pane.Context, chosen []session.Facts, done func()) kit.Action {
	chosen = slices.DeleteFunc(slices.Clone(chosen), func(f session.Facts) bool {
		landing, found := c.Landing(f.ID)
		return f.ID == "" || f.Account != "" || found && !landing.Over()
	})
	label, about := "land", "Land it, after asking"
	if len(chosen) > 1 {
		about = "Land the marked, after asking"
	} else if len(chosen) == 1 && chosen[0].Race != "" {
		label, about = "pick", "Pick it in its race, after asking"
	}
	return kit.Bind("I", label, about, func() tea.Cmd { return askLand(c, chosen, done) }).When(len(chosen) > 0)
}

// A planned session has what its landing would do, or why it cannot land.
type planned struct {
	session.Facts
	plan    ops.LandPlan
	refusal error
}

func these(chosen []session.Facts) string {
	if len(chosen) == 1 {
		return pane.Mention(chosen[0])
	}
	return plain.Count(len(chosen), "session")
}

func askLand(c *pane.Context, chosen []session.Facts, done func()) tea.Cmd {
	return c.WorkThen("Looking at the work of "+these(chosen), func(ctx context.Context) kit.Result {
		if v, e, found := contestOf(ctx, c, chosen[0]); found && len(chosen) == 1 {
			return planPick(ctx, c, chosen[0], v, e)
		}
		g := &landDialog{c: c, done: done}
		for _, f := range chosen {
			plan, err := ops.PlanLanding.Run(ctx, c.Home, ops.In(f.ID))
			if err != nil {
				g.refused = append(g.refused, planned{Facts: f, refusal: err})
			} else {
				g.ready = append(g.ready, planned{Facts: f, plan: plan})
			}
		}
		return g.ask
	})
}

// landDialog is the one confirmation. Its two choices are switches, so they can be combined.
type landDialog struct {
	*kit.Dialog
	c              *pane.Context
	ready, refused []planned
	squash, keep   bool
	done           func()
}

func (g *landDialog) ask() tea.Cmd {
	switch {
	case len(g.ready) == 0 && len(g.refused) == 1 && isConflict(g.refused[0].refusal):
		return g.c.Ask(conflictDialog(g.c, g.refused[0]))
	case len(g.ready) == 0 && len(g.refused) == 1:
		return g.c.Fail(g.refused[0].refusal)
	case len(g.ready) == 0:
		return g.c.Tell(kit.Bad, "None of them can land", g.refusals()[1:]...)
	}
	g.Dialog = g.c.NewDialog("Land "+these(g.facts())+"?", kit.Button{Label: "Cancel", Keys: "n esc q"}, kit.Button{Label: "Land", Keys: "y", Run: g.land})
	g.Border, g.Width, g.Content = kit.Warn, kit.DialogWidth+8, g.content
	return g.c.Ask(g)
}

func isConflict(err error) bool {
	return fault.Is(err, "MERGE_CONFLICT") || fault.Is(err, "CONFLICTS_UNRESOLVED")
}

const handBack = "S hands the conflict back to it."

func conflictDialog(c *pane.Context, one planned) *kit.Dialog {
	g := c.NewDialog(pane.Mention(one.Facts)+" cannot land yet", kit.Button{Label: "Cancel", Keys: "n esc q"},
		kit.Button{Label: "Sync", Keys: "S", Run: func() tea.Cmd { return syncSession(c, one.Facts, false) }})
	g.Border = kit.Warn
	return g.Saying(append(kit.Text.Lines(one.refusal.Error()), nil, kit.Muted.Of("Nothing was changed. "+handBack))...)
}

func (g *landDialog) facts() (all []session.Facts) {
	for _, one := range g.ready {
		all = append(all, one.Facts)
	}
	return all
}

func (g *landDialog) Actions() []kit.Action {
	return kit.Foremost("n y s k", append([]kit.Action{
		kit.Bind("s", "squash", "", flip(&g.squash)), kit.Bind("k", "keep", "", flip(&g.keep)),
	}, g.Dialog.Actions()...))
}

func flip(on *bool) func() tea.Cmd { return kit.Just(func() { *on = !*on }) }

func choice(key string, on *bool, text string) kit.Line {
	box := kit.Muted.Of("[ ] ")
	if *on {
		box = kit.Accent.Bolder().Of("[x] ")
	}
	return kit.Join(box, kit.Accent.Bolder().Of(key), kit.Text.Of(" "+text)).Clickable(flip(on))
}

// content has the lists of files last, since only they can be long.
func (g *landDialog) content(width int) []kit.Line {
	first := g.ready[0].plan.Check
	oneCheck := !slices.ContainsFunc(g.ready, func(one planned) bool { return one.plan.Check != first })
	lines := []kit.Line{
		choice("s", &g.squash, "squash the work into one commit"),
		choice("k", &g.keep, "keep it open; otherwise it is closed and goes to the trash"),
	}
	if oneCheck {
		lines = append(append(lines, nil), kit.ListFacts(width, true, checkFact(first))...)
	}
	for _, one := range g.ready {
		facts := planFacts(one.plan)
		if !oneCheck {
			facts = append(checkFact(one.plan.Check), facts...)
		}
		if v, _ := g.c.Session(one.ID); v.TouchedTests {
			facts = append(facts, kit.Fact{Label: "Race", Value: kit.Warn.Bolder().Of("It passes only with tests changed or deleted.")})
		}
		if len(g.ready) > 1 {
			lines = append(lines, nil, pane.SessionTitle(one.Facts).Clip(width))
		}
		lines = append(lines, kit.ListFacts(width, true, facts)...)
	}
	if refusals := g.refusals(); refusals != nil {
		lines = slices.Concat(refusals[1:], []kit.Line{nil}, lines)
	}
	return kit.WrapAll(width, lines)
}

func (g *landDialog) refusals() (lines []kit.Line) {
	for _, one := range g.refused {
		lines = append(lines, nil, kit.Warn.Bolder().Of("Left out: "+pane.Mention(one.Facts)))
		lines = append(lines, kit.Text.Lines(one.refusal.Error())...)
		if isConflict(one.refusal) {
			lines = append(lines, kit.Muted.Of("On its row, "+handBack))
		}
	}
	return lines
}

func checkFact(command string) []kit.Fact {
	if command == "" {
		return []kit.Fact{{Label: "Check", Value: kit.Warn.Bolder().Of("None is set, so nothing will be checked. Cancel, then T sets one.")}}
	}
	return []kit.Fact{{Label: "Check", Value: kit.Join(kit.Strong.Of(command), kit.Muted.Of(" must pass on the merge result"))}}
}

func unreadFact(plan ops.LandPlan) []kit.Fact {
	if !plan.Unread.Any {
		return nil
	}
	text := strings.TrimSuffix("It has changed since you read it: "+some(plan.Unread.Files, fewFiles), ": ")
	return []kit.Fact{{Label: "Unread", Value: kit.Warn.Bolder().Of(text)}}
}

func planFacts(plan ops.LandPlan) []kit.Fact {
	facts := []kit.Fact{{Label: "Branch", Value: kit.Join(kit.Text.Of(string(plan.Branch)), kit.Muted.Of(" into "), kit.Strong.Of(string(plan.Into)))}}
	facts = append(facts, unreadFact(plan)...)
	if plan.Comments > 0 {
		facts = append(facts, kit.Fact{Label: "Unsent", Value: kit.Warn.Of(plain.Count(plan.Comments, "comment") + ", so the session is kept. t on its diff sends comments.")})
	}
	message := kit.Fact{Label: "Message", Value: kit.Text.Of(kit.Gist(plan.Message))}
	if n := len(plan.Uncommitted); n > 0 {
		facts = append(facts,
			kit.Fact{Label: "Commits", Value: kit.Join(kit.Warn.Of(plain.Count(n, "uncommitted file")+" first: "), kit.Text.Of(some(plan.Uncommitted, fewFiles)))},
			message)
	} else if plan.Merging {
		facts = append(facts, kit.Fact{Label: "Commits", Value: kit.Warn.Of("the merge that is under way in it, first")}, message)
	}
	for _, left := range plan.LeftOut[:min(len(plan.LeftOut), fewFiles)] {
		facts = append(facts, kit.Fact{Label: "Leaves out", Value: kit.Muted.Of(left.String())})
	}
	if more := len(plan.LeftOut) - fewFiles; more > 0 {
		facts = append(facts, kit.Fact{Value: kit.Muted.Of("and " + plain.Count(more, "other"))})
	}
	if len(plan.Files) == 0 {
		return append(facts, kit.Fact{Label: "Changes", Value: kit.Warn.Of("nothing: " + string(plan.Into) + " has all of its work")})
	}
	return append(facts, kit.Fact{Label: "Changes", Value: kit.Text.Of(plain.Count(len(plan.Files), "file") + ": " + some(plan.Files, mostFiles))})
}

const (
	fewFiles  = 6   // of the uncommitted ones, which the list of changes has again
	mostFiles = 200 // so that a forgotten folder of packages does not slow every key down
)

func some(files []string, most int) string {
	if len(files) <= most {
		return plain.Join(files)
	}
	return plain.Join(files[:most]) + " and " + plain.Count(len(files)-most, "other")
}

// land takes only the files that were shown.
func (g *landDialog) land() tea.Cmd {
	request := ops.LandRequest{Squash: g.squash, Keep: g.keep, Commit: true, Detach: true}
	for _, one := range g.ready {
		request.Sessions, request.Seen = append(request.Sessions, string(one.ID)), append(request.Seen, one.plan.Tree)
		request.SeenChecks = append(request.SeenChecks, one.plan.Check)
	}
	g.done()
	return g.c.WorkThen("Queueing "+these(g.facts()), func(ctx context.Context) kit.Result {
		landings, err := ops.Land.Run(ctx, g.c.Home, request)
		var refused []kit.Line // they never entered the queue, which tells of the others
		for _, l := range landings {
			if l.State == session.LandingFailed {
				refused = append(append(refused, nil), kit.Text.Lines(l.String())...)
			}
		}
		return func() tea.Cmd {
			switch {
			case err != nil:
				return g.c.Fail(err)
			case refused != nil:
				return g.c.Tell(kit.Bad, "Not landed", refused[1:]...)
			}
			return nil
		}
	})
}
