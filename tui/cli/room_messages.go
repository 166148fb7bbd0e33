package cli

import (
	"fmt"
	"slices"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/room"
)

// printMessages indents what was said, so that no text can pass for a speaker.
func (a *app) printMessages(messages []room.Message) {
	for _, m := range messages {
		if figures := m.Figures(); m.Role == room.RoleTool || figures == "" {
			a.say("%s:", m.Speaker())
		} else {
			a.say("%s:  (%s)", m.Speaker(), figures)
		}
		if m.Role == room.RoleTool {
			m.Content = glimpse(m.Content)
		}
		if m.Content != "" {
			m.Content = "  " + strings.ReplaceAll(strings.TrimRight(m.Content, "\n"), "\n", "\n  ")
		}
		a.printText(m)
		a.printAttachments(m.Attachments)
	}
}

// glimpse is a tool's first lines and its last, where a command's exit code is.
func glimpse(result string) string {
	const head, tail = 2, 4
	lines := strings.Split(strings.TrimRight(result, "\n"), "\n")
	if more := len(lines) - head - tail; more > 1 {
		lines = slices.Replace(lines, head, head+more, fmt.Sprintf("(%d more lines)", more))
	}
	for i := range lines {
		lines[i] = plain.Clip(plain.Text(lines[i]), 200)
	}
	return strings.Join(lines, "\n")
}

func (a *app) printAttachments(all []room.Attachment) {
	for _, attachment := range all {
		a.say("  (attached: %s)", attachment)
	}
}

func asCommand(command string) string {
	return "  $ " + strings.ReplaceAll(strings.TrimRight(command, "\n"), "\n", "\n    ")
}

// prose is a model's text for standard output.
func (a *app) prose(text string) string {
	if isTerminal(a.out) {
		return plain.Tabbed(text)
	}
	return plain.Prose(text)
}

func (a *app) printText(m room.Message) {
	if m.Content != "" {
		fmt.Fprintln(a.out, a.prose(strings.TrimRight(m.Content, "\n")))
	}
	for _, call := range m.ToolCalls {
		if command := call.Command(); command != "" {
			a.say("%s", asCommand(command))
		} else {
			a.say("  (calls %s)", plain.Clip(call.Name+" "+call.Arguments, 200))
		}
	}
	if remark := m.Remark(); remark != "" {
		a.say("  (%s)", remark)
	}
}

// aside is for what a person wants to know of an answer, and a script that reads it does not.
func (a *app) aside(text string) {
	if text != "" {
		fmt.Fprintf(a.errOut, "  (%s)\n", plain.Line(text))
	}
}

// printAnswers leaves out the user's own prompt and the tools' results.
func (a *app) printAnswers(view room.View) {
	gap := ""
	for _, chat := range view.Chats {
		if len(chat.Messages) == 0 {
			continue
		}
		name := chat.Name
		if model := string(chat.Messages[len(chat.Messages)-1].Model); model != name {
			name += " (" + model + ")"
		}
		a.say("%s== %s ==", gap, name)
		if gap = "\n"; chat.Earlier {
			a.say("  (to an earlier prompt: %s)", plain.Clip(chat.Messages[0].Content, 200))
		}
		var total room.Usage
		answers := 0
		for _, m := range chat.Messages {
			if m.Role == room.RoleAssistant {
				a.printText(m)
				if total, answers = total.Plus(m.Usage), answers+1; len(m.ToolCalls) == 0 {
					a.aside(m.Figures())
				}
			} else if m.From != "" {
				a.say("  (asked by %s: %s)", m.From, plain.Clip(m.Content, 200))
			}
		}
		if figures := total.Figures(); answers > 1 && figures != "" {
			a.aside(fmt.Sprintf("in all %d requests: %s", answers, figures))
		}
	}
	for _, chat := range view.Chats {
		if len(chat.Messages) == 0 && chat.Stopped && !chat.OldStands {
			a.aside(chat.Name + " was stopped, and has no answer to its last prompt")
		}
		if chat.Partial != "" {
			a.aside(chat.Name + " broke off in its answer: room show has what had come")
		}
		if chat.OldStands {
			a.aside("the old answer of " + chat.Name + " stands, since no new one came: room show has it")
		}
	}
}
