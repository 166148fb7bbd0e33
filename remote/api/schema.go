package api

import (
	"cmp"
	"reflect"

	"multichat/engine/ops"

	"github.com/google/jsonschema-go/jsonschema"
)

// inputSchema gives each field one type. Inference lets pointers and slices be
// null, and several model providers refuse a tool with a list of types.
func inputSchema(request reflect.Type) *jsonschema.Schema {
	schema := must(jsonschema.ForType(request, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[ops.Seconds](): {Type: "number", Minimum: new(0.0), Maximum: new(longestWait.Seconds()), Description: "How long to wait (default 45). The work goes on afterwards."},
		reflect.TypeFor[ops.Count]():   {Type: "integer", Minimum: new(0.0)},
		reflect.TypeFor[ops.Shelf]():   {Type: "string", Enum: []any{"current", "all", "archived", "trash", "asks"}},
	}}))
	for name, field := range schema.Properties {
		if field.Description = cmp.Or(field.Description, ops.Meaning(name)); name == "limitSeconds" {
			field.Maximum = nil // it is no wait of the client's
		}
	}
	walk(schema, func(s *jsonschema.Schema) {
		if len(s.Types) > 0 {
			s.Type, s.Types = s.Types[len(s.Types)-1], nil
		}
	})
	if schema.Properties == nil { // some clients insist on them
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return schema
}

// outputSchema leaves objects open, so that a later release may add fields.
func outputSchema(result reflect.Type) *jsonschema.Schema {
	schema := must(jsonschema.ForType(result, nil))
	walk(schema, func(s *jsonschema.Schema) {
		if s.Properties != nil {
			s.AdditionalProperties = nil
		}
	})
	return schema
}

func walk(schema *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if schema == nil {
		return
	}
	visit(schema)
	walk(schema.Items, visit)
	for _, property := range schema.Properties {
		walk(property, visit)
	}
}
