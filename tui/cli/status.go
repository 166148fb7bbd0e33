package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) statusCommand() *cobra.Command {
	return a.reports(bind(a, "status", "Show the live sessions, and the interrupted ones", a.showStatus))
}

// showStatus always tells a person of the interrupted sessions. A script that polls pays for them only if it asks.
func (a *app) showStatus(ctx context.Context, in ops.StatusRequest) error {
	in.Interrupted = in.Interrupted || !a.json
	return show(ctx, a, ops.GetStatus, in, a.printOverview)
}

func (a *app) printStatus(status ops.Status) {
	a.say("%d of %d slots in use", len(status.Sessions), status.Capacity)
	if len(status.Sessions) == 0 {
		a.say("Start one with multichat session, or paste what multichat prompt prints into a chat.")
		return
	}
	rows := [][]string{{"CHAT", "PROJECT", "ACTIVITY", "DETAIL", "TIME", "GIT", "REVIEW", "PORT", "TASK"}}
	reviewed := false
	for _, view := range status.Sessions {
		state, detail := string(view.State), view.Detail()
		if view.Agent != nil {
			state, detail = string(view.Agent.State), view.Agent.Words()
			if view.Waiting != "" || view.Kind == session.KindRoom && view.Command != "" {
				detail += ": " + view.Detail()
			}
		}
		var words []string
		for _, s := range ops.StandingsOf(view, status.Sessions).Brief() {
			words, reviewed = append(words, s.Word), true
		}
		rows = append(rows, []string{
			view.Label(), view.ProjectName, state, plain.Clip(detail, 100),
			plain.Duration(time.Since(view.Since)), view.Git.Text, strings.Join(words, " "), strconv.Itoa(view.Port), view.Task,
		})
	}
	if column := slices.Index(rows[0], "REVIEW"); !reviewed {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	a.table(rows)
	if i := slices.IndexFunc(status.Sessions, func(v session.View) bool { return v.Account != "" }); i >= 0 {
		a.say("[R] runs as the restricted account %s.", status.Sessions[i].Account)
	}
	for _, view := range status.Sessions {
		if view.Call() != "" {
			a.say("%s %s.", view.Slot, view.Call())
		}
		if len(view.Ports) > 1 || slices.ContainsFunc(view.Ports, func(p session.PortView) bool { return p.Listening }) {
			a.say("%s: %s", view.Slot, plain.Line(describePorts(view.Ports)))
		}
		for _, s := range ops.StandingsOf(view, status.Sessions) {
			if s.Topic != ops.OfConflict { // which is among the warnings
				a.say("%s: %s", view.Slot, plain.Line(plain.Clip(s.String(), 300)))
			}
		}
		for _, warning := range view.Warnings {
			a.say("Warning, %s: %s", view.Slot, plain.Line(warning))
		}
	}
}

func describePorts(ports []session.PortView) string {
	var parts []string
	for _, p := range ports {
		part := p.Variable() + " " + strconv.Itoa(p.Port)
		if p.UsedBy != "" {
			part += " is used by " + p.UsedBy
		} else if p.Listening {
			part += " is listening"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
