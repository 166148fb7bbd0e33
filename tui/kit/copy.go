package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// A terminal does not say whether it took a copy (OSC 52), so whatever is
// copied is also shown.
const CopyFallback = "If nothing pastes, select it with Shift held down"

func (w *Window) CopyShort(what, content string) tea.Cmd {
	g := w.NewDialog("Copied "+what, Button{Label: "OK", Keys: "esc q"}).Saying(Strong.Of(content), nil, Muted.Of(CopyFallback+"."))
	g.Width = max(DialogWidth, Text.Of(content).Width()+5)
	return tea.Batch(w.Ask(g), tea.SetClipboard(content))
}

// CopyLong is copyShort for a text that needs a page. command prints the same text.
func (w *Window) CopyLong(what, advice, command, content string) tea.Cmd {
	return tea.Batch(w.Open(&copiedPage{what: what, note: advice + CopyFallback + ", or run " + command + ".", lines: Text.Lines(content)}), tea.SetClipboard(content))
}

type copiedPage struct {
	Static
	what, note string
	lines      []Line
	viewer     Viewer
}

func (p *copiedPage) Actions() []Action { return p.viewer.Actions() }

func (p *copiedPage) Draw(width, height int) []Line {
	note := Muted.Of(p.note)
	top := Footnote(width, len(WrapAll(width-2, []Line{note}))+1, Good.Bolder().Of("✓ Copied "+p.what), note)
	return slices.Concat(top, Indent(1, p.viewer.Draw(width-1, height-len(top), WrapAll(width-3, p.lines))))
}
