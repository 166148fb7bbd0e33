// Package tui is the dashboard. The root model only routes keys and clicks and
// lays out parts: each pane is a package that owns its state, keys and
// drawing. Drawing and updating do no I/O; that is left to feeds and to work.
package tui

import (
	"context"
	"os"
	"os/signal"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/race"
	"multichat/remote"
	"multichat/tui/access"
	"multichat/tui/backends"
	"multichat/tui/cleanup"
	"multichat/tui/kit"
	"multichat/tui/locks"
	"multichat/tui/pane"
	"multichat/tui/races"
	"multichat/tui/review"
	"multichat/tui/rooms"
	"multichat/tui/sessions"
	"multichat/tui/theme"
	"multichat/tui/updates"
)

// A tab is a pane and its name.
type tab struct {
	name string
	pane kit.Part
}

type model struct {
	*pane.Context
	tabs           []tab
	live           *sessions.Pane // the first tab, which has the inbox
	queue          *review.Queue
	header, footer []kit.Part
	current        int
	restart        string // the executable that takes over once this has quit

	theme *theme.Theme
	frame []kit.Line // as last drawn, which is what a click lands on
	view  tea.View
}

func newModel(c *pane.Context, home *remote.Home, version string) *model {
	m := &model{Context: c, theme: theme.Dark(), live: sessions.New(c), queue: review.NewQueue(c)}
	c.Status.Changed = m.noteChanges
	if theme.NoColour() {
		m.theme = theme.Plain()
	}
	racing := races.New(c, m.live)
	m.tabs = []tab{
		{"Sessions", m.live},
		{"Locks", locks.New(c)},
		{"Leases", locks.NewLeases(c)},
		{"Cleanup", cleanup.New(c)},
		{"History", sessions.NewHistory(m.live)},
		{"Rooms", rooms.New(c, func() tea.Cmd { return backends.Open(c, home.Backends, version) })},
		{"Races", racing},
	}
	remoteAccess := access.New(c, home.Access)
	m.header = []kit.Part{
		remoteAccess,
		&capacityItem{Context: c},
	}
	m.footer = []kit.Part{
		updates.New(c, home.Updater(), func(executable string) { m.restart = executable }),
		troubleNotice{Context: c},
		remoteAccess.Notice(),
		racing.News(),
		&c.Toast,
	}
	return m
}

// Run shows the dashboard until the user quits or ctx ends. After an update,
// restart is the executable to run in its stead.
func Run(ctx context.Context, home *remote.Home, version string, in, out *os.File) (restart string, err error) {
	ctx, stop := context.WithCancel(ops.AsViewer(ctx, race.Dashboard))
	defer stop()
	m := newModel(pane.NewContext(ctx, home.Home, ops.Streams{In: in, Out: out, Err: out}), home, version)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	go func() {
		for ctx.Err() == nil {
			select {
			case <-interrupts:
				if !m.Away.Load() {
					stop()
				}
			case <-ctx.Done():
			}
		}
	}()
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithFPS(30), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil {
		return "", nil
	}
	return m.restart, err
}

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.poll()) }

func (m *model) View() tea.View { return m.view }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case kit.Quiet:
		return m, tea.Batch(msg(), m.poll())
	case kit.Result:
		cmd = msg()
	case tea.WindowSizeMsg:
		m.Width, m.Height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if !msg.IsDark() && !theme.NoColour() {
			m.theme = theme.Light()
		}
	case tea.KeyPressMsg:
		m.Toast.Message = "" // it has been seen, and may be hiding something
		cmd = m.pressKey(msg)
	case tea.PasteMsg:
		if f, ok := m.top().(kit.Editor); ok {
			f.Insert(msg.Content)
		}
	case tea.MouseWheelMsg:
		cmd = kit.Perform(m.top().Actions(), msg.Button)
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && msg.Y >= 0 && msg.Y < len(m.frame) {
			cmd = m.frame[msg.Y].Click(msg.X)
		}
	default:
		return m, nil
	}
	m.redraw()
	return m, tea.Batch(cmd, m.poll())
}

func (m *model) pressKey(msg tea.KeyPressMsg) tea.Cmd {
	if msg.String() == "ctrl+c" {
		return tea.Quit
	}
	if f, ok := m.top().(kit.Editor); ok && f.Edit(msg) {
		return nil
	}
	return kit.Perform(m.actions(), msg)
}

// body is what fills the space under the tabs.
func (m *model) body() kit.Part {
	if len(m.Pages) > 0 {
		return m.Pages[len(m.Pages)-1]
	}
	return m.tabs[m.current].pane
}

// top is what has the keyboard.
func (m *model) top() kit.Part {
	if len(m.Dialogs) > 0 {
		return m.Dialogs[len(m.Dialogs)-1]
	}
	return m.body()
}

func (m *model) poll() tea.Cmd {
	cmds := []tea.Cmd{m.PollStatus()}
	for _, p := range slices.Concat(m.header, m.footer, m.Dialogs, []kit.Part{m.body()}) {
		cmds = append(cmds, p.Poll())
	}
	return tea.Batch(append(cmds, m.Listen())...)
}

func (m *model) show(index int) tea.Cmd {
	m.current, m.Pages = (index+len(m.tabs))%len(m.tabs), nil
	m.Epoch++
	return nil
}
