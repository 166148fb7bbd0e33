package api

import (
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"multichat/engine/ops"
	"multichat/engine/room"
)

// A client pays for each character of a result, and has written most prompts itself.
const (
	wholeField    = "whole"
	longestEcho   = 2000 // characters
	abridgedStart = 500
)

// hasPrompts reports whether a result of this type can repeat prompts that were not asked for.
func hasPrompts(t reflect.Type, within ...reflect.Type) bool {
	switch {
	case t == reflect.TypeFor[ops.Export](), t == reflect.TypeFor[room.Page](), slices.Contains(within, t):
		return false
	case t == reflect.TypeFor[room.Message](), t == reflect.TypeFor[room.Queued]():
		return true
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice:
		return hasPrompts(t.Elem(), within...)
	case t.Kind() == reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
			return f.IsExported() && hasPrompts(f.Type, append(within, t)...)
		})
	}
	return false
}

// abridged is a result with only the start of each long prompt. Those that are
// settings stay whole if withSettings is false, for a client that means to edit them.
func abridged(result any, withSettings bool) any {
	var visit func(reflect.Value)
	visit = func(value reflect.Value) {
		switch value.Kind() {
		case reflect.Pointer:
			visit(value.Elem())
		case reflect.Slice:
			for i := range value.Len() {
				visit(value.Index(i))
			}
		case reflect.Struct:
			if value.CanSet() {
				abridge(value.Addr().Interface(), withSettings)
				for i := range value.NumField() {
					visit(value.Field(i))
				}
			}
		}
	}
	own := reflect.New(reflect.TypeOf(result)).Elem()
	own.Set(reflect.ValueOf(result))
	visit(own)
	return own.Interface()
}

func abridge(part any, withSettings bool) {
	const inSettings = "get_room has it all"
	switch part := part.(type) {
	case *room.Message:
		if part.Role == room.RoleUser {
			shorten(&part.Content, "read_messages has it all, and so has a call with whole: true")
		}
	case *room.Queued:
		shorten(&part.Content, "a call with whole: true has it all")
	case *room.Settings:
		if withSettings {
			shorten(&part.System, inSettings)
			shorten(&part.CompilePrompt, inSettings)
		}
	case *room.Chat:
		if withSettings {
			shorten(&part.Developer, inSettings)
		}
	}
}

func shorten(text *string, whole string) {
	if count := utf8.RuneCountInString(*text); count > longestEcho {
		*text = fmt.Sprintf("%.*s… [%d more characters: %s]", abridgedStart, *text, count-abridgedStart, whole)
	}
}
