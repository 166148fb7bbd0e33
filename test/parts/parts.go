// Package parts exercises the dashboard's panes with no terminal.
package parts

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"multichat/engine/ops"
	"multichat/remote"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// Awkward is text that is wide, and would steer a terminal.
const Awkward = "修复 login \x1b[2J"

// Main seeds the property tests. The command line can give another seed.
func Main(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// Home is an empty one.
func Home(t testing.TB) *remote.Home {
	t.Setenv("MULTICHAT_STATE_ROOT", "")
	t.Setenv("MULTICHAT_WORKSPACE_ROOT", "")
	t.Setenv("MULTICHAT_CLAIMS_ROOT", t.TempDir()) // not the developer's own
	path := "config.json"
	for range 3 {
		if _, err := os.Stat(path); err != nil {
			path = filepath.Join("..", path)
		}
	}
	defaults, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	home, err := remote.Open(t.TempDir(), defaults)
	if err != nil {
		t.Fatal(err)
	}
	return home
}

// Context is that of a pane whose commands are never run.
func Context(home *remote.Home) *pane.Context {
	return pane.NewContext(context.Background(), home.Home, ops.Streams{})
}

// Keys are those that move and edit, and these letters.
func Keys(letters string) []tea.KeyPressMsg {
	keys := []tea.KeyPressMsg{{Code: 'w', Mod: tea.ModCtrl}, {Code: 'j', Mod: tea.ModCtrl}}
	for _, code := range []rune{tea.KeyEscape, tea.KeyEnter, tea.KeyUp, tea.KeyDown, tea.KeyHome, tea.KeyEnd, tea.KeyPgUp, tea.KeyTab, tea.KeyLeft, tea.KeyRight, tea.KeyBackspace} {
		keys = append(keys, tea.KeyPressMsg{Code: code})
	}
	for _, r := range letters {
		keys = append(keys, tea.KeyPressMsg{Code: r, Text: string(r)})
	}
	return keys
}

// Exercise gives a pane of 0, 3 or 32 rows any keys and pastes at any size. What it shows must stay text.
func Exercise(t *testing.T, letters string, build func(c *pane.Context, rows int) kit.Part) {
	home := Home(t)
	filled := build(Context(home), 3)
	filled.Draw(80, 24)
	CheckKeys(t, t.Name(), filled.Actions())
	rapid.Check(t, func(t *rapid.T) {
		c := Context(home)
		part := build(c, rapid.SampledFrom([]int{0, 3, 32}).Draw(t, "rows"))
		top := func() kit.Part {
			all := slices.Concat([]kit.Part{part}, c.Pages, c.Dialogs)
			return all[len(all)-1]
		}
		press := func(t *rapid.T) {
			key := rapid.SampledFrom(Keys(letters)).Draw(t, "key")
			if editor, ok := top().(kit.Editor); !ok || !editor.Edit(key) {
				kit.Perform(top().Actions(), key)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"key": press, "another": press,
			"paste": func(*rapid.T) {
				if editor, ok := top().(kit.Editor); ok {
					editor.Insert(Awkward + "\n👩‍💻")
				}
			},
			"": func(t *rapid.T) {
				for _, line := range top().Draw(rapid.IntRange(0, 210).Draw(t, "width"), rapid.IntRange(1, 60).Draw(t, "height")) {
					if strings.Contains(line.String(), "\x1b") {
						t.Fatalf("a line is %q", line)
					}
				}
			},
		})
	})
}

// CheckKeys fails for a key that has two meanings, or that is in the bar with no help.
func CheckKeys(t *testing.T, name string, actions []kit.Action) {
	taken := map[string]bool{}
	for _, a := range actions {
		if a.Help().Desc != "" && a.About == "" {
			t.Errorf("%s: %s has no help", name, a.Help().Key)
		}
		if key := a.Keys()[0]; a.Enabled() && taken[key] {
			t.Errorf("%s: %s is taken already", name, key)
		}
		for _, key := range a.Keys() {
			taken[key] = taken[key] || a.Enabled()
		}
	}
}
