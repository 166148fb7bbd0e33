// Package llm talks to model servers: it keeps the list of backends and their
// keys, starts those that are managed services, and turns each one's protocol
// into the Model that rooms use.
package llm

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// Backends is the model servers in one home's settings.
type Backends struct {
	settings *config.File
}

// New asks no server anything yet.
func New(settings *config.File) *Backends { return &Backends{settings: settings} }

// List is the backends in the order of the settings.
func (b *Backends) List() []config.Backend { return b.settings.Current().Backends }

// Find returns the backend with that name.
func (b *Backends) Find(name string) (config.Backend, error) {
	var names []string
	for _, backend := range b.List() {
		if backend.Is(name) {
			return backend, nil
		}
		names = append(names, backend.Name)
	}
	if _, err := b.settings.Load(); err != nil {
		return config.Backend{}, err // it may well be in there
	}
	err := fault.Invalid("BACKEND_NOT_FOUND", "no backend is called %q", name)
	if names == nil {
		return config.Backend{}, err.Next("There are none yet: multichat backend add looks for servers on this machine.")
	}
	return config.Backend{}, err.Next("The backends are: %s. A model is named BACKEND/MODEL.", strings.Join(names, ", "))
}

// Limits implements room.Backends.
func (b *Backends) Limits(name string) (room.Limits, error) {
	backend, err := b.Find(name)
	return room.Limits{Parallel: backend.Turns(), Timeout: backend.Patience()}, err
}

// Models implements room.Backends.
func (b *Backends) Models(ctx context.Context) ([]room.ModelName, error) {
	listed, err := b.Catalogue(ctx, b.List()...)
	return Names(listed), err
}

// ModelsOf asks one backend for its models.
func (b *Backends) ModelsOf(ctx context.Context, backend config.Backend) ([]room.ModelName, error) {
	listed, err := b.Catalogue(ctx, backend)
	return Names(listed), err
}

// Catalogue asks backends for their models, all at once. One's failure does not
// hide the others' models.
func (b *Backends) Catalogue(ctx context.Context, backends ...config.Backend) ([]Listed, error) {
	found, failures := make([][]Listed, len(backends)), make([]error, len(backends))
	var all sync.WaitGroup
	for i, backend := range backends {
		all.Go(func() {
			var key string
			if key, failures[i] = findKey(backend); failures[i] == nil {
				found[i], failures[i] = server{backend, key}.offered(ctx)
			}
		})
	}
	all.Wait()
	return slices.Concat(found...), errors.Join(failures...)
}

// Open implements room.Backends.
func (b *Backends) Open(ctx context.Context, name room.ModelName) (room.Model, error) {
	backendName, model := name.Split()
	backend, err := b.Find(backendName)
	if err != nil {
		return nil, err
	}
	key, err := findKey(backend)
	if err == nil && backend.Managed() {
		_, err = b.Start(ctx, backend.Name, nil)
	}
	if err == nil && backend.Kind.IsLibreChat() {
		return server{backend, key}.agent(ctx, model)
	}
	return &chatModel{server: server{backend, key}, model: model}, err
}

// Add saves a new backend.
func (b *Backends) Add(ctx context.Context, backend config.Backend) error {
	if err := backend.Check(); err != nil {
		return fault.Invalid("BACKEND_INVALID", "cannot add the backend: %w", err).Next("Mend that and try again. Nothing was saved.")
	}
	return config.EditList(ctx, b.settings, "backends", func(list []config.Backend) ([]config.Backend, error) {
		if slices.ContainsFunc(list, func(other config.Backend) bool { return other.Is(backend.Name) }) {
			return nil, fault.Invalid("BACKEND_EXISTS", "there is already a backend called %q", backend.Name).
				Next("Choose another name, or remove that one first.")
		}
		return append(list, backend), nil
	})
}

// Edit changes a backend, with no other change in between. Only SaveKey and
// DeleteKey change whether it has a saved key.
func (b *Backends) Edit(ctx context.Context, name string, edit func(*config.Backend) error) (edited config.Backend, err error) {
	if edited, err = b.Find(name); err != nil {
		return edited, err
	}
	err = config.EditList(ctx, b.settings, "backends", func(list []config.Backend) ([]config.Backend, error) {
		i := slices.IndexFunc(list, func(other config.Backend) bool { return other.Is(name) })
		if i < 0 {
			return list, nil // it has just been removed
		}
		edited = list[i]
		if err := edit(&edited); err != nil {
			return nil, err
		}
		if err := edited.Check(); err != nil {
			return nil, fault.Invalid("BACKEND_INVALID", "cannot change the backend: %w", err).Next("Mend that and try again. Nothing was saved.")
		}
		edited.Keychain = list[i].Keychain
		list[i] = edited
		return list, nil
	})
	return edited, err
}

// Update replaces the backend that has edited's name.
func (b *Backends) Update(ctx context.Context, edited config.Backend) error {
	_, err := b.Edit(ctx, edited.Name, func(backend *config.Backend) error {
		*backend = edited
		return nil
	})
	return err
}

// Remove takes a backend out of the settings, and stops its server if MultiChat
// started it. A saved key stays in the keychain.
func (b *Backends) Remove(ctx context.Context, name string) error {
	if _, err := b.Find(name); err != nil {
		return err
	}
	if _, err := b.service(name).stop(ctx); err != nil {
		return err
	}
	return config.EditList(ctx, b.settings, "backends", func(list []config.Backend) ([]config.Backend, error) {
		return slices.DeleteFunc(list, func(other config.Backend) bool { return other.Is(name) }), nil
	})
}

func (b *Backends) change(ctx context.Context, name string, edit func(*config.Backend)) error {
	return config.EditList(ctx, b.settings, "backends", func(list []config.Backend) ([]config.Backend, error) {
		for i := range list {
			if list[i].Is(name) {
				edit(&list[i])
			}
		}
		return list, nil
	})
}
