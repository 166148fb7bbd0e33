package room

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"multichat/engine/plain"
)

// Speaker is who a message is from, as a reader would say it.
func (m Message) Speaker() string {
	switch {
	case m.Replaced:
		m.Replaced = false
		return m.Speaker() + " (replaced)"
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
	var remark string
	switch m.Finish {
	case FinishStop:
		if m.blank() && m.Note == "" && len(m.ToolCalls) == 0 { // of a release that left no note
			remark = "The model's answer was empty."
		}
	case "", FinishToolCalls:
	case FinishLength:
		remark = "The answer was cut short at the model's length limit. "
	case FinishStopped:
		if remark = "This answer was stopped; the model will not see it. "; m.Content+m.Thinking == "" {
			remark = "The turn was stopped. "
		}
	default:
		remark = fmt.Sprintf("The model stopped early (%s). ", m.Finish)
	}
	if m.Replaced && m.Role == RoleAssistant && len(m.ToolCalls) == 0 && m.Finish != FinishStopped {
		remark = "This turn was replaced; the model no longer sees it. " + remark
	}
	return strings.TrimSpace(remark + m.Note)
}

// Document is a whole room, to be exported.
type Document struct {
	View
	// Prompts, if it is grouped by prompt, holds the messages in place of the chats.
	Prompts []Exchange `json:"prompts,omitzero"`
}

// ByPrompt has each prompt once, and under it each chat's answers.
func (v View) ByPrompt() Document {
	doc := Document{v, exchangesOf(v.Chats)}
	doc.Chats = slices.Clone(v.Chats)
	for i := range doc.Chats {
		doc.Chats[i].Messages = []Message{}
	}
	return doc
}

// Markdown puts whatever a user or a model wrote in a code fence that it cannot close,
// so it can neither pass for another speaker nor make a viewer load or run anything.
func (d Document) Markdown() string {
	var doc markdown
	fmt.Fprintf(&doc, "# %s\n", inert(d.Name))
	for _, warning := range d.Warnings {
		doc.remark(warning)
	}
	doc.section("## System prompt", d.System)
	for _, chat := range d.Chats {
		fmt.Fprintf(&doc, "\n## %s\n\n%s, %s\n", inert(chat.Name), inert(cmp.Or(string(chat.Model), "No model")), chat.State)
		doc.figures("In all: ", chat.Usage.Figures())
		doc.section("### Developer prompt", chat.Developer)
		for _, m := range chat.Messages {
			doc.message("### ", m)
		}
		if chat.Live != nil {
			doc.section("### In flight", chat.Live.Messages[0].Content)
			doc.attachments(chat.Live.Messages[0].Attachments)
		}
		for _, queued := range chat.Queued {
			doc.section("### Queued", queued.Content)
			doc.attachments(queued.Attachments)
		}
		doc.section("### Error", chat.Error)
	}
	for i, e := range d.Prompts {
		doc.message(fmt.Sprintf("## Prompt %d: ", i+1), e.Prompt)
		for _, answer := range e.Answers {
			for _, m := range answer.Messages {
				doc.message("### "+inert(answer.Name)+": ", m)
			}
		}
	}
	if c := d.Compile; c != nil && c.Content != "" {
		doc.section("## Compiled by "+inert(string(c.Model)), c.Content)
		for _, note := range append([]string{c.Answer().Remark()}, c.Notes...) {
			doc.remark(note)
		}
		doc.figures("", c.Answer().Figures())
	}
	return doc.String()
}

type markdown struct{ strings.Builder }

func (doc *markdown) message(heading string, m Message) {
	fmt.Fprintf(doc, "\n%s%s, %s\n", heading, inert(m.Speaker()), m.Time.Format(time.RFC3339))
	doc.section("Thinking:", m.Thinking)
	if m.Content != "" {
		doc.WriteString("\n" + fenced(m.Content))
	}
	for _, call := range m.ToolCalls {
		doc.section("Calls "+inert(call.Name)+":", cmp.Or(call.Command(), call.Arguments))
	}
	doc.attachments(m.Attachments)
	doc.remark(m.Remark())
	doc.figures("", m.Figures())
}

func (doc *markdown) attachments(all []Attachment) {
	for _, a := range all {
		fmt.Fprintf(doc, "\nAttached: %s\n", inert(a.String()))
		if content := cmp.Or(a.Text, a.Path); content != "" {
			doc.WriteString("\n" + fenced(content))
		}
	}
}

func (doc *markdown) section(title, text string) {
	if text != "" {
		fmt.Fprintf(doc, "\n%s\n\n%s", title, fenced(text))
	}
}

func (doc *markdown) remark(text string) {
	if text != "" {
		fmt.Fprintf(doc, "\n> %s\n", inert(text))
	}
}

func (doc *markdown) figures(label, figures string) {
	if figures != "" {
		fmt.Fprintf(doc, "\n*%s%s*\n", label, inert(figures))
	}
}

func fenced(text string) string {
	fence := fenceFor(text)
	return fence + "text\n" + plain.Prose(strings.TrimRight(text, "\r\n")) + "\n" + fence + "\n"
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
