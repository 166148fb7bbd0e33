package review

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/review"
	"multichat/tui/kit"
)

const (
	listedFiles = 6  // at the top of the page
	sideStep    = 16 // cells
)

type rowKind uint8

const (
	nothing rowKind = iota
	listedFile
	moreFiles
	sheetLine
	commentRow
	leftOut // the rest of a file
)

// A row is a place for the cursor. Its index is a file's, a line's or a comment's.
type row struct {
	kind  rowKind
	index int32
}

// A sheetView is a cursor in a sheet and its comments. Only the rows in view are ever styled.
type sheetView struct {
	*review.Sheet
	comments review.Comments
	inPlace  []bool // for each comment, whether it stands under its own line
	rows     []row
	words    map[int][]span // the changed words of the lines that have been in view

	cursor, first, page  int
	wrapped              bool
	left, overhang, room int // how far it is and can be moved sideways, and the cells for a line's text
}

func (v *sheetView) current() row {
	if v.cursor >= len(v.rows) {
		return row{}
	}
	return v.rows[v.cursor]
}

// set keeps the cursor on its line, and that line where it is on the screen.
func (v *sheetView) set(sheet *review.Sheet, comments review.Comments) {
	was, line, down, same := v.Sheet, v.line(), v.cursor-v.first, sheet == v.Sheet
	if !same {
		v.words = map[int][]span{}
	}
	v.Sheet, v.comments = sheet, comments
	v.layOut()
	switch {
	case line < 0 && len(was.Lines) > 0:
		v.move(0)
		return
	case line >= 0 && !same:
		line = v.likeOf(was, line)
	}
	if line >= 0 {
		v.cursor = v.rowOf(line)
		v.first = max(v.cursor-down, 0)
		return
	}
	changed := slices.IndexFunc(v.Lines, func(l review.Line) bool { return l.Kind == review.Added || l.Kind == review.Removed })
	v.first, v.cursor = 0, v.rowOf(max(changed, 0))
	if v.cursor > 2*listedFiles+1 { // the list stays in view
		v.cursor = v.rowOf(0)
	}
}

// likeOf finds another sheet's line in this one, or else the next of its file.
func (v *sheetView) likeOf(other *review.Sheet, line int) int {
	at, exact := v.Find(other.CommentOn(line))
	if at < 0 || exact {
		return at
	}
	file := v.Files[v.Lines[at].File]
	return at + max(slices.IndexFunc(v.Lines[at:file.End], func(l review.Line) bool { return l.Number >= other.Lines[line].Number }), 0)
}

func (v *sheetView) layOut() {
	under := map[int][]row{}
	v.inPlace = make([]bool, len(v.comments))
	for i, c := range v.comments {
		var at int
		at, v.inPlace[i] = v.Find(c)
		under[at] = append(under[at], row{commentRow, int32(i)})
	}
	v.rows = make([]row, 0, len(v.Lines)+len(v.comments)+listedFiles)
	for i := 0; i < min(len(v.Files), listedFiles) && len(v.Files) > 1; i++ {
		v.rows = append(v.rows, row{listedFile, int32(i)})
	}
	if len(v.Files) > listedFiles {
		v.rows[listedFiles-1].kind = moreFiles
	}
	v.rows = append(v.rows, under[-1]...)
	for f, file := range v.Files {
		for i := file.First; i < file.End; i++ {
			v.rows = append(append(v.rows, row{sheetLine, int32(i)}), under[i]...)
		}
		if file.Cut {
			v.rows = append(v.rows, row{leftOut, int32(f)})
		}
	}
}

// line is the one that the cursor is on or under, or -1 above them all.
func (v *sheetView) line() int { return v.lineAt(v.cursor) }

func (v *sheetView) lineAt(at int) int {
	for i := min(at, len(v.rows)-1); i >= 0; i-- {
		if v.rows[i].kind == sheetLine {
			return int(v.rows[i].index)
		}
	}
	return -1
}

// file is the cursor's, or -1.
func (v *sheetView) file() int {
	if line := v.line(); line >= 0 {
		return int(v.Lines[line].File)
	}
	return -1
}

func (v *sheetView) rowOf(line int) int {
	line = min(line, len(v.rows))
	return line + max(slices.Index(v.rows[line:], row{sheetLine, int32(line)}), 0)
}

func (v *sheetView) move(by int) {
	last := max(len(v.rows)-1, 0)
	v.cursor = max(min(v.cursor+by, last), 0)
	if by < -1 || by > 1 { // a page or a turn of the wheel takes the text along
		v.first = max(min(v.first+by, max(last+1-v.page, v.first)), 0)
	}
}

// jump puts the cursor on a row, with some of what leads up to that in view.
func (v *sheetView) jump(to int) {
	if v.cursor = to; to < v.first || to >= v.first+v.page-1 {
		v.first = max(to-v.page/3, 0)
	}
}

func (v *sheetView) openFile(file int) {
	v.cursor = v.rowOf(v.Files[file].First)
	v.first, v.left = v.cursor, 0
}

func (v *sheetView) toFile(by int) func() tea.Cmd {
	return kit.Just(func() {
		to := v.file() + by
		if by < 0 && to+1 >= 0 && v.line() > v.Files[to+1].First { // first to the top of this one
			to++
		}
		if to >= 0 && to < len(v.Files) {
			v.openFile(to)
		}
	})
}

// toComment goes round.
func (v *sheetView) toComment(by int) func() tea.Cmd {
	return kit.Just(func() {
		for step := 1; step <= len(v.rows); step++ {
			if i := (v.cursor + by*step + len(v.rows)) % len(v.rows); v.rows[i].kind == commentRow {
				v.jump(i)
				return
			}
		}
	})
}

// comment is the one that has the cursor, or else the one on the cursor's line.
func (v *sheetView) comment() (review.Comment, bool) {
	if r := v.current(); r.kind == commentRow {
		return v.comments[r.index], true
	}
	for i := v.cursor + 1; v.current().kind == sheetLine && i < len(v.rows) && v.rows[i].kind == commentRow; i++ {
		if v.inPlace[v.rows[i].index] {
			return v.comments[v.rows[i].index], true
		}
	}
	return review.Comment{}, false
}

func (v *sheetView) actions() []kit.Action {
	aside := func(by int) func() tea.Cmd { return kit.Just(func() { v.left = max(min(v.left+by, v.overhang), 0) }) }
	return append(kit.Scrolling("Move the cursor", v.page, 3, v.move),
		kit.Bind("left h", "", "Scroll sideways", aside(-sideStep)).ShownAs("← →"),
		kit.Bind("right l", "", "", aside(sideStep)),
		kit.Bind("w", "wrap", "Wrap long lines, or cut them", kit.Just(func() { v.wrapped = !v.wrapped })).When(len(v.Lines) > 0),
	)
}
