package kit

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
)

// Matches is whether text has each word of a query, in any order and letter case.
func Matches(text, query string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}

// offered is the choices that fit what was typed. Going through them does not narrow them further.
func (f *Field) offered() []Choice {
	if f.query == "" {
		return f.Choices
	}
	return slices.DeleteFunc(slices.Clone(f.Choices), func(c Choice) bool { return c.Value == "" || !Matches(c.Name, f.query) })
}

func (f *Field) narrow() {
	if f.IsValue != nil {
		_, f.query = f.split()
	}
}

// completion is the choice that takes the place of a search, if that is what the field holds.
func (f *Field) completion() (Choice, bool) {
	_, last := f.split()
	if f.IsValue == nil || last == "" || last != f.query || f.IsValue(last) {
		return Choice{}, false
	}
	offered := f.offered()
	if len(offered) == 0 {
		return Choice{}, false
	}
	return offered[0], true
}

func (f *Field) complete() bool {
	c, found := f.completion()
	if found {
		f.pick(c)
	}
	return found
}

// drawList keeps its height while the choices narrow, so that the form stays still.
func (f *Field) drawList(width int, focus func() tea.Cmd) []Line {
	rows, offered, chosen := min(len(f.Choices), 5), f.offered(), f.Chosen()
	if _, found := f.completion(); found {
		chosen = 0
	}
	first := max(min(chosen-rows/2, len(offered)-rows), 0)
	var lines []Line
	for i, c := range offered[first:min(first+rows, len(offered))] {
		name := Muted.Of(" " + c.Name)
		if first+i == chosen {
			name = Accent.Of("[" + c.Name + "]")
		}
		lines = append(lines, name.Clip(width).Clickable(func() tea.Cmd { f.pick(c); return focus() }))
	}
	count := "Type to filter"
	if f.query != "" {
		count = plain.Count(len(offered), "choice")
	}
	return append(Exactly(rows, lines), Muted.Of(" "+Dotted(count, Gist(f.Help))).Clip(width))
}
