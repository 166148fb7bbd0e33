package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"multichat/engine/environ"
	"multichat/engine/plain"
)

const (
	// HiddenValue is shown in the place of a header's value.
	HiddenValue = "***"
	maxHeaders  = 32 << 10
)

// Headers go with each request to a backend. A value may name variables, and no
// message repeats one.
type Headers map[string]string

// Set takes one as it is typed, Name: value.
func (h *Headers) Set(typed string) error {
	name, value, found := strings.Cut(typed, ":")
	if name = strings.TrimSpace(name); !found || !isHeaderName(name) {
		return errors.New("a header is written as 'Name: value'")
	}
	if h.Remove(name); *h == nil {
		*h = Headers{}
	}
	(*h)[name] = strings.TrimSpace(value)
	return nil
}

// Remove takes a name in any letter case, and reports whether it was there.
func (h Headers) Remove(name string) bool {
	before := len(h)
	maps.DeleteFunc(h, func(other, _ string) bool { return sameKey(name, other) })
	return len(h) < before
}

// Names is their names, in order.
func (h Headers) Names() []string { return slices.Sorted(maps.Keys(h)) }

// Variables is the names of the variables that the values hold.
func (h Headers) Variables() (names []string) {
	for _, header := range h.Names() {
		environ.Filled(h[header], func(name string) string {
			names = append(names, name)
			return ""
		})
	}
	return names
}

// UnmarshalJSON takes an object, or one that seal has wrapped. A number or a truth value is its text.
func (h *Headers) UnmarshalJSON(data []byte) error {
	var values map[string]any
	if err := decodeExactly(unseal(data), &values); err != nil || values == nil {
		return err
	}
	*h = Headers{}
	for name, value := range values {
		switch value.(type) {
		case string, json.Number, bool:
			(*h)[name] = strings.TrimSpace(fmt.Sprint(value))
		default:
			(*h)[name] = "" // which check refuses by name
		}
	}
	return nil
}

func (h Headers) masked() Headers {
	shown := maps.Clone(h)
	for name := range shown {
		shown[name] = HiddenValue
	}
	return shown
}

func isHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
}

func (h Headers) check() error {
	size, seen := 0, map[string]bool{}
	for _, name := range h.Names() {
		lower, value, shown := strings.ToLower(name), h[name], plain.Clip(name, 80)
		switch size += len(name) + len(value); {
		case !isHeaderName(name): // it may be a whole line, with its value
			return errors.New("one of its headers has a name with a space, a colon or another character that no name has")
		case seen[lower]:
			return fmt.Errorf("it has the header %s twice", shown)
		case slices.Contains([]string{"content-length", "transfer-encoding", "accept-encoding", "connection"}, lower):
			return fmt.Errorf("its header %s is one that MultiChat sets itself", shown)
		case value == "" || strings.ContainsFunc(value, unicode.IsControl):
			return fmt.Errorf("its header %s must have one line of text as its value", shown)
		case value == HiddenValue:
			return fmt.Errorf("its header %s is %s, which only stands for a value in listings", shown, HiddenValue)
		case size > maxHeaders:
			return fmt.Errorf("its headers must be at most %d KiB", maxHeaders>>10)
		}
		seen[lower] = true
	}
	return nil
}
