package access

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/remote/commander"
	"multichat/tui/kit"
)

// showAccess offers the other position of the switch. The buttons stay as they
// were when the dialog opened, so that a key never does the opposite of what was read.
func (r *Item) showAccess(title string) tea.Cmd {
	if r.now().On {
		return r.showOn(title)
	}
	lines := []kit.Line{
		kit.Text.Of("A chat signed in to your Desktop Commander account will be able to run any command on this machine."), nil,
		kit.Muted.Of("It turns Off when you quit this dashboard" + r.cutOffs() + "."),
	}
	if now := r.now(); now.Reason != "" {
		lines = append(lines, nil, kit.Muted.Of(offSentence(now.Status)))
	}
	return r.Confirm("Switch remote access On?", "Switch On", r.switchOn, append(lines, r.warnings()...)...)
}

func (r *Item) cutOffs() (also string) {
	if r.Settings().RemoteDisconnectOnLock {
		also += ", when the screen locks"
	}
	if limit := r.Settings().RemoteIdleDisconnect.Duration(); limit > 0 {
		also += ", or after " + plain.Duration(limit) + " with no session"
	}
	return also
}

func (r *Item) warnings() (lines []kit.Line) {
	if err := r.access.Err; err != nil {
		lines = append(lines, nil, kit.Bad.Of("! "+err.Error()))
	}
	for _, warning := range r.now().Warnings {
		lines = append(lines, nil, kit.Warn.Of("! "+warning))
	}
	return lines
}

// accessDialog has two keys that are not buttons.
type accessDialog struct {
	*kit.Dialog
	item *Item
}

func (g accessDialog) Actions() []kit.Action {
	signIn := g.item.now().SignIn
	return append([]kit.Action{
		kit.Bind("c", "copy address", "", func() tea.Cmd { return tea.SetClipboard(signIn.URL) }).When(signIn != nil),
		kit.Bind("!", "emergency stop", "", func() tea.Cmd { return tea.Batch(g.Dismiss(), g.item.askEmergency()) }).Pin(),
	}, g.Dialog.Actions()...)
}

func (r *Item) showOn(title string) tea.Cmd {
	g := r.NewDialog(title, kit.Button{Label: "Leave On", Keys: "esc q"}, kit.Button{Label: "Switch Off", Keys: "o", Run: r.switchOff})
	g.Border, g.Width = kit.Warn, kit.DialogWidth+8
	g.Content = func(width int) []kit.Line { return kit.WrapAll(width, r.describe()) }
	r.access.Expire()
	return r.Ask(accessDialog{g, r})
}

func (r *Item) describe() []kit.Line {
	now := r.now()
	lines := []kit.Line{kit.Join(remoteLight(now.State), kit.Text.Of("  "+now.Detail)), nil}
	switch {
	case !now.On:
		return append(lines[:1], r.warnings()...)
	case now.SignIn != nil:
		lines = append(lines, kit.Text.Of("Open this address, and check that it shows the code:"), kit.Accent.Of(now.SignIn.URL), nil, kit.Strong.Of("    "+now.SignIn.Code))
	default:
		lines = append(lines, kit.Text.F("A chat can run any command here, as %s. Desktop Commander %s has been On for %s.",
			now.As(), now.Version, plain.Duration(time.Since(now.Since))))
	}
	return slices.Concat(lines, r.ending("Switching Off ends"), r.warnings())
}

func (r *Item) ending(how string) []kit.Line {
	if len(r.now().sessions) == 0 {
		return nil
	}
	return []kit.Line{nil, kit.Text.Of(how + " " + commander.Names(r.now().sessions) + ". Worktrees are kept.")}
}

// change flips the switch in the background, and shows the state that results at once.
func (r *Item) change(doing string, flip func(context.Context) kit.Result) tea.Cmd {
	r.switching = true
	return r.WorkThen(doing, func(ctx context.Context) kit.Result {
		then := flip(ctx)
		status, err := r.control.Status(ctx)
		return func() tea.Cmd {
			if r.switching, r.flips = false, r.flips+1; err == nil {
				r.access.Value = access{Status: status}
			}
			return then()
		}
	})
}

func (r *Item) switchOn() tea.Cmd {
	return r.change("Switching remote access On", func(ctx context.Context) kit.Result {
		hold, err := r.control.On(ctx)
		return func() tea.Cmd {
			if err != nil {
				return r.Fail(err)
			}
			if hold != nil {
				r.hold = hold
			}
			return r.showOn("Remote access")
		}
	})
}

func (r *Item) switchOff() tea.Cmd {
	return r.change("Switching remote access Off", func(ctx context.Context) kit.Result {
		status, _, err := r.control.Off(ctx)
		return func() tea.Cmd {
			if err != nil {
				return r.Fail(err)
			}
			if len(status.Warnings) > 0 {
				return r.Tell(kit.Warn, "Remote access is Off", append([]kit.Line{kit.Text.Of(offSentence(status))}, r.warnings()...)...)
			}
			return r.Toast.Say(kit.Good, offSentence(status))
		}
	})
}

// askToLeave comes between the user and quitting, if this dashboard switched it On.
func (r *Item) askToLeave(quit func() tea.Cmd) tea.Cmd {
	hold := r.hold
	if hold == nil || hold.PID != r.now().PID {
		return quit()
	}
	leave := func(doing string, let func(context.Context)) func() tea.Cmd {
		return func() tea.Cmd {
			return r.change(doing, func(ctx context.Context) kit.Result {
				let(ctx)
				return quit
			})
		}
	}
	g := r.NewDialog("Remote access is On",
		kit.Button{Label: "Switch Off and quit", Keys: "y q", Run: leave("Switching remote access Off", hold.Cut)},
		kit.Button{Label: "Leave it running", Keys: "r", Run: leave("Leaving remote access On", func(context.Context) { hold.Release() })},
		kit.Button{Label: "Cancel", Keys: "n esc"})
	g.Border = kit.Warn
	g.Content = func(width int) []kit.Line {
		return kit.WrapAll(width, append([]kit.Line{kit.Text.Of("This dashboard switched it On, so quitting switches it Off. Left running, it stays On with nothing on the screen to say so.")},
			r.ending("Switching Off ends")...))
	}
	r.access.Expire()
	return r.Ask(g)
}
