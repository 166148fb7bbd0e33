package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/session"
	"multichat/remote"
	"multichat/test/parts"
)

func TestMain(m *testing.M) { parts.Main(m) }

// crowded is a model with n sessions. Its commands are never run.
func crowded(home *remote.Home, n int) *model {
	m := newModel(parts.Context(home), home, "")
	m.Status.Loaded = true
	for i := range n {
		words := strings.Repeat(parts.Awkward, i%5)
		facts := session.Facts{ID: session.ID(fmt.Sprintf("session-%012x", i)), Slot: session.Slot(i + 1), ProjectName: words, Task: words, BaseSHA: "abc", Port: 3000 + i}
		states := []agent.State{"", agent.NeedsYou, agent.Done, agent.Working, agent.Exited}
		status := &agent.Status{Name: words, State: states[i%5], Question: words + "\n❯ 1. " + words, QuestionID: "1", Queued: []string{words}[:i%2], Unseen: i%5 == 2}
		if status.State == "" {
			status = nil
		}
		landing := session.Landing{
			Session: facts.ID, Title: words, State: []session.LandingState{session.LandingChecking, session.LandingFailed, session.LandingLanded}[i%3],
			Landed: i%3 == 2, Step: words, Error: words, Kept: words, Log: words, Notes: []string{words}, Since: time.Now(),
		}
		m.Status.Value.Landings = append(m.Status.Value.Landings, landing)
		m.Status.Value.Sessions = append(m.Status.Value.Sessions, session.View{
			Agent: status, NeedsUser: i%5 == 1, PID: 1,
			Facts: facts, State: session.Working, Activity: classify.Build, Command: words, Since: time.Now(),
			Check: &session.Check{State: []session.CheckState{session.CheckRunning, session.CheckFailed}[i%2], Command: words}, Landing: &landing,
			Conflicts: []session.Conflict{{With: words, Files: []string{words}}}[:i%2],
			Lease:     session.LeaseNone, Warnings: []string{words}[:i%2],
		})
	}
	m.queue.Note(nil)
	return m
}

func TestAnyInputAtAnySizeFillsTheScreenExactly(t *testing.T) {
	e := parts.Home(t)
	keys := parts.Keys("123456b?:pnidoxcmwytuavVrANTKOFIQ世")
	keys = append(keys, tea.KeyPressMsg{Code: 'n', Mod: tea.ModCtrl})
	size := rapid.Custom(func(t *rapid.T) tea.WindowSizeMsg {
		return tea.WindowSizeMsg{Width: rapid.IntRange(0, 210).Draw(t, "width"), Height: rapid.IntRange(0, 60).Draw(t, "height")}
	})
	rapid.Check(t, func(t *rapid.T) {
		m := crowded(e, rapid.SampledFrom([]int{0, 3, 32}).Draw(t, "rows"))
		m.Update(size.Draw(t, "size"))
		t.Repeat(map[string]func(*rapid.T){
			"resize": func(t *rapid.T) { m.Update(size.Draw(t, "size")) },
			"key":    func(t *rapid.T) { m.Update(rapid.SampledFrom(keys).Draw(t, "key")) },
			"click": func(t *rapid.T) {
				m.Update(tea.MouseClickMsg{Button: tea.MouseLeft, X: rapid.IntRange(-1, m.Width).Draw(t, "x"), Y: rapid.IntRange(-1, m.Height).Draw(t, "y")})
			},
			"": func(t *rapid.T) {
				rows := strings.Split(m.View().Content, "\n")
				for _, row := range rows {
					if ansi.StringWidth(row) != m.Width || len(rows) != max(m.Height, 1) || strings.Contains(row, "\x1b[2J") {
						t.Fatalf("at %dx%d, one of %d rows is %q", m.Width, m.Height, len(rows), row)
					}
				}
			},
		})
	})
}

func TestEveryKeyInTheBarHasHelpAndOneMeaning(t *testing.T) {
	m := crowded(parts.Home(t), 3)
	for i, tab := range m.tabs {
		m.show(i)
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		parts.CheckKeys(t, tab.name, m.actions())
	}
}

func TestOnlyAWaitForAResourceNeedsAttention(t *testing.T) {
	all := cards()
	attention := all[len(all)-1]
	if attention.counts(session.View{Activity: classify.Wait, Command: "sleep 30"}) {
		t.Error("a sleep is counted")
	}
	if !attention.counts(session.View{Activity: classify.Wait, Waiting: "db, held by CHAT-1"}) {
		t.Error("a wait for a resource is not counted")
	}
}
