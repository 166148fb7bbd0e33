package cli

import (
	"slices"
	"time"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// printOverview is the status, and below it what was interrupted.
func (a *app) printOverview(overview ops.Overview) {
	if a.printStatus(overview.Status); len(overview.Interrupted) == 0 {
		return
	}
	a.say("\n%s interrupted:", plain.Count(len(overview.Interrupted), "session"))
	rows := [][]string{{"SESSION", "WAS", "PROJECT", "ENDED", "GIT", "TASK"}}
	for _, one := range overview.Interrupted {
		rows = append(rows, []string{string(one.ID), one.Slot.String(), one.ProjectName, plain.Duration(time.Since(one.Ended)) + " ago", one.Git.Text, taskCell(one.Facts)})
	}
	a.table(rows)
	a.say("To carry on: multichat resume --all. To dismiss one: multichat close SESSION")
	if slices.ContainsFunc(overview.Interrupted, func(one ops.Interrupted) bool { return one.Kind == session.KindShell }) {
		a.say("A chat continues its own with: multichat session --resume SESSION")
	}
}

// taskCell is a session's task and agent, for a table that has its project and ID already.
func taskCell(f session.Facts) string {
	if f.Task == "" {
		return f.AgentName
	}
	return f.Title()
}
