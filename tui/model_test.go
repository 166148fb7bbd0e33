package tui

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"multichat/engine"
	"multichat/engine/classify"
	"multichat/engine/cleanup"
	"multichat/engine/lease"
	"multichat/engine/resource"
	"multichat/engine/session"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can give another
	m.Run()
}

func emptyEngine(t testing.TB) *engine.Engine {
	for _, name := range []string{"MULTICHAT_STATE_ROOT", "MULTICHAT_WORKSPACE_ROOT"} {
		t.Setenv(name, "")
	}
	defaults, err := os.ReadFile("../config.json")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("MULTICHAT_CLAIMS_ROOT", t.TempDir()) // not the developer's own
	e, err := engine.Open(t.TempDir(), defaults)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// crowded is a model with n rows in every pane. Its commands are never run.
func crowded(e *engine.Engine, n int) *model {
	m := newModel(newDesk(context.Background(), e))
	m.status.loaded = true
	for i := range n {
		words := strings.Repeat("修复 login \x1b[2J", i%5)
		facts := session.Facts{ID: session.ID(fmt.Sprintf("session-%012x", i)), Slot: session.Slot(i + 1), ProjectName: words, Task: words, BaseSHA: "abc", Port: 3000 + i}
		m.status.value.Sessions = append(m.status.value.Sessions, session.View{
			Facts: facts, State: session.Working, Activity: classify.Build, Command: words, Since: time.Now(),
			Lease: session.LeaseNone, Warnings: []string{words}[:i%2],
		})
		for _, t := range m.tabs {
			switch p := t.pane.(type) {
			case *historyPane:
				p.entries.value = append(p.entries.value, session.Entry{Facts: facts, Resume: words})
			case *leasesPane:
				p.leases.value = append(p.leases.value, lease.Lease{Reason: words})
			case *locksPane:
				p.locks.value = append(p.locks.value, resource.Lock{Queue: []resource.Party{{Name: words}}})
				p.devices.value, p.devices.loaded = append(p.devices.value, resource.Device{Model: words}), true
			case *cleanupPane:
				p.scan.value.items = append(p.scan.value.items, cleanup.Item{Session: facts.ID, Task: words, Reason: words})
			}
		}
	}
	return m
}

func TestAnyInputAtAnySizeFillsTheScreenExactly(t *testing.T) {
	e := emptyEngine(t)
	keys := []tea.KeyPressMsg{{Code: tea.KeyEscape}, {Code: tea.KeyEnter}, {Code: tea.KeyDown}, {Code: tea.KeyEnd}, {Code: tea.KeyPgUp},
		{Code: tea.KeyTab}, {Code: tea.KeyLeft}, {Code: tea.KeyRight}, {Code: tea.KeyBackspace}, {Code: 'w', Mod: tea.ModCtrl}}
	for _, r := range "123456b?pnidoxcmwy世" {
		keys = append(keys, tea.KeyPressMsg{Code: r, Text: string(r)})
	}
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
				m.Update(tea.MouseClickMsg{Button: tea.MouseLeft, X: rapid.IntRange(-1, m.width).Draw(t, "x"), Y: rapid.IntRange(-1, m.height).Draw(t, "y")})
			},
			"": func(t *rapid.T) {
				rows := strings.Split(m.View().Content, "\n")
				for _, row := range rows {
					if ansi.StringWidth(row) != m.width || len(rows) != max(m.height, 1) || strings.Contains(row, "\x1b[2J") {
						t.Fatalf("at %dx%d, one of %d rows is %q", m.width, m.height, len(rows), row)
					}
				}
			},
		})
	})
}

func TestEveryKeyInTheBarHasHelpAndOneMeaning(t *testing.T) {
	m := crowded(emptyEngine(t), 3)
	for i, tab := range m.tabs {
		m.show(i)
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		taken := map[string]bool{}
		for _, a := range m.actions() {
			if a.Help().Desc != "" && a.help == "" {
				t.Errorf("%s: %s has no help", tab.name, a.Help().Key)
			}
			if key := a.Keys()[0]; a.Enabled() && taken[key] {
				t.Errorf("%s: %s is taken already", tab.name, key)
			}
			for _, key := range a.Keys() {
				taken[key] = taken[key] || a.Enabled()
			}
		}
	}
}

func TestAFeedNeverOverlapsItselfAndKeepsItsLastValue(t *testing.T) {
	d := &desk{ctx: context.Background()}
	var f feed[int]
	poll := func(value int, err error) tea.Cmd {
		return f.poll(d, 3600, func(context.Context) (int, error) { return value, err })
	}
	first := poll(1, nil)
	if f.expire(); poll(2, nil) != nil {
		t.Fatal("a second gathering started during the first")
	}
	first().(result)()
	second := poll(0, errors.New("gone"))
	if second == nil {
		t.Fatal("a change during the first gathering was missed")
	}
	if second().(result)(); f.value != 1 || f.err == nil {
		t.Errorf("after an error it has %d and %v", f.value, f.err)
	}
	if poll(3, nil) != nil {
		t.Error("it gathered again with no pause")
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

func TestAFormShowsItsErrorAndItsFocusAtAnyHeight(t *testing.T) {
	f := &form{desk: &desk{}, verb: "Save", err: errors.New("it went wrong")}
	for _, label := range strings.Fields("one two three four five six seven eight nine") {
		f.fields = append(f.fields, &field{label: label})
	}
	for height := 9; height < 30; height++ {
		for f.focus = range f.fields {
			lines := f.draw(80, height)
			for _, want := range []string{"it went wrong", "› " + f.fields[f.focus].label, "[Save]"} {
				if len(lines) > height || !slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.String(), want) }) {
					t.Fatalf("in %d rows, the form takes %d or lacks %q", height, len(lines), want)
				}
			}
		}
	}
}
