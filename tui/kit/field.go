package kit

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

const longestField = 4096

// A Field is one line to type in. It is not Bubbles' text input, which searches
// the PATH for clipboard programs as it loads, in every command that is run.
type Field struct {
	Label, Help string
	Empty       string // what it means when nothing is typed
	Choices     []Choice
	// Caption, if set, follows the value as it is now, and stands in for Empty.
	Caption func() string
	Secret  bool // what is typed is never drawn
	Several bool // it holds a list with commas, and a choice is for its last item
	Rows    int  // above 0 it is an area of that many rows
	// IsValue, if set, has typing filter the choices. It tells a value from a search, which the first match completes.
	IsValue func(typed string) bool

	Value  []rune
	query  string
	cursor int
	width  int // of an area, as last drawn
}

// A Choice is a value that can be picked instead of typed.
type Choice struct{ Name, Value string }

func (f *Field) String() string { return strings.TrimSpace(string(f.Value)) }

func (f *Field) Set(value string) {
	f.Value = []rune(value)
	f.cursor = len(f.Value)
}

// split parts the value into what a choice leaves alone, and what it replaces.
func (f *Field) split() (kept, last string) {
	value := f.String()
	if comma := strings.LastIndexByte(value, ','); f.Several && comma >= 0 {
		return value[:comma+1] + " ", strings.TrimSpace(value[comma+1:])
	}
	return "", value
}

func (f *Field) Chosen() int {
	_, last := f.split()
	return slices.IndexFunc(f.offered(), func(c Choice) bool { return c.Value == last })
}

func (f *Field) pick(c Choice) {
	kept, _ := f.split()
	f.Set(kept + c.Value)
}

func (f *Field) Cycle(by int) {
	if offered := f.offered(); len(offered) > 0 {
		f.pick(offered[(max(f.Chosen()+by, -1)+len(offered))%len(offered)])
	}
}

func (f *Field) Insert(typed string) {
	if f.Rows > 0 {
		f.insertLines(typed)
		return
	}
	if typed == "," && f.Several {
		f.complete()
	}
	runes := []rune(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ").Replace(strings.TrimRight(typed, "\r\n")))
	runes = runes[:max(min(len(runes), longestField-len(f.Value)), 0)]
	f.Value = slices.Insert(f.Value, f.cursor, runes...)
	if f.cursor += len(runes); len(runes) > 0 {
		f.narrow()
	}
}

// Edit reports whether the key was the field's.
func (f *Field) Edit(key tea.KeyPressMsg) bool {
	if f.Rows > 0 && f.editLines(key) {
		return true
	}
	remove := func(from, to int) {
		f.cursor = max(from, 0)
		f.Value = slices.Delete(f.Value, f.cursor, min(to, len(f.Value)))
		f.narrow()
	}
	switch key.String() {
	case "left":
		f.cursor = max(f.cursor-1, 0)
	case "right":
		f.cursor = min(f.cursor+1, len(f.Value))
	case "home", "ctrl+a":
		f.cursor = 0
	case "end", "ctrl+e":
		f.cursor = len(f.Value)
	case "backspace", "shift+backspace", "ctrl+h":
		remove(f.cursor-1, f.cursor)
	case "delete":
		remove(f.cursor, f.cursor+1)
	case "ctrl+w", "ctrl+backspace", "alt+backspace":
		inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
		kept := strings.TrimRightFunc(string(f.Value[:max(f.cursor-1, 0)]), inWord)
		remove(len([]rune(kept)), f.cursor)
	case "ctrl+u":
		remove(0, f.cursor)
	case "ctrl+k":
		remove(f.cursor, len(f.Value))
	default:
		f.Insert(key.Text)
		return key.Text != ""
	}
	return true
}

func (f *Field) Draw(width int, focused bool) Line {
	shown := f.Value
	if f.Secret {
		shown = slices.Repeat([]rune{'•'}, len(shown))
	}
	before, rest := Text.Of(string(shown[:f.cursor])), append(slices.Clone(shown[f.cursor:]), ' ')
	under, after := Text.Of(string(rest[0])), Text.Of(string(rest[1:]))
	if f.Caption != nil {
		after = Join(after, Muted.Of(f.Caption()))
	} else if len(f.Value) == 0 {
		after = Muted.Of(f.Empty)
	}
	if focused {
		under = Accent.Filled().Of(string(rest[0]))
	}
	hidden := max(before.Width()+under.Width()+1-width, 0)
	return Join(Gap(1), Join(before, under, after).Cut(hidden, hidden+width)).Fit(width).On(theme.Field)
}

// drawHelp gives the choices, from where the chosen one can be seen, or else the help.
func (f *Field) drawHelp(width int, focus func() tea.Cmd) Line {
	if len(f.Choices) < 2 {
		return Muted.Of(" " + f.Help)
	}
	var l Line
	end, chosen := 0, f.Chosen()
	for i, c := range f.offered() {
		if i < chosen-width || i > max(chosen, 0)+width { // out of view
			continue
		}
		name := Muted.Of(" " + c.Name + " ")
		if i == chosen {
			name = Accent.Of("[" + c.Name + "]")
			end = l.Width() + name.Width()
		}
		l = Join(l, name.Clickable(func() tea.Cmd { f.pick(c); return focus() }))
	}
	return l.Cut(max(end+1-width, 0), l.Width())
}
