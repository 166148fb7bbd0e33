package llm

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// facts are what a server says of a model, outside the OpenAI API.
type facts struct {
	contextTokens int // 0 if it does not say
	blind         bool
}

type loadedModels struct {
	Models []struct {
		Name          string
		ContextTokens int `json:"context_length"`
	}
}

func (l loadedModels) contextOf(model string) int {
	for _, loaded := range l.Models {
		if strings.EqualFold(loaded.Name, model) || strings.EqualFold(loaded.Name, model+":latest") {
			return loaded.ContextTokens
		}
	}
	return 0
}

// askOllama learns nothing of any other server. Hosted services, which all use https, are not asked.
func (s server) askOllama(ctx context.Context, model string) (known facts) {
	const patience = 3 * time.Second
	soon, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var loaded loadedModels
	if !strings.HasPrefix(strings.ToLower(s.URL), "http:") || !s.ask(soon, "/api/ps", nil, &loaded) || loaded.Models == nil {
		return known
	}
	which := struct {
		Model string `json:"model"`
	}{model}
	var shown struct {
		Parameters   string
		Capabilities []string
	}
	s.ask(ctx, "/api/show", which, &shown)
	known.blind = len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, "vision")
	words := strings.Fields(shown.Parameters)
	own := 0
	if i := slices.Index(words, "num_ctx"); i >= 0 && i+1 < len(words) {
		own, _ = strconv.Atoi(words[i+1])
	}
	// The size depends on the server's settings and memory, so only a loaded model shows it.
	// A request with no prompt loads one, as the turn is about to.
	if own == 0 && loaded.contextOf(model) == 0 && s.ask(ctx, "/api/generate", which, &struct{}{}) {
		s.ask(ctx, "/api/ps", nil, &loaded)
	}
	if known.contextTokens = own; own == 0 {
		known.contextTokens = loaded.contextOf(model)
	}
	return known
}

func (s server) ask(ctx context.Context, path string, body, into any) bool {
	response, err := s.send(ctx, path, body)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(into) == nil
}
