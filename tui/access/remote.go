// Package access is the header's switch for remote access, its projects, and the entries for MCP clients.
package access

import (
	"context"
	"reflect"

	tea "charm.land/bubbletea/v2"

	"multichat/remote/commander"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

// Item is the header's switch and light.
type Item struct {
	*pane.Context
	control *commander.Switch
	access  kit.Feed[access]
	// hold is from the last time that this dashboard switched it On.
	hold      *commander.Hold
	switching bool // this dashboard is, so the change is no news
	flips     int  // that it has made
}

// access is one look at remote access.
type access struct {
	commander.Status
	sessions []commander.Session // that Off would end; gathered only for a dialog
	flips    int
}

func New(c *pane.Context, control *commander.Switch) *Item {
	r := &Item{Context: c, control: control}
	r.access.Changed = r.noteChange
	r.access.Same = func(before, now access) bool { return reflect.DeepEqual(before, now) }
	c.BeforeQuit = r.askToLeave
	return r
}

func (r *Item) now() access { return r.access.Value }

func (r *Item) Poll() tea.Cmd {
	asking, flips := len(r.Dialogs) > 0, r.flips
	pause := r.SlowPace()
	if pane.OnChange(r.Context, &r.access); r.now().On || asking { // a supervisor's death writes no file
		pause = r.Pace()
	}
	return r.access.Poll(r.Window, pause, func(ctx context.Context) (now access, err error) {
		if now.Status, err = r.control.Status(ctx); now.On && asking {
			now.sessions, _ = r.control.Sessions(ctx) // Off names them again
		}
		now.flips = flips
		return now, err
	})
}

func (r *Item) noteChange(before, now access) tea.Cmd {
	if now.On && !before.On {
		r.access.Expire() // the slow pace was set before this was known
	}
	switch {
	case now.flips != r.flips:
		r.access.Value = before // that look began before the last flip
	case now.On && before.State == "":
		return r.showAccess("Remote access is already On")
	case r.switching || now.On == before.On:
		return nil
	case now.On:
		return r.Toast.Say(kit.Warn, "Remote access was switched On elsewhere.")
	default:
		return r.Toast.Say(kit.Warn, offSentence(now.Status))
	}
	return nil
}

func offSentence(status commander.Status) string {
	sentence := "Remote access is Off: " + status.Detail + "."
	if len(status.Ended) > 0 {
		sentence += " That ended " + commander.Names(status.Ended) + "."
	}
	return sentence
}

func (r *Item) Actions() []kit.Action {
	return []kit.Action{
		kit.Bind("R", "remote", "Switch remote access on or off", r.flip).When(len(r.Pages) == 0),
		kit.Bind("!", "", "Emergency stop of remote access", r.askEmergency),
		kit.Bind("P", "", "Projects: their setup, variables and ports, and which a remote chat may reach", func() tea.Cmd { return r.Open(newProjectsPage(r)) }).When(len(r.Pages) == 0),
	}
}

func (r *Item) flip() tea.Cmd { return r.showAccess("Remote access") }

// briefReason is a reason in the room that an 80-column header has for it.
func briefReason(reason commander.Reason) string {
	switch reason {
	case commander.SwitchedOff:
		return "by hand"
	case commander.DashboardClosed:
		return "on quit"
	case commander.ScreenLocked:
		return "screen lock"
	case commander.SupervisorDied:
		return "crashed"
	case commander.EmergencyStopped:
		return "emergency"
	}
	return string(reason)
}

func remoteLight(state commander.State) kit.Line {
	p := kit.Bad
	switch state {
	case commander.Online:
		p = kit.Good
	case commander.Connecting:
		p = kit.Warn
	}
	return p.Bolder().Of("● " + string(state))
}

func (r *Item) Draw(width, _ int) []kit.Line {
	now := r.now()
	knob, state := kit.Muted.Of("Off").On(theme.Field), remoteLight(now.State)
	if now.On {
		knob = kit.Warn.Filled().Bolder().Of(" On ")
	}
	switch {
	case r.access.Err != nil:
		knob, state = nil, kit.Warn.Of("unknown")
	case now.State == "":
		knob, state = nil, kit.Muted.Of("…")
	case !now.On && now.Reason == "": // it was never On, so nothing has gone offline
		state = nil
	case now.SignIn != nil:
		state = kit.Join(state, kit.Warn.Of(" sign in"))
	case !now.On && now.Reason != "" && width >= 160:
		state = kit.Join(state, kit.Muted.Of(" "+now.Detail))
	case !now.On && now.Reason != "" && width >= 80:
		state = kit.Join(state, kit.Muted.Of(" "+briefReason(now.Reason)))
	}
	return []kit.Line{kit.Join(kit.Muted.Of("Remote "), knob, kit.Gap(1), state).Clickable(r.flip)}
}

// remoteNotice stays for as long as remote access waits for the user.
type remoteNotice struct {
	kit.Static
	item *Item
}

func (remoteNotice) Actions() []kit.Action { return nil }

func (n remoteNotice) Draw(width, height int) []kit.Line {
	signIn := n.item.now().SignIn
	if signIn == nil || len(n.item.Dialogs) > 0 {
		return nil
	}
	return kit.Notice(width, height, kit.Warn, "!", "Sign in with the code "+signIn.Code+" at "+signIn.URL)
}

// Notice is the part that goes with it in the footer.
func (r *Item) Notice() kit.Part { return remoteNotice{item: r} }
