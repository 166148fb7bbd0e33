package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/tailscale/hujson"

	"multichat/engine/fault"
	"multichat/engine/jsonc"
	"multichat/engine/plain"
)

// tidy respells a value, as a person typed it, for the type that it is meant to
// have. It refuses only keys that leave a doubt: a wrong value is for its key to name.
func tidy(v *hujson.Value, t reflect.Type) error {
	if t == reflect.TypeFor[Variables]() {
		return tidyVariables(v)
	}
	if t == reflect.TypeFor[Params]() || t == reflect.TypeFor[Headers]() {
		return seal(v, t)
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	switch value := v.Value.(type) {
	case *hujson.Array:
		for i := 0; t.Kind() == reflect.Slice && i < len(value.Elements); i++ {
			if err := tidy(&value.Elements[i], t.Elem()); err != nil {
				return err
			}
		}
		return nil
	case *hujson.Object:
		if t.Kind() == reflect.Struct {
			return tidyObject(value, fieldsOf(t))
		}
	case hujson.Literal:
		if value.Kind() != '"' {
			return nil
		}
		switch text := strings.TrimSpace(value.String()); t.Kind() {
		case reflect.String:
			v.Value = hujson.String(text)
		case reflect.Int, reflect.Float64, reflect.Bool:
			if bare := hujson.Literal(strings.ToLower(text)); bare.IsValid() && strings.ContainsRune("0tf", rune(bare.Kind())) {
				v.Value = bare
			}
		}
	}
	if t.Kind() == reflect.Slice { // PowerShell saves a list of one as that one
		v.Value = &hujson.Array{Elements: []hujson.Value{{Value: v.Value}}}
		return tidy(v, t)
	}
	return nil
}

// seal wraps an object in a string, since viper would lower-case its keys and round its numbers.
func seal(v *hujson.Value, t reflect.Type) error {
	switch v.Value.Kind() {
	case '{':
		v.Value = hujson.String(string(jsonc.Standard(*v)))
	case 'n':
	default:
		return fault.Invalid("CONFIG_INVALID", "a backend's %s must be a JSON object", strings.ToLower(t.Name())).
			Next(`Write "params": {"temperature": 0.2}, and "headers": {"Name": "value"}.`)
	}
	return nil
}

// unsealAll makes objects again of what tidy has sealed in a list of backends, so that it can be saved.
func unsealAll(list *hujson.Value) {
	entries, _ := list.Value.(*hujson.Array)
	for i := 0; entries != nil && i < len(entries.Elements); i++ {
		for _, name := range []string{"params", "headers"} {
			if sealed := member(entries.Elements[i], name); sealed != nil {
				object, _ := hujson.Parse(unseal(jsonc.Standard(*sealed)))
				sealed.Value = object.Value
			}
		}
	}
}

func tidyObject(object *hujson.Object, known fields) error {
	first := map[string]hujson.ObjectMember{}
	for i := range object.Members {
		m := &object.Members[i]
		typed := jsonc.Name(*m)
		f, ok := known.find(typed)
		if meant, isSlip := known.slip(typed); isSlip {
			return fault.Invalid("CONFIG_INVALID", "there is no setting %q: did you mean %q?", plain.Clip(typed, 80), meant).
				Next("Mend its spelling. To keep it as a note of your own, put // before its line or _ before its name.")
		}
		if !ok {
			continue
		}
		if !f.verbatim {
			if err := tidy(&m.Value, f.kind); err != nil {
				return err
			}
		}
		if other, twice := first[f.name]; !twice {
			first[f.name] = *m
		} else if !jsonc.Same(other.Value, m.Value) {
			return fault.Invalid("CONFIG_INVALID", "%s and %s are one setting, with two values", describe(other), describe(*m)).Next("Remove one of them.")
		}
		m.Name.Value = hujson.String(f.name)
	}
	return nil
}

func describe(m hujson.ObjectMember) string {
	if name := jsonc.Name(m); sameKey(name, "headers") || sameKey(name, "backends") {
		return fmt.Sprintf("%q", name)
	}
	return fmt.Sprintf("%q: %s", jsonc.Name(m), plain.Clip(string(jsonc.Standard(m.Value)), 40))
}

// A field is a key that an object of the settings may have.
type field struct {
	name     string
	kind     reflect.Type
	verbatim bool // the spaces around it count
}

type fields []field

func fieldsOf(t reflect.Type) (all fields) {
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			all = append(all, field{name, f.Type, f.Tag.Get("config") == "verbatim"})
		}
	}
	return all
}

func settingsFields() fields { return fieldsOf(reflect.TypeFor[Settings]()) }

func sameKey(typed, name string) bool { return strings.EqualFold(strings.TrimSpace(typed), name) }

func (known fields) find(typed string) (field, bool) {
	for _, f := range known {
		if sameKey(typed, f.name) {
			return f, true
		}
	}
	return field{}, false
}

// isNote is true of a key that begins as people switch one off: "_maxSlots", "//".
func isNote(typed string) bool { return strings.IndexAny(typed, "_/#$") == 0 }

// slip is the key that an unknown one is a slip of the fingers for. A short
// name allows one wrong letter, so that "comment" is not taken for "command".
func (known fields) slip(typed string) (meant string, ok bool) {
	if _, isKnown := known.find(typed); isKnown || isNote(typed) {
		return "", false
	}
	meant, distance := known.nearest(typed)
	return meant, distance <= 1 || distance == 2 && len(meant) >= 10
}

// nearest is the most similar key, and in how many letters it differs.
func (known fields) nearest(typed string) (name string, distance int) {
	const tooLong = 64
	letters := strings.ToLower(strings.Join(strings.FieldsFunc(typed, func(r rune) bool { return strings.ContainsRune(" _-.", r) }), ""))
	distance = tooLong
	for _, f := range known {
		if gap := len(letters) - len(f.name); max(gap, -gap) >= min(distance, len(f.name)/2+1) {
			continue
		}
		if d := edlib.OSADamerauLevenshteinDistance(letters, strings.ToLower(f.name)); d < distance {
			name, distance = f.name, d
		}
	}
	return name, distance
}

// suggestion names the key that an unknown one may stand for, if any is like it.
func (known fields) suggestion(typed string) string {
	if name, distance := known.nearest(typed); distance <= len(name)/2 {
		return fmt.Sprintf(": did you mean %q?", name)
	}
	return ""
}
