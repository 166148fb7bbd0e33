package rooms

import (
	"cmp"
	"slices"
	"time"

	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

func chatFacts(width int, chat room.ChatView, slot kit.Line) kit.Line {
	model := kit.Muted.Of(string(chat.Model))
	if chat.Model == "" {
		model = kit.Warn.Of("no model chosen")
	}
	var elapsed, tokens string
	if chat.Live != nil {
		elapsed = plain.Duration(time.Since(chat.Live.Began))
	}
	if chat.Usage.Input+chat.Usage.Output > 0 {
		tokens = chat.Usage.Tokens() + " tok"
	}
	return kit.Spread(width, kit.Join(slot, model), kit.Muted.Of(" "+kit.Dotted(elapsed, tokens, chat.Usage.Price())))
}

// chatFoot is what stays in view however the chat is scrolled: its queue and its error.
func chatFoot(width int, chat room.ChatView) []kit.Line {
	if chat.Queue == 0 {
		return nil
	}
	count := kit.Warn.F("%d queued ", chat.Queue)
	next := chat.Queued[0]
	lines := []kit.Line{kit.Join(count, kit.Rule.Repeat("─", width-count.Width())), kit.Join(kit.Muted.Of(cmp.Or(next.From, "You")+": "), kit.Text.Of(kit.Gist(next.Content)))}
	if chat.Error == "" {
		return lines
	}
	return slices.Concat(lines, kit.Bad.Of(kit.Gist(chat.Error)).Wrap(width), kit.Muted.Of(kit.Gist(chat.Hint)).Wrap(width))
}
