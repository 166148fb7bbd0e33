package ops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	"multichat/engine/config"
	"multichat/engine/host"
)

// A Field is one field of a request, for a face whose users type it. These tags describe it:
//
//	json        its name in MCP and REST; without omitempty it is required
//	jsonschema  what it means
//	flag        its name on the command line, if that is not the JSON name with hyphens; "-" for none
//	short       its one-letter flag
//	help        what the command line says of it, if that differs; a <WORD> names its value
//	stdin       present if the command line reads a value of "-" from standard input
type Field struct {
	Name, Short, Help string
	Required, Stdin   bool

	value reflect.Value
}

// Fields lists what can be typed of the request that a pointer leads to.
func Fields(request any) (fields []Field) {
	value := reflect.ValueOf(request).Elem()
	for _, f := range reflect.VisibleFields(value.Type()) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		flag := cmp.Or(f.Tag.Get("flag"), hyphenated(name))
		if _, stdin := f.Tag.Lookup("stdin"); flag != "" && flag != "-" {
			help := cmp.Or(f.Tag.Get("help"), f.Tag.Get("jsonschema"), Meaning(name))
			fields = append(fields, Field{flag, f.Tag.Get("short"), help, name != "" && name != "-" && options == "", stdin, value.FieldByIndex(f.Index)})
		}
	}
	return fields
}

func hyphenated(name string) string {
	var text strings.Builder
	for _, letter := range name {
		if unicode.IsUpper(letter) {
			text.WriteByte('-')
		}
		text.WriteRune(unicode.ToLower(letter))
	}
	return text.String()
}

// Meaning describes the fields that many requests have.
func Meaning(name string) string {
	switch name {
	case "session":
		return "The session's ID, or its slot (CHAT-3), branch or task. Slots are reused, so prefer the ID."
	case "room":
		return "The room's name or ID."
	case "race":
		return "The race's name or ID."
	case "chat":
		return `The chat's name, ID or position ("1" is the first).`
	}
	return ""
}

// Set takes a value as it was typed. For a list it adds one.
func (f Field) Set(text string) (err error) {
	to := f.value
	switch to.Kind() {
	case reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	case reflect.Slice:
		to.Set(reflect.Append(to, reflect.Zero(to.Type().Elem())))
		to = to.Index(to.Len() - 1)
	}
	switch {
	case to.Type() == reflect.TypeFor[Seconds]():
		length := to.Addr().Interface().(*Seconds)
		if err = length.Set(text); *length < 0 && f.value.Kind() != reflect.Pointer {
			return nil // a timeout's range is for its operation to judge
		}
	case to.Type() == reflect.TypeFor[config.Params]():
		err = to.Addr().Interface().(*config.Params).Set(text)
	case to.Kind() == reflect.String:
		to.SetString(text)
	case to.Kind() == reflect.Bool:
		var on bool
		on, err = strconv.ParseBool(text)
		to.SetBool(on)
	case json.Unmarshal([]byte(text), to.Addr().Interface()) != nil:
		err = fmt.Errorf("it is no %s", strings.Replace(f.Type(), "int", "whole number", 1))
	}
	return err
}

// String is the value, or empty if it is not set.
func (f Field) String() string {
	if f.value.IsZero() {
		return ""
	}
	return fmt.Sprint(reflect.Indirect(f.value))
}

// IsList reports whether it can be set several times.
func (f Field) IsList() bool { return f.value.Kind() == reflect.Slice }

// Type names what is typed: string, bool, int or duration.
func (f Field) Type() string {
	t := f.value.Type()
	if t.Kind() == reflect.Pointer || f.IsList() {
		t = t.Elem()
	}
	if t == reflect.TypeFor[Seconds]() {
		return "duration"
	}
	return t.Kind().String()
}

// Seconds is a length of time. As a timeout, 0 is none.
type Seconds float64

// Duration is the same length.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// Set is the one way that a length of time is typed. A bare number is seconds.
func (s *Seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	length, err := time.ParseDuration(text)
	if *s = Seconds(length.Seconds()); err != nil || length < 0 {
		return errors.New("give a length of time such as 30s, 5m or 1h30m")
	}
	return nil
}

func (s *Seconds) String() string { return s.Duration().String() }

// Type makes it a flag's value.
func (*Seconds) Type() string { return "duration" }

// deadline is the zero time, which never comes, unless a length was given.
func (s *Seconds) deadline() time.Time {
	if s == nil {
		return time.Time{}
	}
	return time.Now().Add(s.Duration())
}

// orForever is for a wait whose 0 would mean none.
func (s Seconds) orForever() time.Duration { return cmp.Or(s.Duration(), host.Unbounded) }

// A Count is a whole number that is not negative.
type Count int

func (c *Count) or(usual int) int {
	if c == nil {
		return usual
	}
	return int(*c)
}
