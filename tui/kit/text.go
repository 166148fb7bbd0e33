package kit

import (
	"strings"
	"time"

	"multichat/engine/plain"
)

func Dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

func Moment(t time.Time) Line {
	if t.IsZero() {
		return nil
	}
	return Join(Text.Of(t.Local().Format("2 Jan 15:04")), Muted.F(", %s ago", plain.Duration(Since(t))))
}

func Since(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return time.Since(t)
}

func Age(t time.Time) Line {
	if t.IsZero() {
		return Muted.Of("-")
	}
	return Muted.Of(plain.Duration(Since(t)))
}

// Gist is the start of a text, on one line.
func Gist(s string) string {
	const enough = 600
	return strings.Join(strings.Fields(strings.ToValidUTF8(s[:min(len(s), enough)], "")), " ")
}
