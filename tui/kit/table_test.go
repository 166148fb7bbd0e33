package kit

import (
	"strings"
	"testing"
	"time"
)

func TestTheSelectionGoesBackToARowThatWasAwayForAMoment(t *testing.T) {
	for name, c := range map[string]struct {
		grace time.Duration
		moves int
		want  string
	}{
		"within the grace": {time.Hour, 0, "a"},
		"with no grace":    {0, 0, "b"},
		"after a move":     {time.Hour, 1, "c"},
	} {
		table := Table[string]{Key: func(row string) string { return row }, Grace: c.grace}
		table.Set(strings.Fields("a b c"))
		table.Set(strings.Fields("b c"))
		table.move(c.moves)
		table.Set(strings.Fields("b c a"))
		if got, _ := table.Selected(); got != c.want {
			t.Errorf("%s, the selection is on %s, want %s", name, got, c.want)
		}
	}
}
