package cleanup

import (
	"fmt"
	"strings"
	"testing"

	"multichat/engine/cleanup"
	"multichat/engine/session"
	"multichat/test/parts"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func TestMain(m *testing.M) { parts.Main(m) }

func TestAnyInputInCleanup(t *testing.T) {
	parts.Exercise(t, "cdmxrDEiyn", func(c *pane.Context, rows int) kit.Part {
		p := New(c)
		for i := range rows {
			words := strings.Repeat(parts.Awkward, i%5)
			p.scan.Value.items = append(p.scan.Value.items, cleanup.Item{Session: session.ID(fmt.Sprint("session-", i)), Task: words, Reason: words})
		}
		return p
	})
}
