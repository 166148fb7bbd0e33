package config

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Params are fields for a model's request, such as temperature. Each service has its own.
type Params map[string]any

// Set takes one as it is typed, KEY=VALUE. A value that is no JSON is text.
func (p *Params) Set(typed string) error {
	key, text, found := strings.Cut(typed, "=")
	if key = strings.TrimSpace(key); !found || key == "" {
		return fmt.Errorf("%q is not KEY=VALUE, such as temperature=0.2", typed)
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		value = text
	}
	if *p == nil {
		*p = Params{}
	}
	(*p)[key] = value
	return nil
}
