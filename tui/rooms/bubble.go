package rooms

import (
	"cmp"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

// bubbles keep the lines of a run of messages, so that a frame lays out only what has changed.
type bubbles []*bubble

type bubble struct {
	of         bubbleKey
	head, foot []kit.Line
	answer     kit.Markdown
	body       []kit.Line
}

const blocksInBubble = 3

type bubbleKey struct {
	content, thinking string
	time              int64
	width             int
	whole, replaced   bool
}

func (b *bubbles) draw(width int, messages []room.Message, whole bool) (blocks [][]kit.Line) {
	for len(*b) < len(messages) {
		*b = append(*b, new(bubble))
	}
	*b = (*b)[:len(messages)]
	for i, m := range messages {
		one := (*b)[i]
		if key := (bubbleKey{m.Content, m.Thinking, m.Time.UnixNano(), width, whole, m.Replaced}); key != one.of {
			one.lay(width, m, whole)
			one.of = key
		}
		blocks = append(blocks, one.head, one.body, one.foot)
	}
	return blocks
}

func (b *bubble) lay(width int, m room.Message, whole bool) {
	b.head, b.body, b.foot = nil, nil, nil
	if m.Replaced && !whole {
		if m.Role == room.RoleUser {
			b.head = []kit.Line{nil, kit.Muted.Of("↺ Replaced: " + kit.Gist(m.Content)).Clip(width)}
		}
		return
	}
	switch m.Role {
	case room.RoleUser:
		colour := kit.Accent
		if m.From != "" {
			colour = kit.Warn
		}
		b.head = []kit.Line{nil, kit.Join(colour.Of("▌ "), colour.Bolder().Of(m.Speaker()), kit.Muted.Of("  "+m.Time.Local().Format("15:04")))}
		b.body = barred(width, colour.Of("▌ "), kit.Text, m.Content, 12, whole)
		b.foot = drawAttachments(width, 6, colour.Of("▌ "), m.Attachments)
	case room.RoleTool:
		b.body = drawResult(width, m, whole)
	case room.RoleAssistant:
		b.head = append([]kit.Line{nil}, drawThinking(width, m, whole)...)
		b.body = b.answer.Render(m.Content, width)
		for _, call := range m.ToolCalls {
			if command := call.Command(); command != "" {
				b.foot = append(b.foot, barred(width, kit.Accent.Of("$ "), kit.Text, command, 3, whole)...)
			} else {
				b.foot = append(b.foot, barred(width, kit.Accent.Of("→ "), kit.Muted, call.Name+" "+call.Arguments, 2, whole)...)
			}
		}
		if remark := m.Remark(); remark != "" {
			b.foot = append(b.foot, kit.Warn.Of("! "+remark).Wrap(width)...)
		}
		if len(m.ToolCalls) == 0 || whole {
			b.foot = append(b.foot, drawFigures(width, m)...)
		}
	}
}

// drawFigures breaks the line between figures, and never inside one.
func drawFigures(width int, m room.Message) (lines []kit.Line) {
	var row string
	for figure := range strings.SplitSeq(m.Figures(), " · ") {
		if row != "" && kit.Muted.Of(kit.Dotted(row, figure)).Width() > width {
			lines, row = append(lines, kit.Muted.Of(row)), ""
		}
		row = kit.Dotted(row, figure)
	}
	if row == "" {
		return nil
	}
	return append(lines, kit.Muted.Of(row))
}

// drawThinking shows the last of the thinking while that is all there is, and then folds it.
func drawThinking(width int, m room.Message, whole bool) []kit.Line {
	const glimpse = 3
	thought := kit.Style{Tone: kit.Muted.Tone, Italic: true}
	switch {
	case m.Thinking == "":
		return nil
	case whole:
		return append(barred(width, kit.Muted.Of("┆ "), thought, m.Thinking, 0, true), nil)
	case m.Content == "" && m.Model == "":
		lines := thought.Of(kit.Gist(m.Thinking[max(len(m.Thinking)-400, 0):])).Wrap(width)
		return append([]kit.Line{kit.Muted.Of("Thinking…")}, lines[max(len(lines)-glimpse, 0):]...)
	}
	return []kit.Line{thought.Of("Thought for " + plain.Count(len(strings.Fields(m.Thinking)), "word"))}
}

// barred wraps plain text beside a mark. Unless it is wanted whole, it is folded after most lines.
func barred(width int, mark kit.Line, p kit.Style, content string, most int, whole bool) []kit.Line {
	const longest = 32 << 10 // wrapping one line takes a time that grows with its square
	limit := longest
	if !whole {
		limit = (most + 1) * width * 4
	}
	shown := strings.ToValidUTF8(content[:min(len(content), limit)], "")
	lines := kit.WrapAll(width-mark.Width(), p.Lines(cmp.Or(shown, " ")))
	if !whole && len(lines) > most+1 {
		lines = append(lines[:most], kit.Muted.Of("…"))
	} else if len(content) > limit {
		lines = append(lines, kit.Muted.Of("…"))
	}
	for i := range lines {
		if lines[i] = kit.Join(mark, lines[i]); strings.ContainsAny(mark.String(), "←→$") {
			mark = kit.Gap(2)
		}
	}
	return lines
}
