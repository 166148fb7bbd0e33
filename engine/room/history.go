package room

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"multichat/engine/fault"
)

// All asks for every message.
const All = 1<<31 - 1

// Page is a stretch of a chat's history, oldest first.
type Page struct {
	Messages []Message `json:"messages"`
	// Before is the cursor for the page before this one, or empty at the start.
	Before  string `json:"before"`
	Total   int    `json:"total"`   // messages in the whole history
	Damaged int    `json:"damaged"` // records that were passed over
}

// Messages reads up to limit messages from before a cursor, or the latest if
// the cursor is empty. Its cost follows limit, and not the history's length.
func (s *Store) Messages(ctx context.Context, room, chat, before string, limit int) (Page, error) {
	if err := checkRange("the limit", limit, 1, All); err != nil {
		return Page{}, err
	}
	from := cursor{end: tail, left: All}
	if before != "" {
		if _, err := fmt.Sscanf(before, cursorFormat, &from.end, &from.left, &from.gone); err != nil || from.end < 0 || from.left < 0 {
			return Page{}, fault.Invalid("CURSOR_INVALID", "%q is not a cursor", clip(before, MaxName)).Next(`Pass the "before" of the last page.`)
		}
	}
	var l *lane
	err := s.withChat(ctx, room, chat, func(h *held, c *Chat) (err error) {
		from.end = min(from.end, transcriptIn(h.dir, c.ID).size())
		l, err = h.lane(c.ID)
		return err
	})
	if err != nil {
		return Page{}, err
	}
	page, err := l.transcript.page(from, limit)
	page.Total = l.Count
	return page, err
}

// A cursor is the end of a line, and how many of its messages are still unread.
type cursor struct {
	end  int64
	left int
	gone replacement // as it was before that line
}

const cursorFormat = "%d-%d-%d"

// A replacement is the prompt whose earlier turns no longer stand, for one who reads backwards.
type replacement PromptID

// covers says whether a turn has been replaced. It must be shown each turn, last first.
func (r *replacement) covers(e entry) bool {
	if len(e.Messages) == 0 {
		return false
	}
	if cmp.Or(e.Messages[0].Replaces, e.promptID()) == PromptID(*r) && *r != 0 {
		return true
	}
	if answered(e.Messages) {
		*r = replacement(e.Messages[0].Replaces)
	}
	return false
}

// promptID works one out for a turn of a release that kept none.
func (e entry) promptID() PromptID {
	if first := e.Messages[0]; first.PromptID != 0 || first.From != "" {
		return cmp.Or(first.PromptID, PromptID(first.Time.UnixMicro()))
	}
	return PromptID(e.Origin)
}

// shown is a turn for a reader: each message tied to its prompt, and without what only a backend can read.
func (e entry) shown(replaced bool) []Message {
	for i := range e.Messages {
		m := &e.Messages[i]
		m.PromptID, m.Replaced, m.Echo = e.promptID(), replaced, ""
		for j := range m.ToolCalls {
			m.ToolCalls[j].Echo = ""
		}
	}
	return e.Messages
}

// lastTurn is empty if there is none.
func (t transcript) lastTurn() (turn []Message, err error) {
	_, err = t.backwards(tail, func(e entry, _ int64) bool {
		turn = e.shown(false)
		return len(turn) == 0
	})
	return turn, err
}

func (t transcript) page(from cursor, limit int) (page Page, err error) {
	page.Messages = []Message{}
	page.Damaged, err = t.backwards(from.end, func(e entry, end int64) bool {
		left, gone := len(e.Messages), from.gone
		e.shown(from.gone.covers(e))
		if end == from.end {
			left = min(left, from.left)
		}
		for ; left > 0 && len(page.Messages) < limit; left-- {
			page.Messages = append(page.Messages, e.Messages[left-1])
		}
		if left > 0 {
			page.Before = fmt.Sprintf(cursorFormat, end, left, gone)
		}
		return left == 0
	})
	slices.Reverse(page.Messages)
	return page, err
}

// turns reads the latest whole turns that hold no more than limit messages. It
// leaves out those that were replaced, and those that the next one replaces.
func (t transcript) turns(limit int, replaced PromptID) ([]Message, error) {
	var turns [][]Message
	gone := replacement(replaced)
	_, err := t.backwards(tail, func(e entry, _ int64) bool {
		if gone.covers(e) {
			return true
		}
		if limit -= len(e.Messages); limit >= 0 {
			turns = append(turns, e.Messages)
		}
		return limit > 0
	})
	slices.Reverse(turns)
	return slices.Concat(turns...), err
}

// bounded drops the oldest turns of history until it and the turn so far fit
// the limit. Whole turns go, so no tool call is parted from its result.
func bounded(history, turn []Message, limit int) []Message {
	start := min(max(len(history)+len(turn)-limit, 0), len(history))
	for start < len(history) && history[start].Role != RoleUser {
		start++
	}
	return slices.Concat(history[start:], turn)
}
