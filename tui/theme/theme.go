package theme

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
)

const black = lipgloss.ANSIColor(16)

// Tone is what a text's colour says.
type Tone uint8

const (
	Text Tone = iota
	Muted
	Rule // borders, and nothing that has to be read
	Accent
	Good
	Warn
	Bad
	tones
)

// Surface is what lies behind a text.
type Surface uint8

const (
	Page Surface = iota
	Panel
	Field // a button, or a place to type
	Selected
	surfaces
)

// Style is a look, apart from any palette.
type Style struct {
	Tone    Tone
	Slot    Slot // if set, its colour stands in for the tone
	Surface Surface
	Bold    bool
	Italic  bool
	Solid   bool // the colour fills the cell, behind the text
	Swatch  bool // it is a shape in a slot's colour, and not text to read
}

// Theme turns styles into escape codes. Its colours are from the 256-colour
// palette, so that it looks the same over SSH, which passes on no COLORTERM.
type Theme struct {
	tones    [tones]lipgloss.ANSIColor
	surfaces [surfaces]lipgloss.ANSIColor
	light    bool
	colour   bool
	codes    map[Style]string
}

// Dark is the usual theme. Every theme paints its own background, so it is
// legible on a terminal that never says what its own is.
func Dark() *Theme {
	return &Theme{
		tones:    [tones]lipgloss.ANSIColor{253, 246, 238, 111, 114, 179, 210},
		surfaces: [surfaces]lipgloss.ANSIColor{233, 234, 237, 236},
		colour:   true, codes: map[Style]string{},
	}
}

// Light is for a terminal with a light background.
func Light() *Theme {
	return &Theme{
		tones:    [tones]lipgloss.ANSIColor{234, 240, 250, 25, 22, 94, 124},
		surfaces: [surfaces]lipgloss.ANSIColor{231, 255, 253, 189},
		light:    true, colour: true, codes: map[Style]string{},
	}
}

// Plain has only bold, italics and reverse video.
func Plain() *Theme { return &Theme{codes: map[Style]string{}} }

// Code is the escape code that starts a style. A frame has a thousand pieces in
// a few dozen styles, so each style is worked out once.
func (t *Theme) Code(style Style) string {
	code, known := t.codes[style]
	if !known {
		code, _, _ = strings.Cut(t.resolve(style).Render("\x00"), "\x00")
		t.codes[style] = code
	}
	return code
}

func (t *Theme) resolve(s Style) lipgloss.Style {
	style := lipgloss.NewStyle().Bold(s.Bold).Italic(s.Italic)
	if !t.colour {
		return style.Reverse(s.Solid || s.Surface == Selected)
	}
	front, back := t.colours(s)
	return style.Foreground(front).Background(back)
}

func (t *Theme) colours(s Style) (front, back color.Color) {
	switch {
	case s.Slot != 0 && (s.Solid || t.light && !s.Swatch): // the slot colours are too pale to write with on white
		return black, SlotColour(s.Slot)
	case s.Slot != 0:
		return SlotColour(s.Slot), t.surfaces[s.Surface]
	case s.Solid:
		return t.surfaces[Page], t.tones[s.Tone]
	}
	return t.tones[s.Tone], t.surfaces[s.Surface]
}
