package theme

import (
	"image/color"
	"math"
	"strings"
	"testing"

	"multichat/engine/config"
)

func TestEverySlotHasItsOwnColour(t *testing.T) {
	seen := map[color.Color]Slot{}
	for slot := Slot(1); slot <= config.MaxSlots; slot++ {
		colour := color.RGBAModel.Convert(SlotColour(slot))
		if other, taken := seen[colour]; taken {
			t.Errorf("%d looks like %d", slot, other)
		}
		seen[colour] = slot
	}
}

func TestAllTextHasEnoughContrast(t *testing.T) {
	var styles []Style
	for surface := range surfaces {
		for _, tone := range []Tone{Text, Muted, Accent, Good, Warn, Bad} {
			styles = append(styles, Style{Tone: tone, Surface: surface}, Style{Tone: tone, Solid: true})
		}
		for slot := Slot(1); slot <= config.MaxSlots && surface != Field; slot++ {
			styles = append(styles, Style{Slot: slot, Surface: surface}, Style{Slot: slot, Solid: true})
		}
	}
	for _, theme := range []*Theme{Dark(), Light()} {
		for _, style := range styles {
			front, back := theme.colours(style)
			a, b := luminance(front)+0.05, luminance(back)+0.05
			want := 4.5 // WCAG AA
			if style.Surface >= Field {
				want = 3.5
			}
			if ratio := max(a/b, b/a); ratio < want {
				t.Errorf("light=%v %+v has a contrast of %.1f", theme.light, style, ratio)
			}
		}
	}
}

func luminance(c color.Color) float64 {
	linear := func(v uint32) float64 { return math.Pow((float64(v)/0xffff+0.055)/1.055, 2.4) }
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestPaintObeysNoColor(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	t.Setenv("NO_COLOR", "")
	if got := Paint(1, "CHAT-1"); !strings.Contains(got, "48;5;75mCHAT-1") {
		t.Errorf("painted: %q", got)
	}
	t.Setenv("NO_COLOR", "1")
	if got := Paint(1, "CHAT-1"); got != "CHAT-1" {
		t.Errorf("with NO_COLOR: %q", got)
	}
}
