package ops

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"multichat/engine"
	"multichat/engine/host"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// LogRequest names a session's log, or that of one of its jobs.
type LogRequest struct {
	InSession
	Job int `json:"job,omitempty" help:"print the log of job <N> instead"`
}

// Log is all that a log keeps.
type Log struct {
	Session session.ID `json:"session"`
	Path    string     `json:"path"`
	Text    string     `json:"text"`
}

// GetLog works for a finished session too.
var GetLog = Define(Spec{}, onSession(func(_ context.Context, e *engine.Engine, id session.ID, in LogRequest) (Log, error) {
	path, err := logPath(e, id, in.Job)
	if err != nil {
		return Log{}, err
	}
	text, err := session.Tail(path, session.WholeLog)
	return Log{id, path, string(text)}, err
}))

func logPath(e *engine.Engine, id session.ID, job int) (string, error) {
	if job == 0 {
		return e.Sessions.LogPath(id), nil
	}
	return host.JobLog(e.Sessions, id, job)
}

// FollowLog writes a log to out as it grows, until the session or ctx ends.
func (h *Home) FollowLog(ctx context.Context, in LogRequest, out io.Writer) error {
	id, err := h.e.Sessions.Identify(in.Session)
	if err != nil {
		return err
	}
	path, err := logPath(h.e, id, in.Job)
	if err != nil {
		return err
	}
	return h.e.Sessions.Follow(ctx, id, path, session.WholeLog, out)
}

// OutputRequest asks what a session shows, with at most Size bytes of a log.
type OutputRequest struct {
	InSession
	Size int64 `json:"size"`
}

// Output is a live terminal's screen, with its colours, or else the end of a log.
type Output struct {
	IsScreen bool   `json:"isScreen"`
	Text     string `json:"text"`
}

// GetOutput is a look that the program cannot tell.
var GetOutput = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in OutputRequest) (Output, error) {
	// A host that is only starting, or is ending, has no screen, but it has a log.
	if record, _ := e.Sessions.Find(string(id)); record.Kind == session.KindTerminal && record.Phase == session.Live {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		if preview, err := host.Ask[terminal.Preview](ctx, e.Sessions, id, host.Screen, nil, 0); err == nil {
			return Output{true, strings.Join(preview.Lines, "\n")}, nil
		}
	}
	tail, err := session.Tail(e.Sessions.LogPath(id), in.Size)
	return Output{Text: string(tail)}, err
}))

// Watch calls changed at once, and then whenever the status, the locks, the leases or the settings may have changed.
func (h *Home) Watch(ctx context.Context, changed func()) {
	ctx, stop := context.WithCancel(ctx)
	var ports sync.WaitGroup
	defer ports.Wait()
	defer stop()
	ports.Go(func() { h.e.Sessions.WatchPorts(ctx, h.Settings().Refresh.Duration(), changed) })
	h.e.Watch(ctx, changed)
}

// WatchOutput calls changed whenever a live session has printed. It returns once it cannot tell any more.
func (h *Home) WatchOutput(ctx context.Context, id session.ID, changed func()) {
	_ = host.Follow(ctx, h.e.Sessions, id, true, changed) // the caller polls from then on
}

// Viewer shows a live session on the user's terminal.
type Viewer = terminal.Viewer

// Attach makes the viewer of a hosted session, or the follower of one that a chat drives.
func (h *Home) Attach(ctx context.Context, in InSession, readOnly bool, streams Streams) (*Viewer, error) {
	id, err := h.e.Sessions.Identify(in.Session)
	if record, _ := h.e.Sessions.Find(string(id)); record.Kind == session.KindRoom { // a follower reads only the log
		_, _ = MarkSeen.Run(ctx, h, In(id)) // if it fails, the session stays in the inbox
	}
	company := terminal.Company{Announcer: &h.announcer, Watch: func(ctx context.Context, changed func([]session.View)) {
		h.e.Watch(ctx, func() {
			if views, err := h.e.Sessions.Views(ctx); err == nil {
				changed(views)
			}
		})
	}}
	return terminal.NewViewer(ctx, h.e.Sessions, company, id, readOnly, streams), err
}
