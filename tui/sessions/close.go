package sessions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
)

const dismissNote = "An interrupted session leaves this list. Its worktree is kept, and History can still resume it."

// askClose asks once for all of them. Those that were interrupted are dismissed.
func (c *controls) askClose(rows []row, done func()) tea.Cmd {
	var lines, notes []kit.Line
	for _, r := range rows {
		lines = append(lines, r.title().Clip(2*kit.DialogWidth),
			kit.Join(kit.Gap(2), stateCell(r), kit.Muted.F(" for %s. Git: %s.", plain.Duration(kit.Since(r.CalledAt())), r.Git.Text), queuedNote(r)))
	}
	verb, doing, interrupted := "Dismiss", "Dismissing ", len(only(rows, row.interrupted))
	if interrupted < len(rows) {
		verb, doing, notes = "Close", "Closing ", []kit.Line{nil, kit.Text.Of(session.CloseWarning)}
	}
	if interrupted > 0 {
		notes = append(notes, nil, kit.Text.Of(dismissNote))
	}
	return c.Confirm(verb+" "+these(rows, "session")+"?", verb, func() tea.Cmd {
		done()
		return c.Work(doing+mentions(rows), func(ctx context.Context) (string, error) { return c.closeAll(ctx, rows) })
	}, slices.Concat(lines, notes)...)
}

func queuedNote(r row) kit.Line {
	if !r.hasQueue() {
		return nil
	}
	return kit.Warn.F(" %d queued: a close drops that to the log.", len(r.Agent.Queued))
}

// these names one session, or counts several.
func these(rows []row, noun string) string {
	if len(rows) == 1 {
		return rows[0].mention()
	}
	return plain.Count(len(rows), noun)
}

func mentions(rows []row) string {
	var names []string
	for _, r := range rows {
		names = append(names, r.mention())
	}
	return strings.Join(names, ", ")
}

// closeAll closes them side by side, since each may take its time to save.
func (c *controls) closeAll(ctx context.Context, rows []row) (string, error) {
	said, errs := make([]string, len(rows)), make([]error, len(rows))
	var closing sync.WaitGroup
	for i, r := range rows {
		closing.Go(func() {
			if said[i], errs[i] = c.closeOne(ctx, r); errs[i] != nil && len(rows) > 1 {
				errs[i] = fmt.Errorf("%s: %w", r.mention(), errs[i])
			}
		})
	}
	closing.Wait()
	return strings.Join(said, " "), errors.Join(errs...)
}

func (c *controls) closeOne(ctx context.Context, r row) (string, error) {
	if r.interrupted() {
		_, err := ops.Dismiss.Run(ctx, c.Home, ops.In(r.ID))
		return "Dismissed " + r.mention() + ".", err
	}
	end, err := ops.CloseSession.Run(ctx, c.Home, ops.In(r.ID))
	closed := "Closed " + r.mention()
	if len(end.Killed) > 0 {
		closed += " and " + end.Killed.String()
	}
	if !end.Released {
		return fmt.Sprintf("%s. Its %s lease keeps the slot until that is closed too.", closed, end.Lease), err
	}
	return closed + ".", err
}
