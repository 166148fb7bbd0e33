package sessions

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

// controls is what can be done to a session, from any pane or page of this package.
type controls struct {
	*pane.Context
	point  func(session.ID) // selects its row, once it has one
	drafts map[session.ID]string
	starts map[session.ID]*start
	seen   map[session.ID]time.Time // the call that was last marked as seen
}

func newControls(c *pane.Context, point func(session.ID)) *controls {
	return &controls{Context: c, point: point, drafts: map[session.ID]string{}, starts: map[session.ID]*start{}, seen: map[session.ID]time.Time{}}
}

// actionsOn are the keys for one session. Those that can act on several take chosen, and call done once they have.
func (c *controls) actionsOn(r row, chosen []row, done func()) []kit.Action {
	told, closed, closeLabel := only(chosen, row.takesPrompts), only(chosen, row.closable), "close"
	if len(closed) == len(only(closed, row.interrupted)) {
		closeLabel = "dismiss"
	}
	return append([]kit.Action{
		c.attachAction("enter", r),
		kit.Bind("a", "answer", "Answer its question, in the inbox", func() tea.Cmd { return c.OpenInbox(r.View) }).When(r.ours() && r.is(agent.NeedsYou)),
		kit.Bind("t", "tell", "Send a prompt to it, or to the marked", func() tea.Cmd { return c.askPrompt(told, done) }).When(len(told) > 0),
		kit.Bind("u", "unqueue", "Drop its queued prompts, after asking", func() tea.Cmd { return c.askUnqueue(r) }).When(r.hasQueue()),
		kit.Bind("x delete", closeLabel, "Close or dismiss it, or the marked", func() tea.Cmd { return c.askClose(closed, done) }).When(len(closed) > 0),
		review.CompareAction(c.Context, namesOf(chosen)),
	}, c.lastingActions(r, chosen, done)...)
}

// lastingActions are those of actionsOn that a finished session has too.
func (c *controls) lastingActions(r row, chosen []row, done func()) []kit.Action {
	resumed, label := only(chosen, row.resumable), "resume"
	if len(resumed) == len(only(resumed, row.running)) {
		label = "restart"
	}
	return slices.Concat([]kit.Action{
		kit.Bind("r", label, "Resume it, or start its agent again", func() tea.Cmd { done(); return c.resume(resumed) }).When(len(resumed) > 0),
		review.DiffAction(c.Context, r.named(), r.hasFiles() || r.resumable()),
		review.MergeAction(c.Context, r.named(), r.landable()),
		review.CommitAction(c.Context, r.named(), r.landable()),
		review.SyncAction(c.Context, r.named(), r.landable()),
		review.PushAction(c.Context, r.named(), r.landable()),
		review.LandAction(c.Context, namesOf(only(chosen, row.landable)), done),
	}, review.CheckActions(c.Context, r.named(), r.hasFiles()), c.WorkspaceActions(r.ID, r.hasFiles() && (r.running() || r.end != nil), r.hasFiles()), []kit.Action{
		kit.Bind("N f2", "rename", "Change its task", func() tea.Cmd { return c.askRename(r) }).When(r.ours()),
	})
}

func (c *controls) attachAction(key string, r row) kit.Action {
	label := "attach"
	if r.Kind != session.KindTerminal {
		label = "follow"
	}
	return kit.Bind(key, label, "Attach, or follow a chat; Ctrl-] returns", func() tea.Cmd { return c.Attach(r.ID) }).When(r.running())
}

// Attach hands the terminal to a session until the user detaches or it ends.
func (c *controls) Attach(id session.ID) tea.Cmd {
	delete(c.starts, id) // the viewer shows how it goes
	return c.HandOver(func() (string, error) {
		viewer, err := c.Home.Attach(c.Ctx, ops.In(id), false, c.Streams)
		if err == nil {
			err = viewer.Run()
		}
		return viewer.Outcome().String(), err
	})
}

// MarkSeen is for a page that the user has opened on that session.
func (c *controls) MarkSeen(v session.View) tea.Cmd {
	if v.Agent == nil || !v.Agent.Unseen || c.seen[v.ID].Equal(v.Agent.Since) {
		return nil
	}
	c.seen[v.ID] = v.Agent.Since
	return func() tea.Msg {
		_, _ = ops.MarkSeen.Run(c.Ctx, c.Home, ops.In(v.ID)) // if it fails, the session stays in the inbox
		return nil
	}
}

func (c *controls) askRename(r row) tea.Cmd {
	task := kit.Filled(r.Task, kit.Field{Label: "Task", Help: "Its branch and its folder keep their names"})
	return c.Ask(c.ChangeForm("Rename "+r.mention(), "Rename", []*kit.Field{task}, func(*kit.Reading) kit.FormChange {
		request := ops.RenameRequest{InSession: ops.In(r.ID), Task: task.String()}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			_, err := ops.Rename.Run(ctx, c.Home, request)
			return nil, err
		}
	}))
}

// HostSize is the size for a new terminal. With the preview's width, its lines show there as they were written.
func (c *controls) HostSize() ops.Size {
	return ops.Size{Columns: screenWidth(c.Width), Rows: c.Height}
}
