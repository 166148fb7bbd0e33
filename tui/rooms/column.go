package rooms

import (
	"slices"
	"time"

	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

// messageBatch is how many messages are read at first, and on each scroll past the top.
const messageBatch = 40

// extent is which part of a chat's history a column has, or wants.
type extent struct {
	loaded  bool
	updated time.Time
	from    int // how many messages before it are left out
	earlier bool
}

func (h extent) lacks(chat room.ChatView) bool {
	return !h.loaded || h.earlier || !h.updated.Equal(chat.Updated)
}

// start stays put as the chat grows, so that nothing moves under a reader.
func (h extent) start(chat room.ChatView) int {
	switch {
	case !h.loaded || h.from >= chat.MessageCount:
		return max(chat.MessageCount-messageBatch, 0)
	case h.earlier:
		return max(h.from-messageBatch, 0)
	}
	return h.from
}

type chatHistory struct {
	room.Page
	extent
}

// columnLook is how the page wants its columns drawn.
type columnLook struct {
	focused, thinking bool
	slot              kit.Line
}

// A chatColumn shows one chat. It is anchored at its end, where answers stream in.
type chatColumn struct {
	history    chatHistory
	past, live bubbles
	laid       []kit.Line // all of past, as laidFor
	laidFor    bubbleKey

	back        int // lines between the view and the end
	page, total int
	prepended   bool
	seen        time.Time // the end of the turn that the inbox was last told of
}

func (c *chatColumn) extent() extent { return c.history.extent }

func (c *chatColumn) take(h chatHistory) {
	c.prepended = h.from < c.history.from
	c.history, c.laidFor = h, bubbleKey{}
}

func (c *chatColumn) scroll(by int) {
	furthest := max(c.total-c.page, 0)
	c.back = min(max(c.back-by, 0), furthest)
	if by < 0 && c.back == furthest && c.history.from > 0 {
		c.history.earlier = true
	}
}

func (c *chatColumn) lastAnswer() string {
	for _, m := range slices.Backward(c.history.Messages) {
		if m.Role == room.RoleAssistant && m.Content != "" {
			return m.Content
		}
	}
	return ""
}

func (c *chatColumn) draw(width, height int, chat room.ChatView, look columnLook) []kit.Line {
	inner := max(width-4, 2)
	top, foot := []kit.Line{chatFacts(inner, chat, look.slot)}, chatFoot(inner, chat)
	foot = foot[:min(len(foot), max(height-4, 0))]
	c.page = max(height-2-len(top)-len(foot), 0)
	blocks := c.blocks(inner, chat, look)
	total := 0
	for _, block := range blocks {
		total += len(block)
	}
	if c.back > 0 && !c.prepended {
		c.back += total - c.total
	}
	c.total, c.prepended = total, false
	c.scroll(0)
	first := max(total-c.page-c.back, 0)

	border, name := kit.Rule, kit.Strong.Of(chat.Name)
	if look.focused {
		border, name = kit.Accent, kit.Accent.Bolder().Of("› "+chat.Name)
	}
	state := chatState(chat)
	title := kit.Join(name.Clip(max(width-8-state.Width(), 1)), kit.Gap(2), state)
	lines := kit.Box(width, border, title, slices.Concat(top, kit.Exactly(c.page, window(blocks, first, c.page)), foot))
	for y := 0; y < c.page && total > c.page; y++ {
		if bar := kit.Scrollbar(y, first, c.page, total); bar.String() == "┃" {
			lines[2+y] = kit.Join(lines[2+y].Cut(0, width-1), bar)
		}
	}
	return lines
}

// blocks are the column's lines in pieces, which are not joined since most are out of view.
func (c *chatColumn) blocks(width int, chat room.ChatView, look columnLook) [][]kit.Line {
	var blocks [][]kit.Line
	if c.history.from > 0 {
		blocks = append(blocks, []kit.Line{kit.Muted.Of("↑ " + plain.Count(c.history.from, "earlier message"))})
	}
	if c.history.Damaged > 0 {
		blocks = append(blocks, kit.Warn.Of("! Left out: "+plain.Count(c.history.Damaged, "damaged record")).Wrap(width))
	}
	if key := (bubbleKey{width: width, whole: look.thinking}); key != c.laidFor {
		c.laid, c.laidFor = slices.Concat(c.past.draw(width, c.history.Messages, look.thinking)...), key
	}
	blocks = append(blocks, c.laid)
	if chat.Live != nil {
		blocks = append(blocks, c.drawLive(width, chat, look.thinking)...)
	}
	if broken := chat.BrokenTurn(); broken != nil {
		blocks = append(blocks, c.live.draw(width, broken, look.thinking)...)
	}
	if chat.Approval != nil {
		blocks = append(blocks, drawApproval(width, chat))
	}
	if n := len(c.history.Messages); chat.Stopped && (n == 0 || c.history.Messages[n-1].Finish != room.FinishStopped) {
		blocks = append(blocks, []kit.Line{nil}, kit.Warn.Of("! Its last prompt was stopped.").Wrap(width))
	} else if len(c.laid) == 0 && c.history.loaded && chat.State == room.Settled {
		blocks = append(blocks, []kit.Line{nil, kit.Muted.Of("Nothing has been asked yet.")})
	}
	return blocks
}

func (c *chatColumn) drawLive(width int, chat room.ChatView, whole bool) [][]kit.Line {
	live := chat.Live
	blocks := c.live.draw(width, live.Messages, whole)
	if live.Earlier > 0 {
		blocks = slices.Insert(blocks, blocksInBubble, []kit.Line{nil, kit.Muted.Of("… " + plain.Count(live.Earlier, "earlier message"))})
	}
	switch {
	case live.Starting:
		return append(blocks, []kit.Line{nil, kit.Muted.Of("Its server is starting…")})
	case live.Retrying != "":
		return append(blocks, []kit.Line{nil}, kit.Warn.Of(kit.Gist(live.Retrying)).Wrap(width))
	case live.Messages[len(live.Messages)-1].Role != room.RoleAssistant && chat.Approval == nil:
		return append(blocks, []kit.Line{nil, kit.Muted.Of("Waiting for the model…")})
	}
	return blocks
}

func window(blocks [][]kit.Line, first, height int) []kit.Line {
	var lines []kit.Line
	for _, block := range blocks {
		if first < len(block) {
			lines = append(lines, block[max(first, 0):min(max(first, 0)+height-len(lines), len(block))]...)
		}
		first -= len(block)
	}
	return lines
}
