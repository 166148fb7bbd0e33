package review

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// CheckActions are the keys that run a session's check, stop that or its landing, and deal with a failure of either.
func CheckActions(c *pane.Context, f session.Facts, hasFiles bool) []kit.Action {
	v, live := c.Session(f.ID)
	landing, hasLanding := c.Landing(f.ID)
	ours, checking := f.ID != "" && f.Account == "", v.Check != nil && v.Check.State == session.CheckRunning
	failed := v.Check != nil && v.Check.State == session.CheckFailed || (landing.FailedCheck() || landing.FailedCommit()) && (!live || v.Landing != nil)
	return []kit.Action{
		kit.Bind("T", "check", "Run the project's check in it", func() tea.Cmd { return runCheck(c, f) }).When(ours && hasFiles && !checking),
		kit.Bind("K", "stop", "Stop its landing, or else its check", func() tea.Cmd { return stop(c, f) }).When(ours && (checking || hasLanding && !landing.Over())),
		failureAction(c, f).When(ours && failed),
		kit.Bind("O", "log", "Read its check's or landing's log", func() tea.Cmd { return ShowLog(c, f) }).When(ours && (v.Check != nil || landing.Log != "" || !live && hasFiles)),
	}
}

func runCheck(c *pane.Context, f session.Facts) tea.Cmd {
	_, live := c.Session(f.ID)
	return c.WorkThen("Starting the check of "+pane.Mention(f), func(ctx context.Context) kit.Result {
		_, err := ops.Check.Run(ctx, c.Home, ops.CheckRequest{InSession: ops.In(f.ID), Detach: true})
		if fault.Is(err, "NO_CHECK") {
			var proposal ops.CheckProposal
			if proposal, err = ops.ProposeCheck.Run(ctx, c.Home, ops.In(f.ID)); err == nil {
				return func() tea.Cmd { return c.Ask(checkForm(c, f, proposal)) }
			}
		}
		return func() tea.Cmd {
			switch {
			case err != nil:
				return c.Fail(err)
			case !live: // it has no row that would keep the result
				return ShowLog(c, f)
			}
			return nil
		}
	})
}

// checkForm saves what the user agrees to, and then runs it.
func checkForm(c *pane.Context, f session.Facts, proposal ops.CheckProposal) *kit.Form {
	command := &kit.Field{Label: "Check", Help: "A command that exits with 0 if all is well"}
	source := "Its files suggest none."
	for _, check := range proposal.Checks {
		command.Choices = append(command.Choices, kit.Choice{Name: check.Command, Value: check.Command})
	}
	if len(proposal.Checks) > 0 {
		command.Set(proposal.Checks[0].Command)
		source = "This one goes by " + plain.Join(proposal.Checks[0].From) + "."
	}
	form := c.ChangeForm("Set a check for "+f.ProjectName, "Save and run", []*kit.Field{command}, func(r *kit.Reading) kit.FormChange {
		request := ops.ProjectRequest{Dir: proposal.Project, Check: new(command.String())}
		if *request.Check == "" {
			r.Wrong(command, "a command")
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := ops.SetProject.Run(ctx, c.Home, request)
			return func() tea.Cmd { return runCheck(c, f) }, err
		}
	})
	form.Intro = kit.WrapAll(kit.DialogWidth, []kit.Line{
		kit.Text.Of("The project has no check yet. " + source), kit.Muted.Of("It is saved in your settings, and every landing must pass it."),
	})
	return form
}

func stop(c *pane.Context, f session.Facts) tea.Cmd {
	if landing, found := c.Landing(f.ID); found && !landing.Over() {
		return c.Work("Stopping the landing of "+pane.Mention(f), func(ctx context.Context) (string, error) {
			_, err := ops.StopLanding.Run(ctx, c.Home, ops.In(f.ID))
			return "", err // the queue tells how it ended
		})
	}
	return c.Work("Stopping the check of "+pane.Mention(f), func(ctx context.Context) (string, error) {
		_, err := ops.StopCheck.Run(ctx, c.Home, ops.In(f.ID))
		return "Stopped the check of " + pane.Mention(f) + ".", err
	})
}

// TellChecks says how the checks ended that were running before.
func TellChecks(c *pane.Context, before []session.View) (cmd tea.Cmd) {
	for _, v := range c.Sessions() {
		wasRunning := slices.ContainsFunc(before, func(was session.View) bool {
			// One that was stopped leaves the result of the job before it.
			return was.ID == v.ID && was.Check != nil && v.Check != nil && was.Check.State == session.CheckRunning && was.Check.Job == v.Check.Job
		})
		if !wasRunning || v.Check.State == session.CheckRunning || v.Race != "" && v.Check.State == session.CheckPassed { // a race may yet find its tests changed
			continue
		}
		s, style := ops.CheckStanding(*v.Check), kit.Warn
		if s.Tone == ops.Good {
			style = kit.Good
		}
		cmd = c.Toast.Say(style, pane.Mention(v.Facts)+": "+s.String())
	}
	return cmd
}
