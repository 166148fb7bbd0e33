package screen

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func check(t *testing.T, property func(*rapid.T)) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	rapid.Check(t, property)
}

func sizes() *rapid.Generator[Size] {
	return rapid.Custom(func(t *rapid.T) Size {
		return Size{rapid.IntRange(2, 10).Draw(t, "columns"), rapid.IntRange(1, 5).Draw(t, "rows")}
	})
}

func outputs() *rapid.Generator[string] {
	number := rapid.SampledFrom([]string{"", "0", "1", "2", "3", "99999999999"})
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{
			"a", "bc ", "defghij", "日", "e\u0301", "\r\n", "\n", "\r", "\b", "\t", "\a", "\xe2", "\x1b", "\x1b7", "\x1b8", "\x1bM", "\x1bE", "\x1bc", "\x1bH",
			"\x1b(0", "\x1b(B", "\x1b=", "\x1b[m", "\x1b[1;31m", "\x1b[44m", "\x1b[38;2;1;2;3m", "\x1b[4h", "\x1b[4l", "\x1b[!p", "\x1b[>1u", "\x1b[>5u", "\x1b[<u",
			"\x1b[>4;2m", "\x1b[5 q", "\x1b]2;✳\a", "\x1b[6n", "\x1b[c",
		}),
		rapid.Custom(func(t *rapid.T) string {
			return "\x1b[" + number.Draw(t, "n") + rapid.SampledFrom(strings.Split("ABCDEFGdIZJKLMPSTX@bg", "")).Draw(t, "final")
		}),
		rapid.Custom(func(t *rapid.T) string {
			return "\x1b[" + number.Draw(t, "n") + ";" + number.Draw(t, "m") + rapid.SampledFrom([]string{"H", "r"}).Draw(t, "final")
		}),
		rapid.StringMatching(`\x1b\[\?(1|6|7|25|47|1049|1000|1002|1006|2004|2026)[hl]`),
	)
	return rapid.Map(rapid.SliceOfN(piece, 0, 25), func(pieces []string) string { return strings.Join(pieces, "") })
}

// look is all that a user could tell apart.
func look(s *Screen) string {
	return fmt.Sprintf("%q\ncursor %d,%d %v %v\nmargins %d-%d\n%+v", s.Lines(), s.cursor.x, s.cursor.y, s.cursor.overflow, s.cursor.style, s.top, s.bottom, s.modes)
}

func TestAViewerSeesTheSameWheneverItAttaches(t *testing.T) {
	check(t, func(t *rapid.T) {
		size, output := sizes().Draw(t, "size"), []byte(outputs().Draw(t, "output"))
		cut := rapid.IntRange(0, len(output)).Draw(t, "cut")
		host, viewer := fed(size, string(output[:cut])), fed(size, "$ attach\r\n")
		viewer.Feed(host.Introduce(size))
		if replies := viewer.Feed(host.Feed(output[cut:]).Output).Replies; len(replies) > 0 {
			t.Fatalf("the viewer answered %q", replies)
		}
		if want := look(fed(size, string(output))); look(host) != want || look(viewer) != want {
			t.Fatalf("host:\n%s\nviewer:\n%s\nwant:\n%s", look(host), look(viewer), want)
		}
		viewer.Feed(host.Undo())
		if viewer.modes != (Modes{}) || viewer.hasMargins() || viewer.cursor.style != (style{}) || len(viewer.main.keyboard)+len(viewer.alt.keyboard) > 0 {
			t.Fatalf("the viewer is left with\n%s", look(viewer))
		}
	})
}

func TestARepaintMendsAViewerThatMissedOutput(t *testing.T) {
	check(t, func(t *rapid.T) {
		size := sizes().Draw(t, "size")
		host, viewer := New(size, io.Discard), New(size, io.Discard)
		viewer.Feed(host.Feed([]byte(outputs().Draw(t, "seen"))).Output)
		shown := host.Modes()
		host.Feed([]byte(outputs().Draw(t, "missed")))
		size = sizes().Draw(t, "new size")
		host.Resize(size)
		viewer.Resize(size)
		if viewer.Feed(host.Repaint(shown, size)); look(viewer) != look(host) {
			t.Fatalf("host:\n%s\nviewer:\n%s", look(host), look(viewer))
		}
	})
}

func TestARunOfTextPrintsAsItsCharactersDo(t *testing.T) {
	check(t, func(t *rapid.T) {
		size, output := sizes().Draw(t, "size"), []byte(outputs().Draw(t, "output"))
		whole, single := New(size, io.Discard), New(size, io.Discard)
		passed := whole.Feed(output).Output
		for _, b := range output {
			single.scan(b)
		}
		if look(whole) != look(single) || string(passed) != string(single.effects.Output) {
			t.Fatalf("in runs, %q:\n%s\nsingly, %q:\n%s", passed, look(whole), single.effects.Output, look(single))
		}
	})
}

func TestNoOutputBreaksTheGrid(t *testing.T) {
	check(t, func(t *rapid.T) {
		s := New(sizes().Draw(t, "size"), io.Discard)
		for range 4 {
			s.Feed([]byte(outputs().Draw(t, "output")))
			s.Feed(rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "noise"))
			s.Introduce(sizes().Draw(t, "view"))
			s.Repaint(Modes{}, sizes().Draw(t, "view"))
			s.Resize(sizes().Draw(t, "size"))
			for _, r := range slices.Concat(s.main.rows, s.alt.rows) {
				if len(r.cells) > s.size.Columns || len(r.cells) > 0 && r.cells[0].char == rightHalf {
					t.Fatalf("a row is %v at %v", r.cells, s.size)
				}
			}
		}
		s.Conclude()
	})
}
