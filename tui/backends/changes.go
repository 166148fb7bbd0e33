package backends

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/llm"
	"multichat/tui/kit"
)

// backendForm adds a backend, or edits one that exists. What it has no field for stays as it is.
func (p *backendsPage) backendForm(backend config.Backend, exists bool) tea.Cmd {
	name := kit.Filled(backend.Name, kit.Field{Label: "Name", Help: "Its models are called NAME/MODEL"})
	address := kit.Filled(backend.URL, kit.Field{Label: "Address", Empty: "http://127.0.0.1:8080/v1"})
	if backend.Name == "" {
		offerUsual(name, address)
	}
	kind := kit.Filled(string(cmp.Or(backend.Kind, config.BackendKinds()[0])), kit.Field{Label: "Kind", Help: "The API that it speaks"})
	for _, k := range config.BackendKinds() {
		kind.Choices = append(kind.Choices, kit.Choice{Name: string(k), Value: string(k)})
	}
	key := &kit.Field{Label: "Key", Secret: true, Empty: "none", Help: "It is checked, then saved in the system keychain"}
	if backend.Keychain {
		key.Empty = "the saved one is kept"
	}
	variable := kit.Filled(backend.KeyEnv, kit.Field{Label: "Variable", Empty: "none", Help: "Or the name of a variable that holds the key"})
	parallel := kit.Filled(strconv.Itoa(backend.Turns()), kit.Field{Label: "Parallel", Help: "The most turns at once"})
	seconds := int(backend.Patience().Seconds())
	timeout := kit.Filled(strconv.Itoa(seconds), kit.Field{Label: "Timeout", Help: "Seconds for one request"})
	start := kit.Filled(backend.Start.Line, kit.Field{Label: "Start", Empty: "none", Help: "A command that starts it when it is needed"})
	if len(backend.Start.Words) > 0 {
		start.Empty = "the one in the settings is kept"
	}
	folder := kit.Filled(backend.StartFolder, kit.Field{Label: "Folder", Empty: "your home folder", Help: "Where that command runs"})
	requests := newRequestFields(backend)
	title, verb, fields := "New backend", "Add", []*kit.Field{name, address, kind, key, variable, parallel, timeout, start, folder, requests.params, requests.headers, requests.models}
	if exists {
		title, verb, fields = "Edit "+backend.Name, "Save", fields[1:]
	}
	return p.Ask(p.ChangeForm(title, verb, fields, func(r *kit.Reading) kit.FormChange {
		edited, secret := backend, key.String()
		edited.Name, edited.URL, edited.Kind, edited.KeyEnv = name.String(), address.String(), config.BackendKind(kind.String()), variable.String()
		if n := cmp.Or(r.Number(parallel), new(0)); *n != backend.Turns() {
			edited.Parallel = *n
		}
		if n := cmp.Or(r.Number(timeout), new(0)); *n != seconds {
			edited.Timeout = config.Seconds(*n)
		}
		edited.StartFolder = folder.String()
		if start.String() != backend.Start.Line {
			edited.Start = config.Launch{Line: start.String()}
		}
		err := requests.read(&edited)
		return func(ctx context.Context) (func() tea.Cmd, error) {
			if err == nil && (backend.URL == "" || edited.URL == "") {
				typed := edited.KeyEnv
				if edited, err = llm.Complete(edited); secret != "" {
					edited.KeyEnv = typed // the usual variable would win over the key that was typed
				}
			}
			save := p.backends.Add
			if exists && backend.Is(edited.Name) {
				save = p.backends.Update
			}
			if err == nil {
				err = save(ctx, edited)
			}
			if err != nil {
				return nil, err
			}
			exists, backend.Name = true, edited.Name // for the next try, if the key is refused
			_, err = p.backends.SaveKey(ctx, edited.Name, secret)
			return kit.Just(func() { p.table.Awaited = edited.Name }), err
		}
	}))
}

// offerUsual lets the name be picked from the services that need no address.
func offerUsual(name, address *kit.Field) {
	for _, usual := range llm.UsualNames() {
		name.Choices = append(name.Choices, kit.Choice{Name: usual, Value: usual})
	}
	address.Caption = func() string {
		if address.String() != "" {
			return ""
		}
		if usual, err := llm.Complete(config.Backend{Name: name.String()}); err == nil {
			return usual.URL
		}
		return address.Empty
	}
}

func (p *backendsPage) start(name string) tea.Cmd {
	p.rows.Expire()
	return p.Work("Starting "+name, func(ctx context.Context) (string, error) {
		_, err := p.backends.Start(ctx, name, nil)
		return name + " is ready.", err
	})
}

func (p *backendsPage) stop(name string) tea.Cmd {
	return p.Confirm("Stop "+name+"?", "Stop", func() tea.Cmd {
		return p.Work("Stopping "+name, func(ctx context.Context) (string, error) {
			_, err := p.backends.Stop(ctx, name)
			return "Stopped " + name + ".", err
		})
	}, kit.Text.Of("Any turn that is running on it fails, and can be retried."))
}

func (p *backendsPage) remove(backend config.Backend) tea.Cmd {
	lines := []kit.Line{kit.Text.Of("Chats that use it keep their history. Its server is stopped if MultiChat started it.")}
	if backend.Keychain {
		lines = append(lines, nil, kit.Text.Of("Its key stays in the keychain, unless you delete it first with K."))
	}
	return p.Confirm("Remove "+backend.Name+"?", "Remove", func() tea.Cmd {
		return p.Work("Removing "+backend.Name, func(ctx context.Context) (string, error) {
			return "Removed " + backend.Name + ".", p.backends.Remove(ctx, backend.Name)
		})
	}, lines...)
}

func (p *backendsPage) deleteKey(name string) tea.Cmd {
	return p.Confirm("Delete the key of "+name+"?", "Delete", func() tea.Cmd {
		return p.Work("Deleting the key", func(ctx context.Context) (string, error) {
			return "Deleted the key of " + name + ".", p.backends.DeleteKey(ctx, name)
		})
	}, kit.Text.Of("It cannot be brought back."))
}

func (p *backendsPage) copyDiagnostics() tea.Cmd {
	var statuses []llm.Status
	for _, r := range p.rows.Value {
		if r.offer == nil {
			statuses = append(statuses, r.status)
		}
	}
	return p.WorkThen("Writing the diagnostics", func(context.Context) kit.Result {
		report := p.backends.Diagnostics(p.version, statuses)
		return func() tea.Cmd {
			lines := slices.Concat(kit.Text.Lines(report), []kit.Line{nil, kit.Muted.Of(kit.CopyFallback + ".")})
			return tea.Batch(tea.SetClipboard(report), p.Tell(kit.Good, "Copied the diagnostics", lines...))
		}
	})
}
