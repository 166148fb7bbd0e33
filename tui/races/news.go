package races

import (
	"reflect"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/tui/kit"
)

// news follows the races from whichever pane shows. It draws nothing, and reads nothing while no race has a session.
type news struct{ pane *Pane }

// News is the part that tells of a race's end.
func (p *Pane) News() kit.Part { return news{p} }

func (news) Draw(int, int) []kit.Line { return nil }
func (news) Actions() []kit.Action    { return nil }

func (n news) Poll() tea.Cmd {
	p := n.pane
	if slices.ContainsFunc(p.list.Value.Races, func(r race.Summary) bool { return r.State.Busy() }) {
		return p.pollList(p.Pace())
	} else if slices.ContainsFunc(p.Sessions(), func(v session.View) bool { return v.Race != "" }) {
		return p.pollList(p.SlowPace())
	}
	return nil
}

func (p *Pane) announce(before, now ops.RaceList) (cmd tea.Cmd) {
	if !reflect.DeepEqual(before, now) { // a row shows a contestant's mark, which no session tells of
		p.Status.Expire()
	}
	for _, r := range now.Races {
		wasRunning := slices.ContainsFunc(before.Races, func(was race.Summary) bool { return was.ID == r.ID && was.State.Busy() && was.State != race.Landing })
		if !wasRunning || r.State != race.Done {
			continue
		}
		style, text := kit.Good, "The race "+r.Name+" is done: "+r.Result()+"."
		if r.Winner == "" {
			style = kit.Warn
		}
		cmd = tea.Batch(cmd, tea.Raw(ansi.Notify(plain.Clip(text, 120))+"\a"), p.Toast.Say(style, text))
	}
	return cmd
}
