package races

import (
	"strings"
	"testing"

	"multichat/engine/ops"
	"multichat/engine/race"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/gitops"
	"multichat/test/parts"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// Every state, with text that would steer a terminal, in every size of window.
func TestTheBoardFitsAnyWindow(t *testing.T) {
	const hostile = "a long \x1b[2J name/with 宽 letters, and more of them"
	v := race.View{Summary: race.Summary{ID: "race-1", Name: hostile, State: race.Done, Title: hostile}, Notes: []string{hostile}}
	for i, state := range []race.State{race.Working, race.NeedsYou, race.Checking, race.Done, race.Empty, race.Crashed, race.TimedOut, race.Stopped, race.Gone, race.Landed} {
		name := race.Name(hostile + string(state))
		v.With, v.Contestants = append(v.With, name), append(v.Contestants, race.Entry{
			Name: name, State: state, Rank: i, Slot: session.Slot(i), Size: gitops.Size{Added: i, Files: i}, Usage: &room.Usage{Input: i}, TouchedTests: i == 3,
			Check: &session.Check{State: session.CheckPassed}, Reason: hostile, Verdict: hostile, Question: hostile, Paths: []string{hostile},
		})
	}
	p := New(&pane.Context{Window: &kit.Window{}}, nil)
	p.list.Value.Races = []race.Summary{v.Summary, {ID: "race-2"}}
	p.board = &board{id: v.ID, feed: kit.Feed[ops.RaceReport]{Loaded: true, Value: ops.RaceReport{View: v}}}
	for width := 0; width < 220; width += 7 {
		for height := 1; height < 50; height += 4 {
			p.board.move(1)
			var screen strings.Builder
			for _, line := range p.Draw(width, height) {
				if screen.WriteString(line.String()); width >= 28 && line.Width() > width {
					t.Fatalf("at %dx%d a line is %q", width, height, line)
				}
			}
			if text := screen.String(); strings.Contains(text, "\x1b") || width >= 28 && !strings.Contains(text, "╭─ › ") {
				t.Fatalf("at %dx%d it shows %q", width, height, text)
			}
			parts.CheckKeys(t, "Races", p.Actions())
		}
	}
}
