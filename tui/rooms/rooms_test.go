package rooms

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/room"
	"multichat/test/parts"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

func TestMain(m *testing.M) { parts.Main(m) }

const awkward = "# 修复 \x1b[2J 👩‍💻\n\n- a **list** item\n\n|a|b|\n|-|-|\n|1|2|\n\n"

// inRoom is an open room whose chats are in every state. Its commands are never run.
func inRoom(c *pane.Context, chats, turns int) *roomPage {
	New(c, func() tea.Cmd { return nil }).openRoom("room-000000000000", true)
	p := c.Pages[0].(*roomPage)
	turn := []room.Message{
		{Role: room.RoleUser, Content: awkward, From: awkward},
		{Role: room.RoleAssistant, ToolCalls: []room.ToolCall{{Name: awkward}}},
		{Role: room.RoleTool, Content: awkward},
		{Role: room.RoleAssistant, Content: awkward, Thinking: awkward, Note: awkward},
	}
	view := room.View{Settings: room.Settings{Name: awkward}, State: room.Settled, Compile: &room.Compilation{Content: awkward}}
	for i := range chats {
		chat := room.ChatView{Chat: room.Chat{ID: room.ChatID(fmt.Sprint(i)), Name: awkward}, State: room.Running, Live: &room.Live{Began: time.Now(), Messages: slices.Clone(turn)}}
		if i%2 == 1 {
			chat.State, chat.Live, chat.Error, chat.Queue, chat.Queued = room.Blocked, nil, awkward, 1, []room.Queued{{Content: awkward}}
		}
		view.Chats = append(view.Chats, chat)
		p.column(chat.ID).take(chatHistory{room.Page{Messages: slices.Repeat(turn, turns)}, extent{loaded: true}})
	}
	p.room.Value, p.room.Loaded = roomSnapshot{View: view}, true
	return p
}

func TestAnyInputInARoom(t *testing.T) {
	parts.Exercise(t, "cvmenztExrRpP世", func(c *pane.Context, chats int) kit.Part {
		p := inRoom(c, chats, 2)
		p.typing = false
		return p
	})
}

// BenchmarkStreamingFrame takes turns by a frame of a short answer in a new chat,
// and one of a 50 KB answer after 2,000 messages.
func BenchmarkStreamingFrame(b *testing.B) {
	var frames [2]func()
	for i, size := range []int{1, 1000} {
		p := inRoom(parts.Context(parts.Home(b)), 4, size/2)
		answer := &p.chats()[0].Live.Messages[3]
		start, n := strings.Repeat(awkward, size), 0
		frames[i] = func() {
			n++
			answer.Content = start + strings.Repeat("word ", n%50)
			kit.Render(theme.Dark(), p.Draw(200, 45))
		}
		frames[i]()
	}
	var spent [2]time.Duration
	for b.Loop() {
		for i, frame := range frames {
			began := time.Now()
			frame()
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/short")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-short")
}
