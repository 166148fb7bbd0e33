package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// maxPages ends a list that always has more.
const maxPages = 100

// Listed is a model as its server lists it.
type Listed struct {
	Name  room.ModelName
	Title string // an agent's name in LibreChat
}

// Names is never nil.
func Names(listed []Listed) []room.ModelName {
	names := make([]room.ModelName, len(listed))
	for i, model := range listed {
		names[i] = model.Name
	}
	return names
}

func (s server) named(models ...string) (listed []Listed) {
	for _, model := range models {
		listed = append(listed, Listed{Name: room.ModelName(s.Name + "/" + model)})
	}
	return listed
}

// offered is the models of the settings, or else the server's.
func (s server) offered(ctx context.Context) ([]Listed, error) {
	if len(s.Models) > 0 {
		return s.named(s.Models...), nil
	}
	return s.models(ctx)
}

// models asks the server. One that has no list, and does take completions, has
// the model that its address names, or none that can be known.
func (s server) models(ctx context.Context) ([]Listed, error) {
	listed, err := s.list(ctx)
	if status := statusOf(err); s.Kind.IsLibreChat() || status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
		return listed, err
	}
	if knocked := s.knock(ctx); fault.Is(knocked, keyRefused) {
		return nil, knocked
	} else if knocked != nil {
		return nil, err
	}
	address, _ := url.Parse(s.URL) // the settings have checked it
	_, rest, _ := strings.Cut(address.Path, "/deployments/")
	if deployment, _, _ := strings.Cut(rest, "/"); deployment != "" {
		return s.named(deployment), nil
	}
	return nil, nil
}

// list tries a refused key once more in the other headers that services read it from.
func (s server) list(ctx context.Context) ([]Listed, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, askWait, s.silent())
	defer cancel()
	listed, err := s.pages(ctx, s.signature())
	if status := statusOf(err); s.key != "" && !s.Kind.IsLibreChat() && (status == http.StatusUnauthorized || status == http.StatusBadRequest) {
		if listed, again := s.pages(ctx, s.otherSignature()); again == nil {
			return listed, nil
		}
	}
	return listed, err
}

func (s server) pages(ctx context.Context, signature http.Header) (listed []Listed, err error) {
	address, _ := url.Parse(s.endpoint("models"))
	seen := map[string]bool{"": true}
	for range maxPages {
		page, err := s.page(ctx, address.String(), signature)
		if err != nil {
			return nil, err
		}
		before, last := len(listed), ""
		for _, model := range page.Data {
			if last = cmp.Or(model.ID, model.Name); !s.Kind.IsLibreChat() {
				model.Name = ""
			}
			if !seen[last] {
				seen[last], listed = true, append(listed, Listed{room.ModelName(s.Name + "/" + last), model.Name})
			}
		}
		query := address.Query()
		switch {
		case len(listed) == before || !page.HasMore && page.NextToken == "":
			return listed, nil
		case page.NextToken != "":
			query.Set("pageToken", page.NextToken)
		case signature.Get("Anthropic-Version") != "" || page.Object == "":
			query.Set("after_id", cmp.Or(page.LastID, last))
		default:
			query.Set("after", cmp.Or(page.LastID, last))
		}
		address.RawQuery = query.Encode()
	}
	return listed, nil
}

type modelPage struct {
	Object    string
	Data      []struct{ ID, Name string }
	HasMore   bool   `json:"has_more"`
	LastID    string `json:"last_id"`
	NextToken string `json:"nextPageToken"`
}

func (s server) page(ctx context.Context, address string, signature http.Header) (page modelPage, err error) {
	response, err := s.sendTo(ctx, address, signature, nil)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if json.Unmarshal(body, &page) != nil && json.Unmarshal(body, &page.Data) != nil || page.Data == nil && page.Object != "list" {
		return page, s.foreign()
	}
	return page, nil
}
