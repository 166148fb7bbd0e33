// Package backends is the page of model servers.
package backends

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/remote/llm"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// A check asks every server, hosted ones too, so it is rare unless one is starting.
const (
	backendsPace = 30 * time.Second
	startingPace = time.Second
)

// backendsPage is the model servers and their health, with those found on this machine.
type backendsPage struct {
	*pane.Context
	backends *llm.Backends
	version  string
	rows     kit.Feed[[]backendRow]
	table    kit.Table[backendRow]
	search   bool // local servers are looked for, though there are backends already
}

type backendRow struct {
	config.Backend
	status llm.Status
	offer  *llm.Offer // set for a server that is not a backend yet
}

// Open shows the page. version is for its diagnostics.
func Open(c *pane.Context, backends *llm.Backends, version string) tea.Cmd {
	type row = backendRow
	p := &backendsPage{Context: c, backends: backends, version: version}
	p.table = kit.Table[row]{Key: func(r row) string { return r.Name }, Open: p.enter, Columns: []kit.Column[row]{
		{Title: "Backend", Least: 10, Share: 2, Cell: func(r row) kit.Line { return kit.Strong.Of(r.Name) }},
		{Title: "State", Cell: backendState},
		{Title: "Address", Least: 20, Share: 3, Cell: func(r row) kit.Line { return kit.Text.Of(r.Masked().URL) }},
		{Title: "Detail", Share: 3, Cell: func(r row) kit.Line {
			if r.offer != nil {
				return kit.Muted.Of(r.offer.Summary())
			}
			return kit.Muted.Of(r.status.Summary())
		}},
	}}
	return c.Open(p)
}

func backendState(r backendRow) kit.Line {
	switch state := r.status.State; {
	case r.offer != nil:
		return kit.Accent.Of("+ found")
	case state == llm.Ready:
		return kit.Good.F("✓ %s", state)
	case state == llm.Failed:
		return kit.Bad.Bolder().F("! %s", state)
	default:
		return kit.Warn.F("◌ %s", state)
	}
}

func (p *backendsPage) Poll() tea.Cmd {
	pace, search := backendsPace, p.search
	if len(p.Toast.Doing) > 0 || slices.ContainsFunc(p.rows.Value, func(r backendRow) bool { return r.status.State == llm.Starting }) {
		pace = startingPace
	}
	return p.rows.Poll(p.Window, pace, func(ctx context.Context) ([]backendRow, error) {
		var rows []backendRow
		backends := p.backends.List()
		for i, status := range p.backends.Statuses(ctx, backends) {
			rows = append(rows, backendRow{Backend: backends[i], status: status})
		}
		if search || len(rows) == 0 {
			for _, offer := range p.backends.Discover(ctx) {
				rows = append(rows, backendRow{Backend: offer.Backend, offer: &offer})
			}
		}
		return rows, nil
	})
}

func (p *backendsPage) Actions() []kit.Action {
	r, found := p.table.Selected()
	known := found && r.offer == nil
	return append([]kit.Action{
		kit.Bind("enter", "add it", "Add the server that was found", p.enter).When(found && !known),
		kit.Bind("enter e", "edit", "Change it, or its key", p.enter).When(known),
		kit.Bind("n", "new", "Add a hosted service, or a server by its address", func() tea.Cmd { return p.backendForm(config.Backend{}, false) }),
		kit.Bind("s", "start", "Start its server, or try again", func() tea.Cmd { return p.start(r.Name) }).When(known && r.Managed() && !r.status.Ours && r.status.State != llm.Ready),
		kit.Bind("S", "stop", "Stop the server that MultiChat started", func() tea.Cmd { return p.stop(r.Name) }).When(r.status.Ours),
		kit.Bind("r", "retry", "Check them all again", kit.Just(p.rows.Expire)),
		kit.Bind("f", "find", "Look for servers on this machine", kit.Just(func() { p.search = true; p.rows.Expire() })),
		kit.Bind("x delete", "remove", "Remove it, after asking", func() tea.Cmd { return p.remove(r.Backend) }).When(known),
		kit.Bind("K", "delete key", "Delete its saved key, after asking", func() tea.Cmd { return p.deleteKey(r.Name) }).When(known && r.Keychain),
		kit.Bind("y", "diagnostics", "Copy a report with no key, prompt or path", p.copyDiagnostics).When(known),
	}, p.table.Actions()...)
}

func (p *backendsPage) enter() tea.Cmd {
	r, _ := p.table.Selected()
	if r.offer == nil || r.offer.NeedsKey {
		return p.backendForm(r.Backend, r.offer == nil)
	}
	p.search = true // the others that were found stay in view
	return p.Work("Adding "+r.Name, func(ctx context.Context) (string, error) {
		return "Added " + r.Name + ". Press esc to go back to the rooms.", p.backends.Add(ctx, r.Backend)
	})
}

func (p *backendsPage) Draw(width, height int) []kit.Line {
	top := []kit.Line{kit.Heading(width, kit.Strong.Of("Backends"))}
	p.table.Set(p.rows.Value)
	r, found := p.table.Selected()
	if !found {
		return append(top, p.rows.Instead(width, height-1, "No backends yet",
			"No model server answers on the usual ports of llama-server, Ollama, LM Studio or LibreChat.", "Start one and press r, or press n to pick a hosted service or give an address.")...)
	}
	var note []kit.Line
	switch problem := r.status.Problem; {
	case r.offer != nil:
		note = []kit.Line{kit.Text.Of("It runs on this machine. Press enter to add it."), kit.Muted.Of(plain.Join(r.offer.Models))}
	case r.status.State == llm.Starting:
		note = []kit.Line{kit.Text.Of(kit.Gist(problem.Message))}
	case r.status.State == llm.Stopped:
		note = []kit.Line{kit.Text.Of("It starts when a chat needs it, or now with s.")}
	case problem != nil:
		note = []kit.Line{kit.Bad.Of(kit.Gist(problem.Message)), kit.Muted.Of(kit.Gist(problem.Hint))}
	default:
		note = []kit.Line{kit.Text.Of(plain.Join(r.status.Models))}
	}
	if sent := llm.Extras(r.Backend); sent != "" {
		note = append(note, kit.Muted.Of("Sends "+plain.Line(sent)))
	}
	if r.status.Log != "" {
		note = append(note, kit.Muted.Of("Log: "+r.status.Log))
	}
	title := kit.Join(kit.Strong.Of(r.Name), kit.Muted.F("  %s", kit.Dotted(string(r.Kind), "key: "+llm.KeySource(r.Backend), plain.Count(r.Turns(), "turn")+" at once")))
	return append(top, p.table.Above(width, height-1, kit.Footnote(width, max(height/3, 3), title, note...))...)
}
