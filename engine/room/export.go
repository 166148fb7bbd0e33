package room

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"multichat/engine/plain"
)

// Speaker is who a message is from, as a reader would say it.
func (m Message) Speaker() string {
	switch {
	case m.Role == RoleTool:
		return "Tool result"
	case m.Role == RoleAssistant:
		return cmp.Or(string(m.Model), "Model")
	case m.From != "":
		return "From " + m.From
	}
	return "You"
}

// Remark is what a reader must know about an answer beyond its text, if anything.
func (m Message) Remark() string {
	switch m.Finish {
	case FinishLength:
		return strings.TrimSpace("The answer was cut short at the model's length limit. " + m.Note)
	case FinishStopped:
		return strings.TrimSpace("This turn was stopped; the model will not see it. " + m.Note)
	case "", FinishStop, FinishToolCalls:
		return m.Note
	}
	return strings.TrimSpace(fmt.Sprintf("The model stopped early (%s). %s", m.Finish, m.Note))
}

// Markdown is the room as a document. Whatever a user or a model wrote is in a
// code fence that it cannot close, so it can neither pass for another speaker
// nor make a viewer load or run anything.
func (v View) Markdown() string {
	var doc strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&doc, "\n%s\n\n%s", title, fenced(text))
		}
	}
	fmt.Fprintf(&doc, "# %s\n", inert(v.Name))
	for _, warning := range v.Warnings {
		fmt.Fprintf(&doc, "\n> %s\n", inert(warning))
	}
	section("## System prompt", v.System)
	for _, chat := range v.Chats {
		fmt.Fprintf(&doc, "\n## %s\n\n%s, %s\n", inert(chat.Name), inert(cmp.Or(string(chat.Model), "No model")), chat.State)
		section("### Developer prompt", chat.Developer)
		for _, m := range chat.Messages {
			fmt.Fprintf(&doc, "\n### %s, %s\n", inert(m.Speaker()), m.Time.Format(time.RFC3339))
			section("Thinking:", m.Thinking)
			if m.Content != "" {
				doc.WriteString("\n" + fenced(m.Content))
			}
			for _, call := range m.ToolCalls {
				section("Calls "+inert(call.Name)+":", call.Arguments)
			}
			if remark := m.Remark(); remark != "" {
				fmt.Fprintf(&doc, "\n> %s\n", inert(remark))
			}
		}
		if chat.Live != nil {
			section("### In flight", chat.Live.Messages[0].Content)
		}
		for _, queued := range chat.Queued {
			section("### Queued", queued.Content)
		}
		section("### Error", chat.Error)
	}
	if c := v.Compile; c != nil {
		section("## Compiled by "+inert(string(c.Model)), c.Content)
	}
	return doc.String()
}

func fenced(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + plain.Tabbed(strings.TrimRight(text, "\r\n")) + "\n" + fence + "\n"
}

// inert is one line that Markdown gives no meaning to.
func inert(text string) string {
	var line strings.Builder
	for _, r := range plain.Line(text) {
		if strings.ContainsRune("\\`*_[]<>#&|~!$", r) {
			line.WriteByte('\\')
		}
		line.WriteRune(r)
	}
	return line.String()
}
