// Package kit is the dashboard's widgets: lines, tables, forms, dialogs and feeds. It knows no engine.
package kit

import (
	"context"
	"io"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A Part is anything on the screen.
type Part interface {
	// Draw may return fewer lines than it has room for. More are cut.
	Draw(width, height int) []Line
	Actions() []Action
	// Poll starts the feeds that are due. It is called only while the part shows.
	Poll() tea.Cmd
}

// A Editor is a part that takes typing. It sees each key before any action does.
type Editor interface {
	// Edit reports whether it used the key.
	Edit(tea.KeyPressMsg) bool
	Insert(pasted string)
}

// Static is embedded by a part that gathers nothing.
type Static struct{}

func (Static) Poll() tea.Cmd { return nil }

// Window is what lies over and around the parts. Apart from ctx and away, it is touched only from Update.
type Window struct {
	Ctx           context.Context
	Width, Height int
	Epoch         int // raised to make every feed gather afresh

	Pages   []Part // opened over the pane; the last one shows
	Dialogs []Part
	Toast   toast
	// BeforeQuit may ask the user something first.
	BeforeQuit func(quit func() tea.Cmd) tea.Cmd
	// Away is set while another program has the terminal, and Ctrl-C is meant for that.
	Away atomic.Bool

	handingOver bool
	watches     map[string]*watch
	drafts      map[string]string // see Form.KeepDraft
}

// Open shows a page in place of the pane.
func (w *Window) Open(page Part) tea.Cmd {
	w.Pages = append(w.Pages, page)
	return nil
}

func (w *Window) Back() tea.Cmd {
	w.Pages = w.Pages[:max(len(w.Pages)-1, 0)]
	return nil
}

// Ask shows a dialog, which takes all keys and clicks until it is dismissed.
func (w *Window) Ask(dialog Part) tea.Cmd {
	w.Dialogs = append(w.Dialogs, dialog)
	return nil
}

// Report is Ask for a dialog that comes by itself. It waits under those that the user has open.
func (w *Window) Report(dialog Part) tea.Cmd {
	w.Dialogs = slices.Insert(w.Dialogs, 0, dialog)
	return nil
}

func (w *Window) Dismiss() tea.Cmd {
	w.Dialogs = w.Dialogs[:max(len(w.Dialogs)-1, 0)]
	return nil
}

// Work runs a change in the background while the footer says what is being
// done. Then it shows the sentence or the error that the change returned.
func (w *Window) Work(doing string, change func(context.Context) (string, error)) tea.Cmd {
	return w.WorkThen(doing, func(ctx context.Context) Result {
		done, err := change(ctx)
		return func() tea.Cmd {
			if err != nil {
				return w.Fail(err)
			}
			return w.Toast.Say(Good, done)
		}
	})
}

// WorkThen is work for a change that shows its own result.
func (w *Window) WorkThen(doing string, change func(context.Context) Result) tea.Cmd {
	if slices.Contains(w.Toast.Doing, doing) {
		return nil
	}
	w.Toast.Doing = append(w.Toast.Doing, doing)
	return func() tea.Msg {
		then := change(w.Ctx)
		return Result(func() tea.Cmd {
			w.Toast.Doing = slices.DeleteFunc(w.Toast.Doing, func(other string) bool { return other == doing })
			w.Epoch++
			return then()
		})
	}
}

func (w *Window) Quit() tea.Cmd { return w.Leave(func() tea.Cmd { return tea.Quit }) }

// Leave runs quit, but asks first if that would cut a change short.
func (w *Window) Leave(quit func() tea.Cmd) tea.Cmd {
	leave := func() tea.Cmd { return w.BeforeQuit(quit) }
	if len(w.Toast.Doing) == 0 {
		return leave()
	}
	return w.Confirm("Quit now?", "Quit", leave, Text.Of("This has not finished: "+w.Toast.Doing[0]))
}

// Later runs then once wait has passed, and draws the screen again.
func Later(wait time.Duration, then func() tea.Cmd) tea.Cmd { return after(wait, Result(then)) }

func after(wait time.Duration, msg tea.Msg) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return msg })
}

// HandOver gives the terminal to run, and then shows the sentence or the error that it returned.
func (w *Window) HandOver(run func() (string, error)) tea.Cmd {
	var done string
	return w.HandOverThen(func() (err error) {
		done, err = run()
		return err
	}, func() tea.Cmd { return w.Toast.Say(Good, done) })
}

// HandOverThen is HandOver for a run whose success has more to show than a sentence.
func (w *Window) HandOverThen(run func() error, then func() tea.Cmd) tea.Cmd {
	if w.handingOver { // a key that came twice
		return nil
	}
	w.handingOver = true
	return tea.Exec(foreign(func() error {
		w.Away.Store(true)
		defer w.Away.Store(false)
		return run()
	}), func(err error) tea.Msg {
		return Result(func() tea.Cmd {
			w.handingOver = false
			if w.Epoch++; err != nil {
				return w.Fail(err)
			}
			return then()
		})
	})
}

// foreign is a tea.ExecCommand that finds its own streams.
type foreign func() error

func (run foreign) Run() error      { return run() }
func (foreign) SetStdin(io.Reader)  {}
func (foreign) SetStdout(io.Writer) {}
func (foreign) SetStderr(io.Writer) {}
