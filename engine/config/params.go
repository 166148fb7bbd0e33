package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"multichat/engine/plain"
)

// MaxParams is the most bytes of JSON that one backend's or chat's parameters may have.
const MaxParams = 64 << 10

// Params are fields for a model's request, such as temperature. Each service has
// its own. Numbers are json.Number, so that a long seed keeps its digits.
type Params map[string]any

// Set takes one as it is typed, KEY=VALUE. A value that is no JSON is text.
func (p *Params) Set(typed string) error {
	key, text, found := strings.Cut(typed, "=")
	if key = strings.TrimSpace(key); !found || key == "" {
		return fmt.Errorf("%q is not KEY=VALUE, such as temperature=0.2", plain.Clip(typed, 80))
	}
	value := typedValue(text)
	if err := (Params{key: value}).Check(); err != nil {
		return err
	}
	if *p == nil {
		*p = Params{}
	}
	(*p)[key] = value
	return nil
}

// typedValue also takes .5 and True, which are no JSON but are no text either.
func typedValue(text string) (value any) {
	spelt := text
	if digits, isFraction := strings.CutPrefix(strings.TrimPrefix(text, "-"), "."); isFraction {
		spelt = strings.TrimSuffix(text, "."+digits) + "0." + digits
	} else if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		spelt = strings.ToLower(text)
	}
	if !json.Valid([]byte(spelt)) {
		return text
	}
	_ = decodeExactly([]byte(spelt), &value)
	return value
}

// Pairs is each as Set takes it, in order.
func (p Params) Pairs() (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		text, isText := p[key].(string)
		if !isText || typedValue(text) != any(text) {
			data, _ := json.Marshal(p[key])
			text = string(data)
		}
		pairs = append(pairs, key+"="+text)
	}
	return pairs
}

// Check refuses the fields that make up the conversation, and too much.
func (p Params) Check() error {
	for _, key := range slices.Sorted(maps.Keys(p)) {
		if strings.TrimSpace(key) == "" {
			return errors.New("a parameter has no name")
		}
		if slices.ContainsFunc([]string{"model", "messages", "stream", "tools"}, func(ours string) bool { return sameKey(key, ours) }) {
			return fmt.Errorf("%s cannot be a parameter: MultiChat sets model, messages, stream and tools itself", key)
		}
	}
	if data, err := json.Marshal(p); err != nil || len(data) > MaxParams {
		return fmt.Errorf("the parameters must be at most %d KiB of JSON", MaxParams>>10)
	}
	return nil
}

// Over lays the parameters over others, as a JSON merge patch: objects are merged
// key by key, null removes a key, and any other value replaces. It changes neither.
func (p Params) Over(under Params) Params {
	merged := Params{}
	maps.Copy(merged, under)
	for key, value := range p {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			inner, _ := merged[key].(map[string]any)
			merged[key] = map[string]any(Params(value).Over(inner))
		default:
			merged[key] = value
		}
	}
	return merged
}

func (p Params) masked() Params {
	shown := maps.Clone(p)
	for key, value := range p {
		if text, isText := value.(string); isText {
			shown[key] = Variables{key: text}.masked()[key]
		}
	}
	return shown
}

// UnmarshalJSON takes an object, or one that seal has wrapped.
func (p *Params) UnmarshalJSON(data []byte) error {
	return decodeExactly(unseal(data), (*map[string]any)(p))
}

func decodeExactly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// unseal undoes seal.
func unseal(data []byte) []byte {
	var text string
	if json.Unmarshal(data, &text) == nil && strings.HasPrefix(text, "{") {
		return []byte(text)
	}
	return data
}
