package room

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/state"
)

// The journal holds the tool rounds of a turn that can run commands, in a transcript's
// format, until the turn is recorded. Each line is on the disk before anything follows
// from it. One with no message says that the next call is being given to a host.
func (t transcript) journal() transcript {
	return transcript(strings.TrimSuffix(string(t), transcriptSuffix) + ".journal")
}

// A delivery names an order and the host that got it.
type delivery struct {
	Order OrderID `json:"order"`
	Host  HostID  `json:"host"`
}

// journalled is how far a turn had come.
type journalled struct {
	rounds []Message
	given  delivery // of the first call with no result, if it had one
}

func (l *lane) readJournal() (j journalled, err error) {
	first := true
	damaged, err := l.transcript.journal().backwards(tail, func(e entry, _ int64) bool {
		if e.Origin != l.queue[0].Serial {
			return false
		}
		if j.rounds = append(j.rounds, e.Messages...); first {
			j.given, first = e.Front.Given, false
		}
		return true
	})
	slices.Reverse(j.rounds)
	if damaged > 0 { // so any call may have run
		j.rounds, j.given = paired(j.rounds), delivery{}
	}
	return j, err
}

// paired gives every call a result, and drops the results whose call is lost.
func paired(rounds []Message) (whole []Message) {
	for i, m := range rounds {
		if m.Role == RoleTool {
			continue
		}
		whole = append(whole, m)
		for _, call := range m.ToolCalls {
			result := Message{Role: RoleTool, ToolCallID: call.ID, Content: unknownOutcome, Time: m.Time}
			for _, later := range rounds[i+1:] {
				if later.Role != RoleTool {
					break
				} else if later.ToolCallID == call.ID {
					result = later
				}
			}
			whole = append(whole, result)
		}
	}
	return whole
}

// write adds a line, unless the turn has been stopped. A turn that gets on is forgiven its runners' deaths.
func (t *turn) write(ctx context.Context, e entry) error {
	journal := t.transcript.journal()
	isNew := journal.size() == 0
	e.Origin = t.prompt.Serial
	err := t.step(ctx, func(_ *held, l *lane) error {
		if err := journal.add(e); err != nil || l.Front.Kills == 0 && l.Front.Asked.ID == "" && t.heard == l.Heard {
			return err
		}
		l.Front.Kills, l.Front.Asked, l.Heard = 0, asked{}, t.heard
		return l.save()
	})
	if err == nil && isNew {
		err = state.SyncDir(filepath.Dir(string(journal)))
	}
	return cmp.Or(err, journal.sync())
}

// closeJournal is for after the turn has been recorded.
func (l *lane) closeJournal() error {
	journal := l.transcript.journal()
	if journal.size() == 0 {
		return nil
	}
	// A short last line spares every look at the chat the reading of a long turn.
	if err := cmp.Or(l.save(), l.transcript.sync()); err != nil {
		return err
	}
	return state.Remove(string(journal))
}
