package kit

import "slices"

// Marked is the rows that the user has marked, in the table's order.
func (t *Table[T]) Marked() []T {
	var marked []T
	for _, row := range t.Rows {
		if slices.Contains(t.marks, t.Key(row)) {
			marked = append(marked, row)
		}
	}
	return marked
}

// Chosen is what a key acts on: the marked rows, or with none the selected one.
func (t *Table[T]) Chosen() []T {
	if row, ok := t.Selected(); ok && len(t.marks) == 0 {
		return []T{row}
	}
	return t.Marked()
}

func (t *Table[T]) Unmark() { t.marks = nil }

// Marking is the keys for a table whose rows can be acted on together.
func (t *Table[T]) Marking() []Action {
	all := "mark all"
	if len(t.marks) > 0 {
		all = "unmark"
	}
	return []Action{
		Bind("v insert", "mark", "Mark or unmark the row, and go down", Just(t.toggle)).When(len(t.Rows) > 1 || len(t.marks) > 0),
		Bind("V", all, "Mark all rows, or none", Just(t.toggleAll)).When(len(t.Rows) > 1 || len(t.marks) > 0),
		Bind("esc", "", "", Just(t.Unmark)).When(len(t.marks) > 0),
	}
}

func (t *Table[T]) toggle() {
	if i := slices.Index(t.marks, t.chosen); i >= 0 {
		t.marks = slices.Delete(t.marks, i, i+1)
	} else {
		t.marks = append(t.marks, t.chosen)
	}
	t.move(1)
}

func (t *Table[T]) toggleAll() {
	if len(t.marks) > 0 {
		t.Unmark()
		return
	}
	for _, row := range t.Rows {
		t.marks = append(t.marks, t.Key(row))
	}
}

// mark stands before a row, or before the heading at -1. It takes no room until a row is marked.
func (t *Table[T]) mark(index int) Line {
	switch {
	case len(t.marks) == 0:
		return nil
	case index >= 0 && slices.Contains(t.marks, t.Key(t.Rows[index])):
		return Accent.Bolder().Of("✓ ")
	}
	return Gap(2)
}
