package llm

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
)

// Offer is a model server that runs on this machine and is not yet a backend.
type Offer struct {
	config.Backend
	Models   []room.ModelName `json:"models"`
	NeedsKey bool             `json:"needsKey"`
}

// Summary is what a list shows beside the address.
func (o Offer) Summary() string {
	if o.NeedsKey {
		return "it wants a key"
	}
	return plain.Count(len(o.Models), "model")
}

// Discover looks for servers on their usual loopback ports.
func (b *Backends) Discover(ctx context.Context) []Offer {
	return b.discover(ctx, []config.Backend{
		{Name: "llama", Kind: config.OpenAI, URL: "http://127.0.0.1:8080/v1"},
		{Name: "ollama", Kind: config.OpenAI, URL: "http://127.0.0.1:11434/v1"},
		{Name: "lmstudio", Kind: config.OpenAI, URL: "http://127.0.0.1:1234/v1"},
		{Name: "librechat", Kind: config.LibreChatCompat, URL: "http://127.0.0.1:3080"},
	})
}

func (b *Backends) discover(ctx context.Context, candidates []config.Backend) []Offer {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	known, offers := b.List(), make([]Offer, len(candidates))
	var all sync.WaitGroup
	for i, candidate := range candidates {
		if slices.ContainsFunc(known, func(other config.Backend) bool { return loopbackPort(other) == loopbackPort(candidate) }) {
			continue
		}
		for usual, n := candidate.Name, 2; slices.ContainsFunc(known, func(other config.Backend) bool { return other.Is(candidate.Name) }); n++ {
			candidate.Name = usual + strconv.Itoa(n)
		}
		all.Go(func() {
			models, err := server{Backend: candidate}.list(ctx)
			if needsKey := fault.Is(err, keyRefused); err == nil || needsKey {
				offers[i] = Offer{candidate, Names(models), needsKey}
			}
		})
	}
	all.Wait()
	return slices.DeleteFunc(offers, func(offer Offer) bool { return offer.Name == "" })
}

func loopbackPort(backend config.Backend) string {
	address, _ := url.Parse(backend.URL) // the settings have checked it
	if host := address.Hostname(); host != "localhost" && host != "127.0.0.1" && host != "::1" {
		return ""
	}
	return address.Port()
}
