package room

import (
	"fmt"
	"strings"
)

// Figures is what is known of an answer's time, speed, tokens and cost, on one line.
func (m Message) Figures() string {
	var parts []string
	if m.Seconds > 0 {
		parts = append(parts, fmt.Sprintf("%.1fs", m.Seconds))
	}
	if m.FirstWord > 0 {
		parts = append(parts, fmt.Sprintf("first word %.1fs", m.FirstWord))
	}
	if speed := m.speed(); speed >= 10 {
		parts = append(parts, fmt.Sprintf("%.0f tokens/s", speed))
	} else if speed > 0 {
		parts = append(parts, fmt.Sprintf("%.1f tokens/s", speed))
	}
	return strings.Join(append(parts, m.Usage.figures()...), " · ")
}

// speed leaves out the wait for the first word, unless the answer came all at once.
func (m Message) speed() float64 {
	const atOnce = 0.05
	switch writing := m.Seconds - m.FirstWord; {
	case writing >= atOnce:
		return float64(m.Usage.Output) / writing
	case m.Seconds > 0:
		return float64(m.Usage.Output) / m.Seconds
	}
	return 0
}

// Figures is the tokens and their cost on one line, or empty if the server told neither.
func (u Usage) Figures() string { return strings.Join(u.figures(), " · ") }

func (u Usage) figures() (parts []string) {
	if u.Input > 0 || u.Output > 0 {
		parts = append(parts, shortCount(u.Input)+" in, "+shortCount(u.Output)+" out")
	}
	if price := u.Price(); price != "" {
		parts = append(parts, price)
	}
	return parts
}

// Tokens is the sum of both ways, in a few characters.
func (u Usage) Tokens() string { return shortCount(u.Input + u.Output) }

// Price is the cost, or empty if the server gave none.
func (u Usage) Price() string {
	switch {
	case u.Cost <= 0:
		return ""
	case u.Cost < 0.0001:
		return "<$0.0001"
	case u.Cost < 1:
		return fmt.Sprintf("$%.4f", u.Cost)
	}
	return fmt.Sprintf("$%.2f", u.Cost)
}

func shortCount(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
