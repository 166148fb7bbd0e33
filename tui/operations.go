package tui

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
)

// chooseOperation offers those that have a Command, so that one needs no code here to be within reach.
func (m *model) chooseOperation() tea.Cmd {
	offered := slices.DeleteFunc(ops.All(), func(op *ops.Operation) bool { return op.Command == "" })
	name := &kit.Field{Label: "Operation"}
	for _, op := range offered {
		words, _, _ := strings.Cut(regexp.MustCompile(` [^a-z]`).ReplaceAllString(op.Command, "\n"), "\n")
		name.Choices = append(name.Choices, kit.Choice{Name: words, Value: words})
	}
	name.Cycle(1)
	f := &kit.Form{Window: m.Window, Title: "Run an operation", Verb: "Next", Fields: []*kit.Field{name}}
	f.Send = func() tea.Cmd {
		if i := name.Chosen(); i >= 0 {
			return tea.Batch(f.Done(nil), m.operationForm(offered[i]))
		}
		return f.Done(fault.Invalid("USAGE", "there is no operation %q", name).Next("Choose one with the arrow keys."))
	}
	return m.Ask(f)
}

func (m *model) operationForm(op *ops.Operation) tea.Cmd {
	var fields []*kit.Field
	for _, asked := range ops.Fields(reflect.New(op.Request).Interface()) {
		f := &kit.Field{Label: asked.Name, Help: strings.NewReplacer("<", "", ">", "").Replace(asked.Help)}
		if asked.Type() == "bool" {
			f.Choices = []kit.Choice{{Name: "no", Value: ""}, {Name: "yes", Value: "true"}}
		}
		for _, v := range m.Sessions() {
			if asked.Name == "session" {
				f.Choices = append(f.Choices, kit.Choice{Name: v.Slot.String(), Value: string(v.ID)})
			}
		}
		if rows, ok := m.body().(interface{ Selected() session.ID }); ok && asked.Name == "session" {
			f.Set(string(rows.Selected()))
		}
		fields = append(fields, f)
	}
	read := func(r *kit.Reading) kit.FormChange {
		request := reflect.New(op.Request).Interface()
		for i, asked := range ops.Fields(request) {
			if typed := fields[i].String(); typed == "" && asked.Required {
				r.Wrong(fields[i], "filled in")
			} else if typed != "" && asked.Set(typed) != nil {
				r.Wrong(fields[i], "of the type "+asked.Type())
			}
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			done, err := op.Call(ctx, m.Home, request)
			return func() tea.Cmd { return m.Tell(kit.Good, op.Title(), kit.Text.Lines(ops.Text(done))...) }, err
		}
	}
	f := m.ChangeForm(op.Title(), "Run", fields, read)
	send := f.Send
	confirm := func() tea.Cmd {
		var lines []kit.Line
		for _, field := range fields {
			if field.String() != "" {
				lines = append(lines, kit.Join(kit.Muted.Of(field.Label+" "), kit.Strong.Of(field.String())))
			}
		}
		return m.Confirm(op.Title()+"?", "Run", send, lines...)
	}
	if len(fields) == 0 {
		return confirm()
	}
	if op.Effect == ops.Destroys {
		f.Send = confirm
	}
	return m.Ask(f)
}
