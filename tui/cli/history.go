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
		resume := ""
		for _, entry := range entries {
			rows = append(rows, []string{string(entry.ID), entry.ProjectName, plain.Duration(time.Since(entry.Ended)) + " ago", entry.Outcome, entry.Task})
			if entry.Resume != "" {
				resume += "\n  " + entry.Resume
			}
		}
		a.table(rows)
		if resume != "" {
			a.say("\nTo continue one:%s", resume)
		}
	})
}
