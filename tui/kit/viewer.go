package kit

import tea "charm.land/bubbletea/v2"

// A Viewer scrolls through lines.
type Viewer struct {
	First, Page, Total int
	left, overhang     int // how far it is, and can be, moved sideways
}

func (v *Viewer) move(by int) { v.First = max(min(v.First+by, v.Total-v.Page), 0) }

func (v *Viewer) Actions() []Action { return Scrolling("Scroll", v.Page, 3, v.move) }

// Sideways is the keys for lines that are not wrapped.
func (v *Viewer) Sideways() []Action {
	by := func(n int) func() tea.Cmd { return Just(func() { v.left = max(min(v.left+n, v.overhang), 0) }) }
	return []Action{
		Bind("left h", "", "Scroll sideways", by(-16)).ShownAs("← →"),
		Bind("right l", "", "", by(16)),
	}
}

// Draw gives the lines in view. The last cell of each is the scrollbar's.
func (v *Viewer) Draw(width, height int, lines []Line) []Line {
	v.Page, v.Total = max(height, 1), len(lines)
	v.move(0)
	visible := lines[v.First:min(v.First+v.Page, v.Total)]
	v.overhang = widest(visible) - (width - 1)
	shown := make([]Line, len(visible))
	for i, l := range visible {
		shown[i] = Join(l.Cut(v.left, v.left+width).Fit(width-1), Scrollbar(i, v.First, v.Page, v.Total))
	}
	return shown
}
