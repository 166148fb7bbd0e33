package rooms

import (
	"slices"
	"time"

	"multichat/engine/room"
	"multichat/tui/kit"
)

// A draft is a room's prompt box. It outlasts the room's page.
type draft struct {
	kit.Field
	attached attachments
	sent     []room.Message // from this dashboard: a prompt that was stopped early is in no history

	// While earlier prompts are gone through, texts has what was being written and then each of them, with any edits.
	texts []string
	known map[string]bool
	at    int
}

// recall moves to an older prompt, or back towards what was being written. earlier is the prompts there are, newest first.
func (d *draft) recall(by int, earlier []string) {
	if d.at == 0 {
		d.texts, d.known = []string{""}, map[string]bool{}
	}
	for _, text := range earlier {
		if !d.known[text] {
			d.texts, d.known[text] = append(d.texts, text), true
		}
	}
	if to := d.at + by; to >= 0 && to < len(d.texts) {
		d.texts[d.at], d.at = string(d.Value), to
		d.Set(d.texts[to])
	}
}

// take empties the box. If it held an earlier prompt, what was being written comes back.
func (d *draft) take() (text string, attached attachments) {
	text, attached, d.attached = d.String(), d.attached, attachments{}
	d.sent = append(d.sent, room.Message{Role: room.RoleUser, Content: text, Time: time.Now()})
	if d.Set(""); d.at > 0 {
		d.Set(d.texts[0])
	}
	d.at = 0
	return text, attached
}

func (p *roomPage) recall(by int) {
	all := slices.Clone(p.prompt.sent)
	for _, chat := range p.chats() {
		all = append(all, p.column(chat.ID).history.Messages...)
		if chat.Live != nil {
			all = append(all, chat.Live.Messages[0])
		}
		for _, queued := range chat.Queued {
			all = append(all, room.Message{Role: room.RoleUser, Content: queued.Content, From: queued.From, Time: queued.Time})
		}
	}
	all = slices.DeleteFunc(all, func(m room.Message) bool { return m.Role != room.RoleUser || m.From != "" || m.Content == "" })
	slices.SortStableFunc(all, func(a, b room.Message) int { return b.Time.Compare(a.Time) })
	texts := make([]string, len(all))
	for i, m := range all {
		texts[i] = m.Content
	}
	const ahead = 3 // so that older ones are there by the time they are wanted
	if p.prompt.recall(by, texts); by > 0 && p.prompt.at+ahead >= len(p.prompt.texts) {
		for _, c := range p.columns {
			c.history.earlier = c.history.from > 0
		}
	}
}
