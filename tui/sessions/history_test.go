package sessions

import (
	"fmt"
	"strings"
	"testing"

	"multichat/engine/session"
	"multichat/test/parts"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

func TestMain(m *testing.M) { parts.Main(m) }

func TestAnyInputInHistory(t *testing.T) {
	parts.Exercise(t, "idcowrNm", func(c *pane.Context, rows int) kit.Part {
		p := NewHistory(New(c))
		for i := range rows {
			words := strings.Repeat(parts.Awkward, i%5)
			facts := session.Facts{ID: session.ID(fmt.Sprint("session-", i)), ProjectName: words, Task: words, BaseSHA: "abc"}
			p.entries.Value = append(p.entries.Value, session.Entry{Facts: facts, Resume: words})
		}
		return p
	})
}
