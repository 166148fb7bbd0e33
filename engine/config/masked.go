package config

import "multichat/engine/plain"

// Masked is the settings for a listing, which must never be saved or run.
func (s Settings) Masked() Settings {
	s.Projects, s.Agents, s.Backends = each(s.Projects, Project.Masked), each(s.Agents, Agent.masked), each(s.Backends, Backend.Masked)
	return s
}

// Shown is one setting as it is saved, but for the values of headers, which are never shown.
func (s Settings) Shown(name string) (any, error) {
	s.Backends = each(s.Backends, func(b Backend) Backend {
		b.Headers = b.Headers.masked()
		return b
	})
	return s.Get(name)
}

// Masked is the project for a listing.
func (p Project) Masked() Project {
	p.Setup, p.Teardown, p.Check, p.Env = plain.Mask(p.Setup), plain.Mask(p.Teardown), plain.Mask(p.Check), p.Env.masked()
	return p
}

// Masked is the backend for a listing.
func (b Backend) Masked() Backend {
	b.URL, b.Start = plain.Mask(b.URL), Launch{plain.Mask(b.Start.Line), plain.MaskWords(b.Start.Words)}
	b.Params, b.Headers = b.Params.masked(), b.Headers.masked()
	return b
}

func (a Agent) masked() Agent {
	a.Command, a.Resume = plain.MaskWords(a.Command), plain.MaskWords(a.Resume)
	return a
}

func each[T any](list []T, change func(T) T) []T {
	changed := make([]T, len(list))
	for i, entry := range list {
		changed[i] = change(entry)
	}
	return changed
}
