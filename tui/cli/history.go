package cli

import (
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) historyCommand() *cobra.Command {
	return offer(a, ops.GetHistory, "history", "Show finished sessions, and how each ended", func(entries []session.Entry) {
		if len(entries) == 0 {
			a.say("No session has finished yet.")
			return
		}
		rows := [][]string{{"SESSION", "PROJECT", "ENDED", "HOW", "TASK"}}
		resume, interrupted := "", 0
		for _, entry := range entries {
			how := entry.Outcome
			if entry.Interrupted {
				how = "INTERRUPTED: " + how
				interrupted++
			}
			rows = append(rows, []string{string(entry.ID), entry.ProjectName, plain.Duration(time.Since(entry.Ended)) + " ago", how, taskCell(entry.Facts)})
			if entry.Resume != "" {
				resume += "\n  " + entry.Resume
			}
		}
		a.table(rows)
		if resume != "" {
			a.say("\nTo continue one:%s", resume)
		}
		if interrupted > 0 {
			a.say("To bring back the interrupted ones: multichat resume --all")
		}
	})
}
