package review

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/proc"
	work "multichat/engine/review"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// PushAction is the key that asks.
func PushAction(c *pane.Context, f session.Facts, possible bool) kit.Action {
	return kit.Bind(">", "push", "Push it, or open a pull request", pusher{c, f}.begin).When(possible && f.Account == "")
}

// A pusher takes one session through the dialogs of a push.
type pusher struct {
	*pane.Context
	facts session.Facts
}

func (p pusher) begin() tea.Cmd {
	return p.WorkThen("Looking at "+pane.Mention(p.facts), func(ctx context.Context) kit.Result {
		plan, err := ops.PlanPush.Run(ctx, p.Home, ops.In(p.facts.ID))
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			return p.ask(plan)
		}
	})
}

func (p pusher) ask(plan work.PushPlan) tea.Cmd {
	button := func(label, key string, pr bool) kit.Button {
		request := ops.PushRequest{InSession: ops.In(p.facts.ID), PR: pr, Seen: &plan}
		return kit.Button{Label: label, Keys: key, Run: func() tea.Cmd { return p.push(request) }}
	}
	into := "the repository's default branch"
	if plan.Base != "" {
		into = string(plan.Base)
	}
	lines := []kit.Line{
		pane.SessionTitle(p.facts), nil,
		kit.Join(kit.Muted.Of("Branch  "), kit.Strong.Of(string(plan.Branch))),
		kit.Join(kit.Muted.Of("To      "), kit.Strong.Of(plan.Remote), kit.Muted.Of("  "+plan.URL)), nil,
		kit.Text.Of("It is never forced. A pull request goes into " + into + "."),
	}
	return p.Ask(p.NewDialog("Push "+pane.Mention(p.facts)+"?",
		kit.Button{Label: "Cancel", Keys: "n esc q"}, button("Push", "y", false), button("Push and open a pull request", "p", true),
	).Saying(append(lines, warnings(plan)...)...))
}

func warnings(plan work.PushPlan) (lines []kit.Line) {
	for _, warning := range plan.Warnings() {
		lines = slices.Concat(lines, []kit.Line{nil}, kit.Warn.Lines(warning))
	}
	return lines
}

func (p pusher) push(request ops.PushRequest) tea.Cmd {
	return p.WorkThen("Pushing "+pane.Mention(p.facts), func(ctx context.Context) kit.Result {
		pushed, err := ops.Push.Run(ctx, p.Home, request)
		return func() tea.Cmd {
			switch {
			case ops.MayNeedTerminal(err):
				return p.offerTerminal(request, fault.From(err))
			case err != nil:
				return p.Fail(err)
			}
			return p.show(pushed)
		}
	})
}

// offerTerminal is for a password or a question, which Git cannot ask behind the dashboard.
func (p pusher) offerTerminal(request ops.PushRequest, failure *fault.Error) tea.Cmd {
	again := func() tea.Cmd {
		var pushed work.Pushed
		request.Terminal = p.Streams.Err
		return p.HandOverThen(func() (err error) {
			ctx, cancel := proc.Stopping(p.Ctx)
			defer cancel()
			if pushed, err = ops.Push.Run(ctx, p.Home, request); ctx.Err() != nil {
				return fault.Failed("INTERRUPTED", "the push was stopped").Next("Push again when you are ready.")
			}
			return err
		}, func() tea.Cmd { return p.show(pushed) })
	}
	g := p.NewDialog("That did not work", kit.Button{Label: "Close", Keys: "n esc q"}, kit.Button{Label: "Try on the terminal", Keys: "t", Run: again})
	g.Border = kit.Bad
	return p.Ask(g.Saying(append(kit.Text.Lines(string(failure.Code)+": "+failure.Error()), nil, kit.Muted.Of("On the terminal, Git can ask you for a password or an answer."))...))
}

func (p pusher) show(pushed work.Pushed) tea.Cmd {
	request := pushed.PullRequest
	if request == nil {
		return p.Toast.Say(kit.Good, pushed.Outcome())
	}
	title := "Opened a pull request"
	if !request.Created {
		title = "Its pull request is open already"
	}
	copyLink := kit.Button{Label: "Copy the link", Keys: "c", Run: func() tea.Cmd { return p.CopyShort("the link", request.URL) }}
	g := p.NewDialog(title, kit.Button{Label: "OK", Keys: "esc q"}, copyLink).Saying(kit.Text.Of(pushed.Outcome()), nil, kit.Strong.Of(request.URL))
	g.Border, g.Width = kit.Good, max(kit.DialogWidth, kit.Text.Of(request.URL).Width()+5)
	return p.Ask(g)
}
