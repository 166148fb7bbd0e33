package jsonc

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
)

func isKey(name string) bool { return name == "key" }

func TestSetMovesNoOtherByte(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                    "{\n  \"key\": 1\n}\n",
		"// mine":                             "// mine\n{\n  \"key\": 1\n}\n",
		"{ // mine\n}":                        "{ // mine\n  \"key\": 1\n}\n",
		`{"a": 2}`:                            "{\"a\": 2, \"key\": 1}\n",
		"{\"a\": 2 // two\n}":                 "{\"a\": 2, // two\n  \"key\": 1\n}\n",
		"{\r\n\t\"a\": 2, // two\r\n}\r\n":    "{\r\n\t\"a\": 2, // two\r\n\t\"key\": 1,\r\n}\r\n",
		"{\r  // a\r  \"a\": 2\r}":            "{\n  // a\n  \"a\": 2,\n  \"key\": 1\n}\n",
		"\ufeff{\"key\": /* a */ 2 /* b */,}": "{\"key\": /* a */ 1 /* b */,}\n",
	} {
		d, err := Parse([]byte(saved))
		if err != nil {
			t.Fatalf("%q: %v", saved, err)
		}
		if d.Set(d.Object(), "key", isKey, Encode(1)); string(d.Text()) != want {
			t.Errorf("%q became %q, want %q", saved, d.Text(), want)
		}
	}
}

// Setting one member changes no other, drops no comment, and can be repeated.
func FuzzSet(f *testing.F) {
	for _, text := range []string{`{}`, `{"a":1e999,"key":[],"Key":2,"key":null}`, `{"\u006bey":["<x>"],"\ud800":{"key":1}}`, "{/*a*/\"b\":1//c\n}//d", `[]`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		decode := func(d *Document) (members map[string]any) {
			decoder := json.NewDecoder(bytes.NewReader(Standard(d.Root)))
			decoder.UseNumber()
			_ = decoder.Decode(&members)
			return members
		}
		d, err := Parse(text)
		if err != nil || decode(d) == nil {
			return
		}
		want, slashes := decode(d), bytes.Count(d.Text(), []byte("/"))
		_, replaces := want["key"]
		want["key"] = []any{"<x>"}
		d.Set(d.Object(), "key", isKey, Encode(want["key"]))
		again, err := Parse(d.Text())
		if err != nil || !reflect.DeepEqual(decode(again), want) || !replaces && bytes.Count(d.Text(), []byte("/")) != slashes {
			t.Fatalf("got %s, %v", d.Text(), err)
		}
		if again.Set(again.Object(), "key", isKey, Encode(want["key"])); !bytes.Equal(again.Text(), d.Text()) {
			t.Fatalf("%s became %s", d.Text(), again.Text())
		}
	})
}
