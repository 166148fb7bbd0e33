package state

import (
	"testing"
	"time"
)

func TestWhichLooksAtTheClockAreJumps(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name   string
		looks  []int // in days
		jumped int   // 0 for never
	}{
		{"steady use", []int{1, 2, 20, 45}, 0},
		{"set ahead", []int{1, 400, 401}, 400},
		{"set ahead and put right", []int{1, 400, 2}, 0},
		{"set back and put right", []int{1, -9000, 2}, 2},
		{"used every other month", []int{1, 60, 120}, 60},
	} {
		var seen clock
		for _, day := range c.looks {
			seen = seen.at(start.AddDate(0, 0, day))
		}
		if want := start.AddDate(0, 0, c.jumped); seen.Jumped.IsZero() != (c.jumped == 0) || c.jumped != 0 && !seen.Jumped.Equal(want) {
			t.Errorf("%s: it jumped at %v, want day %d", c.name, seen.Jumped, c.jumped)
		}
	}
}
