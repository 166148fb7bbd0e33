package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/remote/llm"
)

// A check asks every server, hosted ones too, so it is rare unless one is starting.
const (
	backendsPace = config.Seconds(30)
	startingPace = config.Seconds(1)
)

// backendsPage is the model servers and their health, with those found on this machine.
type backendsPage struct {
	*desk
	rows   feed[[]backendRow]
	table  table[backendRow]
	search bool // local servers are looked for, though there are backends already
}

type backendRow struct {
	config.Backend
	status llm.Status
	offer  *llm.Offer // set for a server that is not a backend yet
}

func (d *desk) backendsAction() action {
	return bind("b", "backends", "Add, check and start model servers", d.openBackends)
}

func (d *desk) openBackends() tea.Cmd {
	type row = backendRow
	p := &backendsPage{desk: d}
	p.table = table[row]{key: func(r row) string { return r.Name }, open: p.enter, columns: []column[row]{
		{title: "Backend", least: 10, share: 2, cell: func(r row) line { return strong.of(r.Name) }},
		{title: "State", cell: backendState},
		{title: "Address", least: 20, share: 3, cell: func(r row) line { return text.of(r.Masked().URL) }},
		{title: "Detail", share: 3, cell: func(r row) line {
			if r.offer != nil {
				return muted.of(r.offer.Summary())
			}
			return muted.of(r.status.Summary())
		}},
	}}
	return d.open(p)
}

func backendState(r backendRow) line {
	switch state := r.status.State; {
	case r.offer != nil:
		return accent.of("+ found")
	case state == llm.Ready:
		return good.f("✓ %s", state)
	case state == llm.Failed:
		return bad.bold().f("! %s", state)
	default:
		return warn.f("◌ %s", state)
	}
}

func (p *backendsPage) poll() tea.Cmd {
	pace, search := backendsPace, p.search
	if len(p.toast.doing) > 0 || slices.ContainsFunc(p.rows.value, func(r backendRow) bool { return r.status.State == llm.Starting }) {
		pace = startingPace
	}
	return p.rows.poll(p.desk, pace, func(ctx context.Context) ([]backendRow, error) {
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

func (p *backendsPage) actions() []action {
	r, found := p.table.selected()
	known := found && r.offer == nil
	return append([]action{
		bind("enter", "add it", "Add the server that was found", p.enter).when(found && !known),
		bind("enter e", "edit", "Change it, or its key", p.enter).when(known),
		bind("n", "new", "Add a backend by its address", func() tea.Cmd { return p.backendForm(config.Backend{}, false) }),
		bind("s", "start", "Start its server, or try again", func() tea.Cmd { return p.start(r.Name) }).when(known && r.Managed() && !r.status.Ours && r.status.State != llm.Ready),
		bind("S", "stop", "Stop the server that MultiChat started", func() tea.Cmd { return p.stop(r.Name) }).when(r.status.Ours),
		bind("r", "retry", "Check them all again", just(p.rows.expire)),
		bind("f", "find", "Look for servers on this machine", just(func() { p.search = true; p.rows.expire() })),
		bind("x delete", "remove", "Remove it, after asking", func() tea.Cmd { return p.remove(r.Backend) }).when(known),
		bind("K", "delete key", "Delete its saved key, after asking", func() tea.Cmd { return p.deleteKey(r.Name) }).when(known && r.Keychain),
		bind("y", "diagnostics", "Copy a report with no key, prompt or path", p.copyDiagnostics).when(known),
	}, p.table.actions()...)
}

func (p *backendsPage) enter() tea.Cmd {
	r, _ := p.table.selected()
	if r.offer == nil || r.offer.NeedsKey {
		return p.backendForm(r.Backend, r.offer == nil)
	}
	p.search = true // the others that were found stay in view
	return p.work("Adding "+r.Name, func(ctx context.Context) (string, error) {
		return "Added " + r.Name + ". Press esc to go back to the rooms.", p.backends.Add(ctx, r.Backend)
	})
}

func (p *backendsPage) draw(width, height int) []line {
	top := []line{heading(width, strong.of("Backends"))}
	p.table.set(p.rows.value)
	r, found := p.table.selected()
	if !found {
		return append(top, p.rows.instead(width, height-1, "No backends yet",
			"No model server answers on the usual ports of llama-server, Ollama, LM Studio or LibreChat.", "Start one and press r, or press n to give an address.")...)
	}
	var note []line
	switch problem := r.status.Problem; {
	case r.offer != nil:
		note = []line{text.of("It runs on this machine. Press enter to add it."), muted.of(listed(r.offer.Models))}
	case r.status.State == llm.Starting:
		note = []line{text.of(gist(problem.Message))}
	case r.status.State == llm.Stopped:
		note = []line{text.of("It starts when a chat needs it, or now with s.")}
	case problem != nil:
		note = []line{bad.of(gist(problem.Message)), muted.of(gist(problem.Hint))}
	default:
		note = []line{text.of(listed(r.status.Models))}
	}
	if r.status.Log != "" {
		note = append(note, muted.of("Log: "+r.status.Log))
	}
	title := join(strong.of(r.Name), muted.f("  %s", dotted(string(r.Kind), "key: "+llm.KeySource(r.Backend), plain.Count(r.Turns(), "turn")+" at once")))
	return append(top, p.table.above(width, height-1, footnote(width, max(height/3, 3), title, note...))...)
}
