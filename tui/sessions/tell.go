package sessions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/tui/kit"
)

// askPrompt sends one prompt to these agents. After a refusal the form stays, for those that have not had it.
func (c *controls) askPrompt(rows []row, done func()) tea.Cmd {
	prompt := kit.Filled(c.drafts[rows[0].ID], kit.Field{Label: "Prompt", Rows: 6, Help: "A busy agent gets it when its turn ends"})
	f := &kit.Form{Window: c.Window, Verb: "Send", Fields: []*kit.Field{prompt}}
	address := func(to []row) {
		rows, f.Title, f.Intro = to, "Tell "+these(to, "agent"), nil
		for _, r := range to {
			f.Intro = append(f.Intro, kit.Join(stateCell(r).Fit(11), r.title()))
		}
	}
	address(rows)
	f.Cancelled = func() { c.drafts[rows[0].ID] = prompt.String() }
	f.Send = func() tea.Cmd {
		to, text := rows, prompt.String()
		return c.tell(to, text, func(refused []row, err error) tea.Cmd {
			for _, r := range to {
				delete(c.drafts, r.ID)
			}
			if err == nil {
				done()
				return f.Done(nil)
			}
			for _, r := range refused { // so that it outlasts the form, which the user must leave to answer a question
				c.drafts[r.ID] = text
			}
			address(refused)
			return f.Done(err)
		})
	}
	return c.Ask(f)
}

// tell says who has had the prompt. then is given those that have not, and why.
func (c *controls) tell(rows []row, text string, then func(refused []row, err error) tea.Cmd) tea.Cmd {
	return c.WorkThen("Sending to "+mentions(rows), func(ctx context.Context) kit.Result {
		all, err := ops.TellAll.Run(ctx, c.Home, ops.TellAllRequest{Text: text, Sessions: idsOf(rows)})
		if len(all) == 0 {
			return func() tea.Cmd { return then(rows, err) }
		}
		var said, reasons []string
		var refused []row
		var code fault.Code
		for _, told := range all {
			r := rows[slices.IndexFunc(rows, func(r row) bool { return r.ID == told.Session })]
			switch told.Delivery {
			case ops.Delivered:
				said = append(said, "Sent to "+r.mention()+".")
			case ops.Queued:
				said = append(said, "Queued for "+r.mention()+".")
			default:
				refused, reasons, code = append(refused, r), append(reasons, told.Error), cmp.Or(code, told.Code)
			}
		}
		if refused != nil {
			err = fault.Failed(code, "%s", strings.Join(reasons, "\n")).Next("Your text is kept, also if you leave to see to that.")
		}
		return func() tea.Cmd { return tea.Batch(then(refused, err), c.Toast.Say(kit.Good, strings.Join(said, " "))) }
	})
}

func (c *controls) askUnqueue(r row) tea.Cmd {
	lines := []kit.Line{r.title(), nil}
	for i, prompt := range gists(r.Agent.Queued) {
		lines = append(lines, kit.Join(kit.Muted.F("%d. ", i+1), kit.Text.Of(prompt)))
	}
	return c.Confirm("Drop "+plain.Count(len(r.Agent.Queued), "queued prompt")+"?", "Drop", func() tea.Cmd {
		return c.Work("Dropping the queue of "+r.mention(), func(ctx context.Context) (string, error) {
			told, err := ops.Tell.Run(ctx, c.Home, ops.TellRequest{InSession: ops.In(r.ID), Clear: true})
			return fmt.Sprintf("Dropped %s of %s.", plain.Count(len(told.Dropped), "prompt"), r.mention()), err
		})
	}, lines...)
}
