package kit

import "slices"

// A Column shows one thing about each row.
type Column[T any] struct {
	Title string
	Cell  func(T) Line
	// Brief, if set, stands in for a cell that does not fit.
	Brief func(row T, width int) Line
	// Least is the width that it gets whatever happens; its title's, if that is more.
	Least int
	// Share is its part of the room that is left. With none it is as wide as its widest cell.
	Share int
	// Most, if set, is where it stops growing, in place of its widest cell. A
	// column whose text comes and goes then does not push the others about.
	Most int
	// Wish is a width that it gets, if its cells need it, at the cost of the columns that give way.
	Wish int
	// GivesWay, above 0, lets it be left out: first those with empty cells, and then the highest.
	GivesWay int
	// Optional leaves it out while all its cells are empty.
	Optional bool
	Right    bool
}

// A placed column has its width, and a cell for each row.
type placed[T any] struct {
	Column[T]
	cells       []Line
	width, want int
}

func (c placed[T]) wished() int { return max(c.width, min(c.Wish, c.want)) }

// place gives the columns that have room, and the space between them.
func place[T any](columns []Column[T], rows []T, room int) (shown []placed[T], space int) {
	for _, column := range columns {
		c := placed[T]{Column: column, cells: make([]Line, len(rows)), width: max(column.Least, len(column.Title))}
		for i, row := range rows {
			c.cells[i] = c.Cell(row)
		}
		if c.want = widest(c.cells); c.Share == 0 {
			c.width = max(c.width, c.want)
		} else if c.Most > 0 {
			c.want = c.Most
		}
		if c.want > 0 || !c.Optional {
			shown = append(shown, c)
		}
	}
	left := func(space int) int {
		rest := room + space
		for _, c := range shown {
			rest -= c.wished() + space
		}
		return rest
	}
	for left(1) < 0 {
		i := firstToGo(shown)
		if i < 0 {
			break
		}
		shown = slices.Delete(shown, i, i+1)
	}
	if space = 1; room+2 >= 12*len(columns) && left(2) >= 0 {
		space = 2
	}
	share(shown, room-space*(len(shown)-1))
	return shown, space
}

func firstToGo[T any](columns []placed[T]) int {
	first, highest := -1, 0
	for i, c := range columns {
		if c.GivesWay > 0 && c.want == 0 {
			return i
		}
		if c.GivesWay > highest {
			first, highest = i, c.GivesWay
		}
	}
	return first
}

// share grants the wishes, and then hands out the room a cell at a time, to the column that is furthest behind its share.
func share[T any](columns []placed[T], room int) {
	for _, c := range columns {
		room -= c.width
	}
	for i, c := range columns {
		more := max(min(c.wished()-c.width, room), 0)
		columns[i].width, room = c.width+more, room-more
	}
	for ; room > 0; room-- {
		next := -1
		for i, c := range columns {
			if c.width < c.want && (next < 0 || c.width*columns[next].Share < columns[next].width*c.Share) {
				next = i
			}
		}
		if next < 0 {
			break
		}
		columns[next].width++
	}
}
