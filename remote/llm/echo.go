package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"multichat/engine/room"
)

// An object is JSON of which we need not know the fields. Its numbers are json.Number.
type object = map[string]any

// growing is a string that comes in fragments.
type growing struct{ strings.Builder }

func (g *growing) MarshalJSON() ([]byte, error) { return json.Marshal(g.String()) }

func textOf(value any) string {
	if g, ok := value.(*growing); ok {
		return g.String()
	}
	text, _ := value.(string)
	return text
}

// An echo is what a server attaches to a message or a call, put together from
// fragments as it would be in an answer that was not streamed.
type echo struct {
	fields object
	size   int
}

// take keeps each field of a fragment but the ones named.
func (e *echo) take(fragment object, but ...string) {
	for name, value := range fragment {
		if value == nil || slices.Contains(but, name) {
			continue
		}
		if e.fields == nil {
			e.fields = object{}
		}
		e.fields[name] = e.merge(name, e.fields[name], value)
	}
}

func (e *echo) merge(name string, old, next any) any {
	if old == nil {
		e.size += len(name) + 1
	}
	switch next := next.(type) {
	case nil:
		return old
	case string:
		return e.grow(name, old, next)
	case object:
		merged, ok := old.(object)
		if !ok {
			merged = object{}
		}
		for name, value := range next {
			if _, isMark := value.(bool); name != "thought" || !isMark { // Gemini's mark is true of one fragment only
				merged[name] = e.merge(name, merged[name], value)
			}
		}
		return merged
	case []any:
		list, ok := old.([]any)
		if !ok {
			list = []any{}
		}
		for _, entry := range next {
			if i := continued(list, entry); i >= 0 {
				list[i] = e.merge("", list[i], entry)
			} else {
				list = append(list, e.merge("", nil, entry))
			}
		}
		return list
	}
	return next
}

// grow adds to prose. A label is repeated whole with each fragment, and anything else may be either.
func (e *echo) grow(name string, old any, next string) *growing {
	text, ok := old.(*growing)
	switch {
	case !ok, next != "" && next != text.String() && slices.Contains([]string{"type", "format", "id", "channel"}, name):
		text = &growing{}
	case next == "", next == text.String() && !isProse(name):
		return text
	}
	text.WriteString(next)
	e.size += len(next)
	return text
}

func isProse(name string) bool {
	return slices.Contains([]string{"reasoning_content", "reasoning", "reasoning_text", "thinking", "text", "summary"}, name)
}

// continued is the block of thinking that a list's next entry goes on with, or -1.
// A signature covers a whole block, and so ends it.
func continued(list []any, entry any) int {
	const interleaved = 8
	next, _ := entry.(object)
	hasProse := func(block object) bool {
		return block["text"] != nil || block["summary"] != nil || block["thinking"] != nil
	}
	if !hasProse(next) && next["signature"] == nil {
		return -1
	}
	index, isNumbered := next["index"].(json.Number)
	for i := len(list) - 1; i >= max(len(list)-interleaved, 0); i-- {
		block, _ := list[i].(object)
		if other, _ := block["index"].(json.Number); other != index && isNumbered {
			continue
		}
		id, nextID := textOf(block["id"]), textOf(next["id"])
		if hasProse(block) && textOf(block["type"]) == textOf(next["type"]) && textOf(block["signature"]) == "" && (id == nextID || id == "" || nextID == "") {
			return i
		}
		break
	}
	return -1
}

// stored leaves out what is empty, unless it must all go back.
func (e *echo) stored(all bool) room.Echo {
	kept := map[string]json.RawMessage{}
	for name, value := range e.fields {
		if data, _ := json.Marshal(value); all && string(data) == `""` || !slices.Contains([]string{`""`, "[]", "{}"}, string(data)) {
			kept[name] = data
		}
	}
	if len(kept) == 0 {
		return ""
	}
	data, _ := json.Marshal(kept)
	return room.Echo(data)
}

// echoed is a stored echo's fields. One that cannot be read has none.
func echoed(stored room.Echo) object {
	var fields object
	if decode([]byte(stored), &fields) != nil || fields == nil {
		return object{}
	}
	return fields
}
