package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/agent"
	"multichat/engine/plain"
)

// Call is what a session wants of the user, such as "needs you" or "is done". It is empty if nothing.
func (v View) Call() string {
	switch {
	case v.NeedsUser:
		return "needs you"
	case v.Agent == nil || !v.Agent.Unseen:
		return ""
	case v.Agent.State == agent.Exited:
		return "has exited"
	}
	return "is done"
}

// CalledAt is when the session's Call began.
func (v View) CalledAt() time.Time {
	if v.Agent != nil {
		return v.Agent.Since
	}
	return v.Since
}

// Inbox is the sessions that have a Call, oldest first.
func Inbox(views []View) []View {
	inbox := slices.DeleteFunc(slices.Clone(views), func(v View) bool { return v.Call() == "" || v.Account != "" })
	slices.SortStableFunc(inbox, func(a, b View) int { return a.CalledAt().Compare(b.CalledAt()) })
	return inbox
}

// An Announcer tells one terminal of each Call once, whether the dashboard or a viewer has that terminal.
type Announcer struct {
	mu   sync.Mutex
	told map[ID]time.Time
}

// Announce is a notification for each new Call, and a bell for the terminals that have none. It is empty if none is new.
// Those of the sessions in sight count as told.
func (a *Announcer) Announce(views []View, inSight ...ID) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var codes strings.Builder
	now := map[ID]time.Time{}
	for _, v := range Inbox(views) {
		// A bell stays one call until it is answered, however the program's activity changes.
		if at, told := a.told[v.ID]; (!told || v.Agent != nil && !at.Equal(v.CalledAt())) && !slices.Contains(inSight, v.ID) {
			codes.WriteString(ansi.Notify(plain.Clip(fmt.Sprintf("%s %s: %s", v.Slot, v.Call(), v.Title()), 120)))
		}
		now[v.ID] = v.CalledAt()
	}
	if a.told = now; codes.Len() == 0 {
		return ""
	}
	return codes.String() + "\a"
}
