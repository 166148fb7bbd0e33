// Package sessions is the panes of live and finished sessions, a session's own pages, and the inbox.
package sessions

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// Pane lists the live sessions, and under them the interrupted ones.
type Pane struct {
	*controls
	table       kit.Table[row]
	interrupted kit.Feed[interruptions]
	listedFor   []session.ID // the live sessions when those were last asked for
	output      output
	previewing  bool
}

// interruptions hold only for as long as the same sessions are live.
type interruptions struct {
	list   []ops.Interrupted
	beside []session.ID
}

func New(c *pane.Context) *Pane {
	p := &Pane{}
	p.table = kit.Table[row]{Columns: slotColumns(), Key: func(r row) string { return string(r.ID) }, Open: p.inspect}
	p.table.Grace = 10 * time.Second // between live and interrupted, a session is on neither list for a moment
	p.controls = newControls(c, func(id session.ID) { p.table.Awaited = string(id) })
	return p
}

func (p *Pane) liveIDs() (ids []session.ID) {
	for _, v := range p.Sessions() {
		ids = append(ids, v.ID)
	}
	return ids
}

func (p *Pane) Poll() tea.Cmd {
	if r, ok := p.table.Selected(); ok && p.previewing {
		return tea.Batch(p.pollInterrupted(), p.output.poll(p.Context, r.Facts, previewBytes))
	}
	return p.pollInterrupted()
}

// pollInterrupted costs nothing while there are none: one can only come of a live session that goes.
func (p *Pane) pollInterrupted() tea.Cmd {
	if !p.Status.Loaded {
		return nil
	}
	live := p.liveIDs()
	if !slices.Equal(live, p.listedFor) {
		p.listedFor = live
		p.interrupted.Expire()
	}
	if len(p.interrupted.Value.list) > 0 {
		pane.OnChange(p.Context, &p.interrupted)
	}
	return p.interrupted.Poll(p.Window, kit.UntilExpired, func(ctx context.Context) (interruptions, error) {
		list, err := ops.ListInterrupted.Run(ctx, p.Home, ops.Nothing{})
		return interruptions{list, live}, err
	})
}

func (p *Pane) rows() []row {
	var rows []row
	for _, v := range p.Sessions() {
		rows = append(rows, p.liveRow(v))
	}
	for _, one := range p.interrupted.Value.list {
		if _, resumed := p.Session(one.ID); !resumed {
			rows = append(rows, interruptedRow(one))
		}
	}
	return rows
}

func (p *Pane) Actions() []kit.Action {
	r, found := p.table.Selected()
	actions := slices.Concat(p.actionsOn(r, p.table.Chosen(), p.table.Unmark), []kit.Action{
		kit.Bind("A", "resume all", "Resume every interrupted session", p.resumeAll).When(slices.ContainsFunc(p.table.Rows, row.interrupted)),
		kit.Bind("n", "new", "Start an agent or a shell in a session", p.launch),
		kit.Bind("i", "details", "Show its facts, Git state and output", p.inspect).When(found),
		kit.Bind("enter", "", "", p.inspect).When(r.interrupted()),
	}, p.table.Marking(), []kit.Action{
		kit.Bind("c", "chat prompt", "Copy the prompt to paste into a chat", p.copyPrompt),
		p.linkAction(r),
	}, p.table.Actions())
	if len(p.table.Marked()) > 0 {
		return kit.Foremost("t I x r d v V", actions)
	}
	return kit.Foremost(r.needs(), actions)
}

func (p *Pane) inspect() tea.Cmd {
	r, _ := p.table.Selected()
	return p.Open(&detailPage{controls: p.controls, last: r})
}

func (p *Pane) Draw(width, height int) []kit.Line {
	p.table.Set(p.rows())
	r, found := p.table.Selected()
	trouble := p.interrupted.Trouble(width)
	if !found {
		if trouble != nil || p.Status.Err != nil || !p.interrupted.Loaded || len(p.interrupted.Value.beside) > 0 {
			return trouble
		}
		return p.welcome(width, height)
	}
	height -= len(trouble)
	if p.previewing = height >= heightForPreview; !p.previewing {
		return append(trouble, p.table.Above(width, height, kit.Footnote(width, 1, r.title(), r.footnote().Clip(width-2)))...)
	}
	rows := min(max(len(p.table.Rows)+1, height/4), height-previewHeight)
	if height-rows > 2*previewHeight {
		rows++
	}
	return slices.Concat(trouble, kit.Exactly(rows, p.table.Draw(width, rows)), p.preview(width, height-rows, r))
}

// Selected is the session that an operation's form starts with.
func (p *Pane) Selected() session.Facts {
	r, _ := p.table.Selected()
	return r.named()
}
