package api

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const openAPIPath = "/api/openapi.json"

// object is a part of a document in another program's format.
type object = map[string]any

// document describes a table in OpenAPI 3.1, whose schemas are JSON Schema.
func document(title, description, version, base string, table []operation) object {
	paths := map[string]object{}
	for _, op := range table {
		if paths[op.path] == nil {
			paths[op.path] = object{}
		}
		paths[op.path][strings.ToLower(op.method)] = op.describe()
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": title, "description": description, "version": version},
		"servers":    []object{{"url": base}},
		"paths":      paths,
		"security":   []object{{"bearer": []string{}}},
		"components": object{"securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}}, "schemas": object{"Error": outputSchema(reflect.TypeFor[refusal]())}},
	}
}

func (op operation) describe() object {
	result := object{"description": "The result.", "content": asJSON(op.output)}
	if op.path == eventsPath {
		result["content"] = object{"text/event-stream": object{"schema": op.output}}
	}
	described := object{"operationId": op.name, "summary": op.description, "responses": object{
		"200":     result,
		"default": object{"description": "An error.", "content": asJSON(object{"$ref": "#/components/schemas/Error"})},
	}}
	var parameters []object
	body := op.input.CloneSchemas()
	for _, name := range op.input.PropertyOrder {
		place := "query"
		if slices.Contains(op.pathFields(), name) {
			place = "path"
		} else if op.hasBody() {
			continue
		}
		parameters = append(parameters, object{"name": name, "in": place, "required": slices.Contains(op.input.Required, name), "schema": op.input.Properties[name]})
		without(body, name)
	}
	if len(parameters) > 0 {
		described["parameters"] = parameters
	}
	if op.hasBody() {
		described["requestBody"] = object{"required": len(body.Required) > 0, "content": asJSON(body)}
	}
	return described
}

func without(schema *jsonschema.Schema, field string) {
	drop := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == field })
	}
	delete(schema.Properties, field)
	schema.Required, schema.PropertyOrder = drop(schema.Required), drop(schema.PropertyOrder)
}

func asJSON(schema any) object { return object{"application/json": object{"schema": schema}} }
