// Package ask drives multichat ask, and what can go with a prompt, through the real commands.
package ask

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type object = map[string]any

// A world has the backend "s", which lists alpha and beta.
type world struct {
	*rig.World
	server *rig.ModelServer
}

func newWorld(t *testing.T, script func(*rig.Turn)) world {
	t.Parallel()
	w := world{rig.New(t), rig.NewModelServer(t, script)}
	w.Set("backends", []object{{"name": "s", "kind": "openai", "url": w.server.URL, "parallel": 8}})
	return w
}

// echo answers with the prompt's first line, but for the models that are named after what they do.
func echo(turn *rig.Turn) {
	switch first, _, _ := strings.Cut(turn.Last().Content, "\n"); turn.Model {
	case "broken":
		turn.Fail(400, `{"error":{"message":"out of order"}}`)
	case "mute":
		turn.Say("")
	case "wordy":
		turn.Stream("half")
		turn.Finish("length")
	case "stuck":
		turn.Stream("so far")
		turn.Stall(nil)
	default:
		turn.Say(turn.Model + " on " + first)
	}
}

func (w world) last() *rig.Turn {
	w.T.Helper()
	turns := w.server.Turns()
	if len(turns) == 0 {
		w.T.Fatal("no request came")
	}
	return turns[len(turns)-1]
}

func said(turn *rig.Turn) string {
	var texts []string
	for _, m := range turn.Messages {
		texts = append(texts, m.Content)
	}
	return strings.Join(texts, " | ")
}

func (w world) room(args ...string) rig.Result {
	w.T.Helper()
	return w.Run(append([]string{"room"}, args...)...)
}

func (w world) rooms(flags ...string) string {
	w.T.Helper()
	var rooms []struct{ Name string }
	w.room(append([]string{"list", "--json"}, flags...)...).OK().JSON(&rooms)
	var names []string
	for _, room := range rooms {
		names = append(names, room.Name)
	}
	return strings.Join(names, " ")
}

// png is a picture of one pixel.
const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00\x3a\x7e\x9b\x55" +
	"\x00\x00\x00\nIDAT\x78\x9c\x63\x60\x00\x00\x00\x02\x00\x01\x48\xaf\xa4\x71\x00\x00\x00\x00IEND\xae\x42\x60\x82"
