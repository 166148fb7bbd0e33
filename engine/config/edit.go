package config

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"multichat/engine/jsonc"
	"multichat/engine/state"
)

// Set saves one key. text is JSON, or else is taken as a string. The rest of
// the file stays as the user wrote it, and nothing is saved unless all of the
// result is valid.
func (f *File) Set(ctx context.Context, name, text string) error {
	k, err := new(Settings).find(name)
	if err != nil {
		return err
	}
	value, err := hujson.Parse([]byte(strings.TrimSpace(text)))
	if err != nil {
		value = hujson.Value{Value: hujson.String(text)}
	}
	if err = tidy(&value, reflect.TypeOf(k.field).Elem()); err == nil {
		err = k.assign(jsonc.Standard(value))
		unsealAll(&value)
	}
	if err != nil {
		return f.invalid("%w", err).Next("Give an allowed value. The file was not changed.")
	}
	return f.change(ctx, func(d *jsonc.Document) error {
		for i, m := range d.Object().Members { // so that this mends a misspelt key too
			if meant, isSlip := settingsFields().slip(jsonc.Name(m)); isSlip && meant == k.name {
				d.Object().Members[i].Name.Value = hujson.String(k.name)
			}
		}
		set(d, d.Object(), k.name, value)
		return nil
	})
}

func set(d *jsonc.Document, object *hujson.Object, name string, value hujson.Value) {
	d.Set(object, name, func(typed string) bool { return sameKey(typed, name) }, value)
}

// EditList changes a list of the settings, with no other change in between.
// edit may add entries at the end, remove some, or change them where they are.
// What it leaves alone keeps its text, with the user's comments and own keys.
func EditList[T any](ctx context.Context, f *File, name string, edit func([]T) ([]T, error)) error {
	return f.change(ctx, func(d *jsonc.Document) error {
		settings, err := f.interpret(d)
		if err != nil {
			return err
		}
		current, _ := settings.Get(name)
		before := *current.(*[]T)
		after, err := edit(slices.Clone(before))
		if err != nil {
			return err
		}
		list := writtenList(d, name)
		for len(list.Elements) < len(before) { // they came from the defaults
			d.Append(list, jsonc.Encode(before[len(list.Elements)]))
		}
		for i := 0; i < max(len(before), len(after)); i++ {
			switch {
			case i >= len(before):
				d.Append(list, jsonc.Encode(after[i]))
			case i < len(after) && reflect.DeepEqual(before[i], after[i]):
			case len(before) > len(after):
				jsonc.Remove(list, i)
				before, i = slices.Delete(before, i, i+1), i-1
			default:
				editEntry(d, &list.Elements[i], jsonc.Encode(before[i]), jsonc.Encode(after[i]), sameKey)
			}
		}
		set(d, d.Object(), name, hujson.Value{Value: list})
		return nil
	})
}

func writtenList(d *jsonc.Document, name string) *hujson.Array {
	for _, m := range d.Object().Members {
		if !sameKey(jsonc.Name(m), name) {
			continue
		}
		switch value := m.Value.Value.(type) {
		case *hujson.Array:
			return value
		case *hujson.Object:
			return &hujson.Array{Elements: []hujson.Value{{Value: value}}}
		}
	}
	return &hujson.Array{}
}

// editEntry writes the keys in which two states of an entry differ.
func editEntry(d *jsonc.Document, entry *hujson.Value, before, after hujson.Value, same func(typed, name string) bool) {
	written := entry.Value.(*hujson.Object)
	for _, m := range after.Value.(*hujson.Object).Members {
		name := jsonc.Name(m)
		old := member(before, name)
		i := slices.IndexFunc(written.Members, func(w hujson.ObjectMember) bool { return same(jsonc.Name(w), name) })
		switch {
		case old != nil && jsonc.Same(*old, m.Value):
		case old != nil && i >= 0 && m.Value.Value.Kind() == '{' && written.Members[i].Value.Value.Kind() == '{': // of the user's own names
			editEntry(d, &written.Members[i].Value, *old, m.Value, func(typed, name string) bool { return strings.TrimSpace(typed) == name })
		default:
			d.Set(written, name, func(typed string) bool { return same(typed, name) }, m.Value)
		}
	}
	for i, m := range slices.Backward(written.Members) {
		if slices.ContainsFunc(before.Value.(*hujson.Object).Members, func(old hujson.ObjectMember) bool {
			return same(jsonc.Name(m), jsonc.Name(old)) && member(after, jsonc.Name(old)) == nil
		}) {
			jsonc.Delete(written, i)
		}
	}
}

func member(object hujson.Value, name string) *hujson.Value {
	return object.Find("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name))
}

// change edits the file, and saves it if the result is valid.
func (f *File) change(ctx context.Context, edit func(*jsonc.Document) error) error {
	release, err := f.home.Lock(ctx, "settings")
	if err != nil {
		return err
	}
	defer release()
	saved, err := f.read()
	if err != nil {
		return err
	}
	d, err := f.document(saved)
	if err != nil {
		return err
	}
	if err := edit(d); err != nil {
		return err
	}
	edited := d.Text()
	if len(edited) > maxFileSize { // it could be neither read nor set again
		return f.invalid("that value would make it larger than 1 MB").Next("Give a shorter one. The file was not changed.")
	}
	if _, err := f.parse(edited); err != nil {
		return err
	}
	path := state.Resolved(f.Path()) // a link into the user's dotfiles stays a link
	if err := state.WriteFile(path, edited); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return nil
}
