package rooms

import (
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/room"
	"multichat/test/parts"
	"multichat/tui/kit"
)

func TestRecallMovesByLineAndKeepsTheDraft(t *testing.T) {
	p := inRoom(parts.Context(parts.Home(t)), 1, 0)
	p.chats()[0].Live = nil
	p.column(p.chats()[0].ID).history.Messages = []room.Message{{Role: room.RoleUser, Content: "two\nlines"}, {Role: room.RoleUser, Content: "relayed", From: "Lead"}}
	p.prompt.Insert("draft")
	for i, step := range []struct {
		key  rune
		want string
	}{
		{tea.KeyDown, "draft"}, {tea.KeyUp, "two\nlines"}, {tea.KeyUp, "two\nlines"}, {tea.KeyUp, "two\nlines"},
		{tea.KeyDown, "two\nlines"}, {tea.KeyDown, "draft"}, {tea.KeyUp, "two\nlines"}, {tea.KeyEnter, "draft"},
	} {
		p.Draw(80, 24)
		if key := (tea.KeyPressMsg{Code: step.key}); !p.Edit(key) {
			kit.Perform(p.Actions(), key)
		}
		if got := p.prompt.String(); got != step.want {
			t.Fatalf("after key %d the box has %q, want %q", i, got, step.want)
		}
	}
}

func TestParametersComeBackFromTheirField(t *testing.T) {
	before := config.Params{"stop": "\n", "gone": true, "tag": "12"}
	field := paramsField(config.Params{"stop": "\n", "tag": "12"})
	params, unset := readParams(new(kit.Reading), field, before)
	if params["stop"] != "\n" || params["tag"] != "12" || !slices.Equal(unset, []string{"gone"}) {
		t.Fatalf("%q gives %v, without %v", field, params, unset)
	}
}
