// Package theme is MultiChat's colours: a dark and a light palette for the
// dashboard, and the colour of each slot. It never asks the terminal anything.
package theme

import (
	"image/color"
	"os"

	"charm.land/lipgloss/v2"
)

// The slot colours are entries of the 256-colour palette, so that no two become
// one on a terminal without true colour. Neighbours are far apart in hue.
var slotColours = [...]lipgloss.ANSIColor{
	75, 114, 215, 176, 80, 210, 186, 141, 136, 225, 35, 103, 122, 69, 120, 169,
	37, 219, 142, 153, 208, 146, 220, 144, 148, 204, 51, 173, 217, 70, 212, 42,
}

// Slot is the number of a session's place in the table, which has a colour of its own.
type Slot int

// SlotColour is the colour that marks a slot everywhere.
func SlotColour(slot Slot) color.Color {
	return slotColours[uint(slot-1)%uint(len(slotColours))]
}

// Paint marks text with a slot's colour. It is black on that colour, which is
// legible whatever the terminal's background.
func Paint(slot Slot, text string) string {
	if NoColour() {
		return text
	}
	return lipgloss.NewStyle().Foreground(black).Background(SlotColour(slot)).Render(text)
}

// NoColour reports whether the user has asked for no colour.
func NoColour() bool { return os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" }
