package rooms

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// A server holds each request until the test answers it, in the order it likes.
type server struct {
	t     testing.TB
	url   string
	calls chan *call
}

type call struct {
	*rig.Turn
	ended chan struct{}
}

func newServer(t testing.TB) *server {
	s := &server{t: t, calls: make(chan *call, 1000)}
	s.url = rig.NewModelServer(t, func(turn *rig.Turn) {
		c := &call{turn, make(chan struct{})}
		s.calls <- c
		select {
		case <-c.ended:
		case <-t.Context().Done():
		}
	}).URL + "/v1"
	return s
}

func (s *server) next() *call {
	s.t.Helper()
	select {
	case c := <-s.calls:
		return c
	case <-time.After(rig.Patience):
		s.t.Fatal("no request came")
		return nil
	}
}

// each waits for a request to each model, all at once.
func (s *server) each(models ...string) map[string]*call {
	s.t.Helper()
	calls := map[string]*call{}
	for range models {
		c := s.next()
		calls[c.Model] = c
	}
	for _, model := range models {
		if calls[model] == nil {
			s.t.Fatalf("no request came for %s", model)
		}
	}
	return calls
}

// serve answers every request from now on.
func (s *server) serve(answer func(*call)) {
	over := s.t.Context().Done()
	go func() {
		for {
			select {
			case c := <-s.calls:
				go answer(c)
			case <-over:
				return
			}
		}
	}()
}

func echo(c *call) { c.say(c.Model + " on " + c.prompt()) }

func (c *call) prompt() string { return c.Last().Content }

func (c *call) sent() string {
	var lines []string
	for _, m := range c.Messages {
		lines = append(lines, m.Role+": "+m.Content)
	}
	return strings.Join(lines, " | ")
}

type object = map[string]any

func (c *call) say(text string) {
	c.Say(text)
	c.hangUp()
}

func (c *call) use(tool, arguments string) {
	c.Call(tool, arguments)
	c.hangUp()
}

func (c *call) refuse(status int, kind string) {
	c.Writer.Header().Set("Retry-After", "3600") // too long to be waited for
	c.Fail(status, fmt.Sprintf(`{"error":{"message":"refused","type":%q}}`, kind))
	c.hangUp()
}

func (c *call) hangUp()       { close(c.ended) }
func (c *call) aborted() bool { return c.Request.Context().Err() != nil }
