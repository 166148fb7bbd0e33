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
	"multichat/tui/pane"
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

// offerSessions fills in an ID, which no other session can come to have, and shows whose it is.
func (m *model) offerSessions(f *kit.Field) {
	var known []session.Facts
	for _, v := range m.Sessions() {
		known = append(known, v.Facts)
		f.Choices = append(f.Choices, kit.Choice{Name: v.Slot.String(), Value: string(v.ID)})
	}
	if rows, ok := m.body().(interface{ Selected() session.Facts }); ok && rows.Selected().ID != "" {
		known = append(known, rows.Selected())
		f.Set(string(rows.Selected().ID))
	}
	f.Caption = func() string {
		if i := slices.IndexFunc(known, func(facts session.Facts) bool { return string(facts.ID) == f.String() }); i >= 0 {
			return pane.SessionTitle(known[i]).String()
		}
		return ""
	}
}

func (m *model) operationForm(op *ops.Operation) tea.Cmd {
	var fields []*kit.Field
	for _, asked := range ops.Fields(reflect.New(op.Request).Interface()) {
		f := &kit.Field{Label: asked.Name, Help: strings.NewReplacer("<", "", ">", "").Replace(asked.Help)}
		if asked.Type() == "bool" {
			f.Choices = []kit.Choice{{Name: "no", Value: ""}, {Name: "yes", Value: "true"}}
		}
		if asked.Name == "session" {
			m.offerSessions(f)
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
				l := kit.Join(kit.Muted.Of(field.Label+" "), kit.Strong.Of(field.String()))
				if field.Caption != nil {
					l = kit.Join(l, kit.Text.Of(" "+field.Caption()))
				}
				lines = append(lines, l)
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
