package review

import (
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/tui/kit"
)

// A search finds plain text in a sheet's lines and paths, as it is typed. Letter case counts once it has a capital.
type search struct {
	sheet   *sheetView
	field   kit.Field
	typing  bool
	pattern *regexp.Regexp // nil while there is nothing to find
	matches []int          // lines
	sought  string         // what those have

	cursor, first int // where it began
}

func (s *search) begin() {
	s.clear()
	s.typing, s.cursor, s.first = true, s.sheet.cursor, s.sheet.first
}

func (s *search) clear() { *s = search{sheet: s.sheet} }

func (s *search) goBack() {
	s.sheet.cursor, s.sheet.first, s.sheet.left = s.cursor, s.first, 0
	s.sheet.move(0) // it may have been reloaded
}

func (s *search) edit(key tea.KeyPressMsg) bool {
	used := s.typing && s.field.Edit(key)
	if used {
		s.follow()
	}
	return used
}

func (s *search) insert(pasted string) {
	if s.typing {
		s.field.Insert(pasted)
		s.follow()
	}
}

func (s *search) follow() {
	s.narrow()
	s.goBack()
	s.visit(s.after(s.sheet.line() - 1))
}

// find starts afresh, for another sheet.
func (s *search) find() {
	s.sought = ""
	s.narrow()
}

// narrow looks only among the matches, if the text has only grown.
func (s *search) narrow() {
	text, grown := string(s.field.Value), s.sought != "" && strings.HasPrefix(string(s.field.Value), s.sought)
	if s.sought = text; text == "" {
		s.pattern, s.matches = nil, nil
		return
	}
	fold, flags := func(line string) string { return line }, ""
	if text == strings.ToLower(text) {
		fold, flags = strings.ToLower, "(?i)"
	}
	s.pattern = regexp.MustCompile(flags + regexp.QuoteMeta(text)) // it only marks what is in view, being many times slower
	lacks := func(line int) bool { return !strings.Contains(fold(s.sheet.Lines[line].Text), text) }
	if grown {
		s.matches = slices.DeleteFunc(s.matches, lacks)
		return
	}
	s.matches = s.matches[:0]
	for line := range s.sheet.Lines {
		if !lacks(line) {
			s.matches = append(s.matches, line)
		}
	}
}

// after is the first match below a line.
func (s *search) after(line int) int {
	i, _ := slices.BinarySearch(s.matches, line+1)
	return i
}

// visit goes round at either end, and sideways to a match that is out of view.
func (s *search) visit(match int) {
	if len(s.matches) == 0 {
		return
	}
	v, line := s.sheet, s.matches[(match+len(s.matches))%len(s.matches)]
	v.jump(v.rowOf(line))
	if text := v.Lines[line].Text; v.Lines[line].Number > 0 {
		at := append(s.pattern.FindStringIndex(text), 0, 0)
		if v.left = 0; shown(kit.Text, text[:at[1]]).Width() > v.room {
			v.left = max(shown(kit.Text, text[:at[0]]).Width()-v.room/3, 0)
		}
	}
}

func (s *search) typingActions() []kit.Action {
	return []kit.Action{
		kit.Bind("enter", "stay here", "", kit.Just(func() { s.typing = false })),
		kit.Bind("down tab", "next", "", kit.Just(s.next)).ShownAs("↓"),
		kit.Bind("up shift+tab", "previous", "", kit.Just(s.previous)).ShownAs("↑"),
		kit.Bind("esc", "cancel", "", kit.Just(func() { s.goBack(); s.clear() })),
	}
}

func (s *search) next()     { s.visit(s.after(s.sheet.line())) }
func (s *search) previous() { s.visit(s.after(s.sheet.line()-1) - 1) }

func (s *search) matchActions() []kit.Action {
	on := s.pattern != nil
	return []kit.Action{
		kit.Bind("n", "next match", "", kit.Just(s.next)).When(on),
		kit.Bind("N", "", "", kit.Just(s.previous)).When(on),
		kit.Bind("esc", "end search", "", kit.Just(s.clear)).When(on).Pin(),
	}
}

func (s *search) draw(width int) kit.Line {
	tally := kit.Join(kit.Gap(1), s.tally(), kit.Gap(1))
	return kit.Join(kit.Accent.Bolder().Of(" /"), s.field.Draw(max(width-2-tally.Width(), 4), true), tally)
}

func (s *search) tally() kit.Line {
	text := plain.Clip(string(s.field.Value), 20)
	switch at, on := slices.BinarySearch(s.matches, s.sheet.line()); {
	case s.pattern == nil:
		return nil
	case len(s.matches) == 0 && (s.sheet.Cut || s.sheet.Clipped):
		return kit.Warn.F("%s: not found in the part shown", text)
	case len(s.matches) == 0:
		return kit.Warn.F("%s: not found", text)
	case on:
		return kit.Accent.F("%s: %d of %d", text, at+1, len(s.matches))
	}
	return kit.Accent.F("%s: %s", text, plain.Count(len(s.matches), "line"))
}

// marked styles a text, its changed words, and over those the matches. Each differs from the others without colour too.
func (s *search) marked(text string, style kit.Style, words []span) kit.Line {
	var matches []span
	if s.pattern != nil {
		for _, at := range s.pattern.FindAllStringIndex(text, -1) {
			matches = append(matches, span{at[0], at[1]})
		}
	}
	found := kit.Warn.Filled().Bolder()
	found.Italic = true
	var line kit.Line
	for at := 0; at < len(text); {
		end, pen := len(text), style
		for _, layer := range []struct {
			spans *[]span
			pen   kit.Style
		}{{&words, style.Filled()}, {&matches, found}} {
			for len(*layer.spans) > 0 && (*layer.spans)[0].to <= at {
				*layer.spans = (*layer.spans)[1:]
			}
			switch next := *layer.spans; {
			case len(next) == 0:
			case next[0].from <= at:
				end, pen = min(end, next[0].to), layer.pen
			default:
				end = min(end, next[0].from)
			}
		}
		line, at = append(line, shown(pen, text[at:end])...), end
	}
	return line
}

func shown(style kit.Style, text string) kit.Line { return style.Of(plain.Text(text)) }
