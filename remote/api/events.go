package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/room"
)

const (
	eventsPath = "/api/events"
	// heartbeat keeps a proxy from closing a quiet stream, and finds a listener who has gone.
	heartbeat = 15 * time.Second
)

// eventsRoute describes the one route that is no tool.
func eventsRoute() operation {
	return operation{
		name: "stream_events", method: "GET", path: eventsPath, input: inputSchema(reflect.TypeFor[ops.Nothing]()), output: &jsonschema.Schema{Type: "string"},
		description: "Server-sent events: sessions, history, locks, leases, races, room, room_removed and problem. Each is sent on connecting, and again when it has changed.",
	}
}

// A watcher tells one listener what has changed. It compares the state itself,
// so it sees the work of every process, and it exists only while the listener does.
type watcher struct {
	home *ops.Home
	told map[string][sha256.Size]byte // by topic: an event's name, or a room's ID
	news bytes.Buffer
}

func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(w)
	watch := watcher{home: s.home, told: map[string][sha256.Size]byte{}}
	for written := time.Now(); s.authorize(r) == nil; { // a renewed token ends the stream
		if watch.look(r.Context()); r.Context().Err() != nil {
			return
		}
		if time.Since(written) > heartbeat {
			watch.news.WriteString(":\n\n")
		}
		if watch.news.Len() > 0 {
			written = time.Now()
			_ = stream.SetWriteDeadline(written.Add(transferTime))
			if _, err := watch.news.WriteTo(w); err != nil || stream.Flush() != nil {
				return
			}
		}
		select {
		case <-time.After(min(s.home.Settings().Refresh.Duration(), heartbeat)):
		case <-r.Context().Done():
			return
		}
	}
}

func (w *watcher) look(ctx context.Context) {
	status, err := ops.GetStatus.Run(ctx, w.home, ops.StatusRequest{})
	w.tell("sessions", "sessions", status, err)
	entries, err := ops.GetHistory.Run(ctx, w.home, ops.HistoryRequest{Limit: new(ops.Count(10))})
	w.tell("history", "history", object{ops.GetHistory.List: entries}, err)
	locks, err := ops.ListLocks.Run(ctx, w.home, ops.Nothing{})
	w.tell("locks", "locks", object{ops.ListLocks.List: locks}, err)
	leases, err := ops.ListLeases.Run(ctx, w.home, ops.Nothing{})
	w.tell("leases", "leases", object{ops.ListLeases.List: leases}, err)
	races, err := ops.ListRaces.Run(ctx, w.home, ops.Nothing{})
	w.tell("races", "races", races, err)
	w.lookAtRooms(ctx)
}

func (w *watcher) lookAtRooms(ctx context.Context) {
	const prefix = "room "
	rooms, err := ops.ListRooms.Run(ctx, w.home, ops.ListRoomsRequest{Shelf: "all"})
	if err != nil {
		w.tell("rooms", "", nil, err)
		return
	}
	delete(w.told, "rooms")
	missing := maps.Clone(w.told)
	for _, summary := range rooms {
		view, err := ops.GetRoom.Run(ctx, w.home, ops.GetRoomRequest{Room: string(summary.ID), Last: new(ops.Count)})
		if fault.Is(err, room.CodeNotFound) {
			continue
		}
		// An answer in progress would be sent whole at each look.
		for i := range view.Chats {
			view.Chats[i].Live = nil
		}
		if view.Compile != nil && view.Compile.State.Busy() {
			view.Compile.Content = ""
		}
		w.tell(prefix+string(summary.ID), "room", view, err)
		delete(missing, prefix+string(summary.ID))
	}
	for topic := range missing {
		if id, isRoom := strings.CutPrefix(topic, prefix); isRoom {
			w.tell(topic, "room_removed", object{"id": id}, nil)
			delete(w.told, topic)
		}
	}
}

func (w *watcher) tell(topic, event string, value any, err error) {
	if err != nil {
		event, value = "problem", refusal{problemOf(err)}
	}
	data := encode(value, "")
	if sum := sha256.Sum256(data); sum != w.told[topic] {
		w.told[topic] = sum
		fmt.Fprintf(&w.news, "event: %s\ndata: %s\n\n", event, data)
	}
}
