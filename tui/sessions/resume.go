package sessions

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// resume brings back finished sessions, and starts again the agents that have exited.
func (c *controls) resume(rows []row) tea.Cmd {
	return c.bringBack(mentions(rows), ops.ResumeSessions{Sessions: idsOf(rows)})
}

func (c *controls) resumeAll() tea.Cmd {
	return c.bringBack("all that were interrupted", ops.ResumeSessions{All: true})
}

func (c *controls) bringBack(what string, request ops.ResumeSessions) tea.Cmd {
	asked := time.Now()
	request.Size = c.HostSize()
	return c.WorkThen("Resuming "+what, func(ctx context.Context) kit.Result {
		all, err := ops.Resume.Run(ctx, c.Home, request)
		return func() tea.Cmd {
			if err != nil {
				return c.Fail(err)
			}
			var back []string
			remarks := len(all) == 0
			for _, one := range all {
				unusual := slices.ContainsFunc(one.Notes, func(note string) bool { return note != session.ResumedNote })
				if remarks = remarks || !one.Resumed || unusual; one.Resumed {
					back = append(back, pane.Mention(one.Facts))
					c.watchStart(one.ID, asked)
				}
			}
			if len(all) == 1 && all[0].Resumed {
				c.point(all[0].ID)
			}
			if remarks {
				return c.Tell(kit.Warn, "Resume", kit.Text.Lines(all.String())...)
			}
			return c.Toast.Say(kit.Good, "Resumed "+strings.Join(back, ", ")+".")
		}
	})
}
