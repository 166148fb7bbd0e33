package kit

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"multichat/tui/theme"
)

func anyLine(t *rapid.T) Line {
	piece := rapid.SampledFrom([]string{"a", "word", " ", "世界", "e\u0301", "👩‍💻", "❤️", "👍🏽", "\x1b[31m", "\x1b]0;x\a", "\n", "\u202e", "\xff", "\u009b"})
	var l Line
	for _, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 0, 8), 0, 4).Draw(t, "spans") {
		l = Join(l, Text.Of(strings.Join(pieces, "")))
	}
	return l
}

func TestALineFitsAnyWidthAndStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(0, 40).Draw(t, "width")
		shown := anyLine(t).Fit(width).String()
		if ansi.StringWidth(shown) != width || ansi.StringWidthWc(shown) != width {
			t.Fatalf("%q is %d or %d wide", shown, ansi.StringWidth(shown), ansi.StringWidthWc(shown))
		}
		if strings.ContainsAny(shown, "\x1b\a\n\u202e\u009b") {
			t.Fatalf("%q has a control character", shown)
		}
	})
}

func TestWrappingLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, width := anyLine(t), rapid.IntRange(2, 30).Draw(t, "width")
		rows := l.Wrap(width)
		if got, want := strings.ReplaceAll(Join(rows...).String(), " ", ""), strings.ReplaceAll(l.String(), " ", ""); got != want || widest(rows) > width {
			t.Fatalf("%q became %q", l, rows)
		}
	})
}

func TestAScreenKeepsOnlyItsColours(t *testing.T) {
	got := Render(theme.Plain(), ScreenLines([]string{"\x1b[31mred\x1b[m 世\x1b]0;title\a\x1b[2J\x1b]8;;http://x\a!   "}))
	if want := "\x1b[m\x1b[31mred\x1b[m 世!\x1b[m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can give another
	m.Run()
}

func TestAFeedNeverOverlapsItselfAndKeepsItsLastValue(t *testing.T) {
	d := &Window{Ctx: context.Background()}
	var f Feed[int]
	poll := func(value int, err error) tea.Cmd {
		return f.Poll(d, time.Hour, func(context.Context) (int, error) { return value, err })
	}
	first := poll(1, nil)
	if f.Expire(); poll(2, nil) != nil {
		t.Fatal("a second gathering started during the first")
	}
	first().(Result)()
	second := poll(0, errors.New("gone"))
	if second == nil {
		t.Fatal("a change during the first gathering was missed")
	}
	if second().(Result)(); f.Value != 1 || f.Err == nil {
		t.Errorf("after an error it has %d and %v", f.Value, f.Err)
	}
	if poll(3, nil) != nil {
		t.Error("it gathered again with no pause")
	}
}

func TestAFormShowsItsErrorAndItsFocusAtAnyHeight(t *testing.T) {
	f := &Form{Window: &Window{}, Verb: "Save", Err: errors.New("it went wrong")}
	for _, label := range strings.Fields("one two three four five six seven eight nine") {
		f.Fields = append(f.Fields, &Field{Label: label})
	}
	for height := 9; height < 30; height++ {
		for f.Focus = range f.Fields {
			lines := f.Draw(80, height)
			for _, want := range []string{"it went wrong", "› " + f.Fields[f.Focus].Label, "[Save]"} {
				if len(lines) > height || !slices.ContainsFunc(lines, func(l Line) bool { return strings.Contains(l.String(), want) }) {
					t.Fatalf("in %d rows, the form takes %d or lacks %q", height, len(lines), want)
				}
			}
		}
	}
}

func TestAnAreaWrapsAndMovesByRows(t *testing.T) {
	f := &Field{Rows: 2}
	f.Insert("one two three four\r\nfive")
	shown := func() string { return Join(f.DrawLines(12, true)...).String() }
	if got := shown(); got != "three four five " {
		t.Errorf("it shows %q", got)
	}
	for _, code := range []rune{tea.KeyUp, tea.KeyUp, tea.KeyHome} {
		f.Edit(tea.KeyPressMsg{Code: code})
	}
	if f.Insert(">"); f.String() != ">one two three four\nfive" || shown() != ">one two  three four " {
		t.Errorf("it holds %q and shows %q", f.String(), shown())
	}
}
