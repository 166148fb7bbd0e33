package room

import (
	"slices"
	"strings"
)

// A window is what the model sees of a chat. What is taken out of it stays out for the
// rest of the try, so that the start of each request is one that the server has cached.
type window struct {
	history, own []Message
	note         string // for the user, once it has shrunk
}

const droppedOutput = "[This output was dropped to make room in the context.]"

// shrink takes out up to a third, of the one kind of thing that is least missed.
// It is false once nothing more can go.
func (w *window) shrink() bool {
	latest := len(w.own) // where the results of the latest round begin
	for w.own[latest-1].Role == RoleTool {
		latest--
	}
	w.note = "The context was full, so the model was no longer sent the oldest command output and steps."
	third := (sizeOf(w.history) + sizeOf(w.own)) / 3
	switch {
	case dropOutputs(w.own[:latest], dropOutputs(w.history, third)) < third:
	case sizeOf(w.own[latest:]) > third && halve(w.own[latest:]):
	case w.dropRounds(latest-1, third):
	case len(w.history) > 0:
		for left := third; len(w.history) > 0 && (left >= 0 || w.history[0].Role != RoleUser); w.history = w.history[1:] {
			left -= sizeOf(w.history[:1])
		}
	default:
		return halve(w.own[latest:])
	}
	return true
}

func sizeOf(messages []Message) (size int) {
	for _, m := range messages {
		size += len(m.Content) + len(m.Echo)
		for _, call := range m.ToolCalls {
			size += len(call.Arguments) + len(call.Echo)
		}
	}
	return size
}

// dropOutputs goes from the oldest, and returns how much of want is still wanted.
func dropOutputs(messages []Message, want int) int {
	for i := range messages {
		if m := &messages[i]; want > 0 && m.Role == RoleTool && len(m.Content) > len(droppedOutput) {
			want, m.Content = want-len(m.Content)+len(droppedOutput), droppedOutput
		}
	}
	return want
}

// dropRounds takes out whole rounds, oldest first, and leaves the prompts, the answers and own from index keep on.
func (w *window) dropRounds(keep, want int) (dropped bool) {
	going := false
	old := func(m Message) bool {
		if m.Role != RoleTool {
			going = len(m.ToolCalls) > 0 && (want > 0 || !dropped)
		}
		if going {
			want, dropped = want-sizeOf([]Message{m}), true
		}
		return going
	}
	sift := func(messages []Message) (left []Message) {
		for _, m := range messages {
			if !old(m) {
				left = append(left, m)
			}
		}
		return left
	}
	w.history = sift(w.history)
	w.own = slices.Concat(sift(w.own[:keep]), w.own[keep:])
	return dropped
}

// halve cuts the middle out of each result that is not already short.
func halve(results []Message) (cut bool) {
	for i := range results {
		if text := results[i].Content; len(text) > 400 {
			results[i].Content, cut = ends(text, len(text)/2), true
		}
	}
	return cut
}

// ends is the head and the tail of text, in about size bytes.
func ends(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/3]+"\n[…]\n"+text[len(text)-size*2/3:], "")
}
