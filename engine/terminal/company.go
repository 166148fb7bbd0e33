package terminal

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"multichat/engine/plain"
	"multichat/engine/session"
)

// nameTime is how long the screen of an agent says which session it is. The window's title always does.
const nameTime = 4 * time.Second

// A Company is the other sessions, as a viewer tells of them.
type Company struct {
	// Watch calls changed with the slot table, at once and after each change, until ctx ends.
	Watch     func(ctx context.Context, changed func([]session.View))
	Announcer *session.Announcer
}

// A caption is what a viewer wants said over and about the program's screen.
type caption struct {
	Title  string `json:"title"`
	Banner string `json:"banner"`
}

// A lookout keeps one viewing's caption current, and knows where Ctrl-\ leads.
type lookout struct {
	own     session.ID
	changed chan struct{}

	mu      sync.Mutex
	views   []session.View
	naming  bool
	pending string // notifications that the terminal is yet to get
}

func (c Company) look(ctx context.Context, own session.ID) *lookout {
	l := &lookout{own: own, changed: make(chan struct{}, 1), naming: true}
	update := func(change func()) {
		l.mu.Lock()
		defer l.mu.Unlock()
		change()
		wake(l.changed)
	}
	naming := time.AfterFunc(nameTime, func() { update(func() { l.naming = false }) })
	go func() {
		defer naming.Stop()
		first := true
		c.Watch(ctx, func(views []session.View) {
			// The banner has those that were already waiting. Its own program notifies by itself.
			if codes := c.Announcer.Announce(views, own); ctx.Err() == nil && !first {
				update(func() { l.pending += codes })
			}
			first = false
			update(func() { l.views = views })
		})
	}()
	return l
}

// read is the caption, the session that has waited longest if there is one, and any new notifications.
func (l *lookout) read() (now caption, next session.ID, notifications string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	notifications, l.pending = l.pending, ""
	i := slices.IndexFunc(l.views, func(v session.View) bool { return v.ID == l.own })
	if i < 0 {
		return now, "", notifications
	}
	own := l.views[i]
	now.Title = own.Slot.String() + " " + plain.Clip(own.Title(), 60)
	inbox := slices.DeleteFunc(session.Inbox(l.views), func(v session.View) bool { return v.ID == l.own || v.Kind != session.KindTerminal })
	if len(inbox) == 0 {
		if l.naming && own.Agent != nil {
			now.Banner = now.Title + " │ Ctrl-] leaves"
		}
		return now, "", notifications
	}
	other, more := inbox[0], ""
	if len(inbox) > 1 {
		more = fmt.Sprintf(" (+%d)", len(inbox)-1)
	}
	now.Banner = fmt.Sprintf(`In %s │ %s %s %s%s │ Ctrl-\ goes`, own.Slot, other.Slot, plain.Clip(other.Title(), 26), other.Call(), more)
	now.Title += fmt.Sprintf(" (%s %s)", other.Slot, other.Call())
	return now, other.ID, notifications
}
