package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// decode keeps the digits of numbers, which a model's seed needs.
func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more than one value")
	}
	return nil
}

// conform gives a value the schema's type, where there is no doubt of what was
// meant: models and scripts say 1 for "1", and "true" for true. Any other value stays, to fail the schema.
func conform(value any, schema *jsonschema.Schema) any {
	if schema == nil {
		return value
	}
	if text, isText := value.(string); isText && schema.Type != "string" {
		var meant any
		if decode([]byte(text), &meant) == nil && typeOf(meant) == strings.Replace(schema.Type, "integer", "number", 1) {
			value = meant
		}
	}
	switch given := value.(type) {
	case json.Number:
		if number, err := given.Float64(); err == nil && (schema.Type == "number" || schema.Type == "integer") {
			return number
		} else if schema.Type == "string" {
			return strings.TrimSuffix(given.String(), ".0") // some clients have no whole numbers
		}
	case []any:
		for i := range given {
			given[i] = conform(given[i], schema.Items)
		}
		return given
	case map[string]any:
		for name, field := range schema.Properties {
			if given[name] == nil { // null stands for a field that is left out
				delete(given, name)
			} else {
				given[name] = conform(given[name], field)
			}
		}
	}
	// One name for a list of them. Several words may be a command line, which is not to be guessed at.
	if text, _ := value.(string); schema.Type == "array" && value != "" && !strings.ContainsAny(text, " \t\n") {
		return []any{conform(value, schema.Items)}
	}
	return value
}

func typeOf(value any) string {
	switch value.(type) {
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "other"
}
