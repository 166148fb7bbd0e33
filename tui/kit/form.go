package kit

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A Form is a dialog of fields. It stays open while it is being sent, so that
// an error costs the user none of their typing.
type Form struct {
	Static
	*Window
	Title, Verb string
	Intro       []Line // over the fields, where there is room
	Fields      []*Field
	// Send starts the work, whose result must call done.
	Send func() tea.Cmd
	// Cancelled, if set, hears that the user has left the form.
	Cancelled func()

	Focus   int
	Sending bool
	Err     error
	draft   string
}

// KeepDraft has what is typed in the first field outlast a cancel, for the next form of that name.
func (f *Form) KeepDraft(name string) {
	field, proposed := f.Fields[0], f.Fields[0].String()
	if f.draft = name; f.drafts == nil {
		f.drafts = map[string]string{}
	}
	if text := f.drafts[name]; text != "" {
		field.Set(text)
	}
	f.Cancelled = func() {
		if delete(f.drafts, name); field.String() != proposed {
			f.drafts[name] = field.String()
		}
	}
}

func (f *Form) cancel() tea.Cmd {
	if f.Cancelled != nil {
		f.Cancelled()
	}
	return f.Dismiss()
}

// Done closes the form, or shows what is wrong.
func (f *Form) Done(err error) tea.Cmd {
	f.Sending, f.Err = false, err
	switch open := slices.Contains(f.Dialogs, Part(f)); {
	case err == nil:
		delete(f.drafts, f.draft)
		f.Dialogs = slices.DeleteFunc(f.Dialogs, func(p Part) bool { return p == Part(f) })
	case !open:
		return f.Fail(err)
	}
	return nil
}

func (f *Form) submit() tea.Cmd {
	if f.Sending || f.Fields[f.Focus].complete() { // the user sees what was chosen before it is sent
		return nil
	}
	f.Err = nil
	cmd := f.Send()
	f.Sending = cmd != nil
	return cmd
}

func (f *Form) Edit(key tea.KeyPressMsg) bool { return f.Fields[f.Focus].Edit(key) }
func (f *Form) Insert(pasted string)          { f.Fields[f.Focus].Insert(pasted) }

func (f *Form) Actions() []Action {
	step := func(by int) func() tea.Cmd {
		return Just(func() {
			f.Fields[f.Focus].complete()
			f.Focus = (f.Focus + by + len(f.Fields)) % len(f.Fields)
		})
	}
	focused := f.Fields[f.Focus]
	offers := len(focused.Choices) > 1
	return []Action{
		Bind("enter", strings.ToLower(f.Verb), "", f.submit),
		Bind("tab", "next field", "", step(1)).When(len(f.Fields) > 1),
		Bind("shift+tab", "", "", step(-1)),
		Bind("down", "choose", "", Just(func() { focused.Cycle(1) })).ShownAs("↑↓").When(offers),
		Bind("up", "", "", Just(func() { focused.Cycle(-1) })).When(offers),
		Bind("down", "", "", step(1)),
		Bind("up", "", "", step(-1)),
		Bind(NewlineKeys, "new line", "", Just(func() { focused.Insert("\n") })).When(focused.Rows > 0),
		Bind("esc", "cancel", "", f.cancel),
	}
}

// Draw gives an error its room first: the help lines give way, and then the
// fields that are furthest from the focus.
func (f *Form) Draw(width, height int) []Line {
	const frame, leastFields = 5, 4 // the border, two blank lines and the buttons
	width = min(DialogWidth+8, width-2)
	var problem []Line
	if f.Err != nil {
		problem = WrapAll(width-4, slices.DeleteFunc(explain(f.Err), func(l Line) bool { return l == nil }))
		problem[0] = Bad.Of(problem[0].String())
		problem = problem[:min(len(problem), max(height-frame-leastFields, 1))]
	}
	room := max(height-frame-len(problem), 1)
	fields, focusEnd := f.drawFields(width-4, true)
	if len(fields) > room {
		fields, focusEnd = f.drawFields(width-4, false)
	}
	fields = fields[max(focusEnd-room, 0):]
	fields = fields[:min(len(fields), room)]
	if spare := room - len(fields) - 1; spare > 0 && len(f.Intro) > 0 {
		fields = slices.Concat(AtMost(spare, f.Intro), []Line{nil}, fields)
	}

	var status Line
	if f.Sending {
		status = Accent.Of("» Working…")
	}
	buttons := Join(DrawButton("Cancel", false).Clickable(f.cancel), Gap(1), DrawButton(f.Verb, true).Clickable(f.submit))
	return Box(width, Accent, Strong.Of(f.Title), slices.Concat([]Line{nil}, fields, []Line{nil}, problem, []Line{Spread(width-4, status, buttons)}))
}

// drawFields also says where the focused field ends. That one always has its help.
func (f *Form) drawFields(width int, allHelp bool) (lines []Line, focusEnd int) {
	const labelWidth = 11
	room := width - labelWidth
	for i, field := range f.Fields {
		label := Muted.Of("  " + field.Label)
		if i == f.Focus {
			label = Accent.Bolder().Of("› " + field.Label)
		}
		focus := Just(func() { f.Focus = i })
		for _, l := range Beside(labelWidth, []Line{label}, field.drawRows(room, i == f.Focus)) {
			lines = append(lines, l.Clickable(focus))
		}
		if i == f.Focus && field.IsValue != nil && len(field.Choices) > 1 {
			lines = append(lines, Indent(labelWidth, field.drawList(room, focus))...)
		} else if allHelp || i == f.Focus {
			lines = append(lines, Join(Gap(labelWidth), field.drawHelp(room, focus)))
		}
		if i == f.Focus {
			focusEnd = len(lines)
		}
	}
	return lines, focusEnd
}
