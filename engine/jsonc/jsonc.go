// Package jsonc reads a settings file as editors save it, with comments and
// trailing commas, and changes it in place: no other byte moves.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Document is a file that holds one JSON object.
type Document struct {
	Root    hujson.Value
	lineEnd string
}

// Parse takes UTF-8, or UTF-16 with a BOM. A file with nothing but comments is an empty object.
func Parse(saved []byte) (*Document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return nil, err
	}
	d := &Document{lineEnd: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		d.lineEnd = "\r\n"
	} else {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, d.lineEnd...) // a last comment needs one
	}
	if d.Root, err = hujson.Parse(text); err != nil {
		var blank error
		if d.Root, blank = hujson.Parse(slices.Concat(text, []byte("{}"+d.lineEnd))); blank != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	if d.Root.Value.Kind() != '{' {
		return nil, errors.New("it must hold one JSON object")
	}
	return d, nil
}

// Object is the file's one value.
func (d *Document) Object() *hujson.Object { return d.Root.Value.(*hujson.Object) }

// Text is the file, in UTF-8.
func (d *Document) Text() []byte { return d.Root.Pack() }

// Standard is a value as plain JSON, on one line.
func Standard(v hujson.Value) []byte {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

// Same reports whether two values are equal, however they are spelled.
func Same(a, b hujson.Value) bool {
	respell := func(v hujson.Value) []byte {
		var value any
		text := Standard(v)
		if json.Unmarshal(text, &value) == nil {
			text, _ = json.Marshal(value)
		}
		return text
	}
	// A float cannot tell two long whole numbers apart.
	if !slices.Equal(longNumbers(a), longNumbers(b)) {
		return false
	}
	return bytes.Equal(respell(a), respell(b))
}

func longNumbers(v hujson.Value) (numbers []string) {
	const exactDigits = 15
	for inner := range v.All() {
		if number, ok := inner.Value.(hujson.Literal); ok && number.Kind() == '0' && len(number) > exactDigits && !bytes.ContainsAny(number, ".eE") {
			numbers = append(numbers, string(number))
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Encode spells a Go value, which must be one that JSON can hold.
func Encode(value any) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a command's && stays readable
	_ = encoder.Encode(value)
	v, _ := hujson.Parse(bytes.TrimSpace(text.Bytes()))
	return v
}

// Name is a member's name.
func Name(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// Set gives the value to each member whose name is accepted, and else adds one called name.
func (d *Document) Set(object *hujson.Object, name string, accepts func(string) bool, value hujson.Value) {
	var last *hujson.Value
	var indent hujson.Extra
	found := false
	for i := range object.Members {
		m := &object.Members[i]
		if last, indent = &m.Value, m.Name.BeforeExtra; accepts(Name(*m)) {
			m.Value.Value, found = value.Value, true
		}
	}
	if !found {
		m := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{BeforeExtra: []byte(" "), Value: value.Value}}
		m.Name.BeforeExtra, m.Value.AfterExtra = d.makeRoom(&object.AfterExtra, last, indent, "")
		object.Members = append(object.Members, m)
	}
}

// Append adds to the end of a list that is a member of the file's object.
func (d *Document) Append(list *hujson.Array, value hujson.Value) {
	var last *hujson.Value
	var indent hujson.Extra
	if n := len(list.Elements); n > 0 {
		last, indent = &list.Elements[n-1], list.Elements[n-1].BeforeExtra
	}
	value.BeforeExtra, value.AfterExtra = d.makeRoom(&list.AfterExtra, last, indent, "  ")
	list.Elements = append(list.Elements, value)
}

// Remove takes an entry out of a list, with the comments that belong to it.
func Remove(list *hujson.Array, i int) { remove(list, strconv.Itoa(i)) }

// Delete is Remove for an object's member, whose name must be a plain word.
func Delete(object *hujson.Object, i int) { remove(object, Name(object.Members[i])) }

func remove(from hujson.ValueTrimmed, item string) {
	_ = (&hujson.Value{Value: from}).Patch(fmt.Appendf(nil, `[{"op": "remove", "path": %s}]`, []byte(hujson.String("/"+item)))) // the item is there
}

// makeRoom lays a new last item out as the one before it is. The comments that
// stood before the closing bracket stay with that one, and a trailing comma moves on.
func (d *Document) makeRoom(closing *hujson.Extra, last *hujson.Value, beforeLast hujson.Extra, outer string) (before, after hujson.Extra) {
	comments := bytes.TrimRight(*closing, " \t\r\n")
	gap, end := d.lineEnd+outer+"  ", (*closing)[len(comments):]
	switch line := bytes.LastIndexByte(beforeLast, '\n'); {
	case last == nil:
		end = []byte(d.lineEnd + outer)
	case line >= 0:
		indent := beforeLast[line+1:]
		gap = d.lineEnd + string(indent[:len(indent)-len(bytes.TrimLeft(indent, " \t"))])
	case len(comments) == 0:
		gap = " "
	}
	if *closing = end; last != nil && last.AfterExtra != nil {
		after = hujson.Extra{}
	}
	return slices.Concat(comments, []byte(gap)), after
}
