package kit

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
)

// Filled is a field that starts with a value.
func Filled(value string, f Field) *Field {
	f.Set(value)
	return &f
}

func SwitchField(label string, on bool, yes, no string) *Field {
	f := &Field{Label: label, Choices: []Choice{{yes, "yes"}, {no, "no"}}}
	if f.Set("no"); on {
		f.Set("yes")
	}
	return f
}

func ToolsField(on bool) *Field {
	return SwitchField("Tools", on, "may read and ask other chats", "works alone")
}

// A Reading takes values from fields, and keeps the first thing that is wrong.
type Reading struct {
	err   error
	field *Field
}

func (r *Reading) Wrong(f *Field, want string) {
	if r.err == nil {
		r.field = f
		r.err = fault.Invalid("USAGE", "%s is %q", f.Label, f.String()).Next("It must be %s.", want)
	}
}

// Number is nil for an empty field.
func (r *Reading) Number(f *Field) *int {
	if f.String() == "" {
		return nil
	}
	n, err := strconv.Atoi(f.String())
	if err != nil {
		r.Wrong(f, "a whole number")
	}
	return &n
}

func (r *Reading) Yes(f *Field) bool {
	answer := strings.ToLower(f.String())
	if !slices.Contains([]string{"yes", "y", "no", "n"}, answer) {
		r.Wrong(f, "yes or no")
	}
	return strings.HasPrefix(answer, "y")
}

// A FormChange is what a form does in the background. It returns what follows if it works.
type FormChange func(context.Context) (then func() tea.Cmd, err error)

// ChangeForm is a form whose fields read makes into a change.
func (w *Window) ChangeForm(title, verb string, fields []*Field, read func(*Reading) FormChange) *Form {
	f := &Form{Window: w, Title: title, Verb: verb, Fields: fields}
	f.Send = func() tea.Cmd {
		var r Reading
		apply := read(&r)
		if f.Err = r.err; r.err != nil {
			if i := slices.Index(fields, r.field); i >= 0 {
				f.Focus = i
			}
			return nil
		}
		return w.WorkThen(title, func(ctx context.Context) Result {
			then, err := apply(ctx)
			return func() tea.Cmd {
				if cmd := f.Done(err); err != nil || then == nil {
					return cmd
				}
				return then()
			}
		})
	}
	return f
}
