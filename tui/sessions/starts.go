package sessions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

const (
	earlyEnd  = 15 * time.Second // a program that ends sooner has not got going
	lastLines = 12
)

// A start is a program that this dashboard has started, and whose user has not yet attached to it.
type start struct {
	asked   time.Time
	looking bool
}

func (c *controls) watchStart(id session.ID, asked time.Time) {
	c.starts[id] = &start{asked: asked}
	c.Status.Expire()
}

// CheckStarts reports each program that has failed to get going. It is for every new status, whichever pane shows.
func (c *controls) CheckStarts() tea.Cmd {
	var cmds []tea.Cmd
	for id, s := range c.starts {
		switch v, live := c.Session(id); {
		case s.looking:
		case !live:
			s.looking = true
			cmds = append(cmds, c.lookUpEnd(id, s))
		case v.Agent != nil && v.Agent.State == agent.Exited && v.Agent.Since.After(s.asked):
			if delete(c.starts, id); v.Agent.Since.Sub(s.asked) < earlyEnd { // later, its row and the inbox say enough
				cmds = append(cmds, func() tea.Msg { return c.reportEnd(v.Facts, exitOf(*v.Agent)) })
			}
		}
	}
	return tea.Batch(cmds...)
}

func exitOf(a agent.Status) string {
	if a.ExitCode == nil {
		return "exited"
	}
	return fmt.Sprintf("exited with code %d", *a.ExitCode)
}

// lookUpEnd finds no end if the status was from before the start.
func (c *controls) lookUpEnd(id session.ID, s *start) tea.Cmd {
	return func() tea.Msg {
		entries, _ := ops.GetHistory.Run(c.Ctx, c.Home, ops.HistoryRequest{}) // the next status asks again
		i := slices.IndexFunc(entries, func(e session.Entry) bool { return e.ID == id && e.Ended.After(s.asked) })
		if i < 0 {
			return kit.Quiet(kit.Just(func() { s.looking = false }))
		}
		e, report := entries[i], kit.Result(kit.Just(func() {}))
		failed := e.Reason == session.Failed || e.SetupExit != 0 || e.ExitCode != nil && *e.ExitCode != 0
		if e.Reason != session.Closed && (failed || e.Ended.Sub(s.asked) < earlyEnd) {
			report = c.reportEnd(e.Facts, e.Outcome)
		}
		return kit.Result(func() tea.Cmd {
			delete(c.starts, id)
			return report()
		})
	}
}

// reportEnd reads the program's last lines, so it runs in the background.
func (c *controls) reportEnd(f session.Facts, how string) kit.Result {
	shown, err := ops.GetOutput.Run(c.Ctx, c.Home, ops.OutputRequest{InSession: ops.In(f.ID), Size: previewBytes})
	last := kit.Last(lastLines, kit.Text.Lines(strings.TrimSpace(plain.Output(shown.Text))))
	if err != nil {
		last = kit.Bad.Lines(err.Error())
	} else if last[0].Width() == 0 && len(last) == 1 {
		last = kit.Muted.Lines("It printed nothing.")
	}
	return func() tea.Cmd {
		c.Toast.Message = ""
		g := c.NewDialog(pane.Mention(f)+" has stopped", kit.Button{Label: "OK", Keys: "esc"})
		g.Border, g.Width = kit.Bad, 78
		return c.Report(g.Saying(append([]kit.Line{kit.Bad.Of(f.Program + ": " + how + "."), nil}, last...)...))
	}
}
