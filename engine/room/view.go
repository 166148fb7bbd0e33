package room

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"multichat/engine/plain"
)

// Summary is a room in a list.
type Summary struct {
	ID       ID          `json:"id"`
	Name     string      `json:"name"`
	State    State       `json:"state"`
	Chats    int         `json:"chats"`
	Models   []ModelName `json:"models"`
	Archived bool        `json:"archived"`
	Created  time.Time   `json:"created"`
	Deleted  time.Time   `json:"deleted,omitzero"`
	Expires  time.Time   `json:"expires,omitzero"`
	Ask      string      `json:"ask,omitempty"`
	Project  string      `json:"project,omitempty"` // its folder
}

// ModelList is the models on one line.
func (s Summary) ModelList() string {
	names := make([]string, len(s.Models))
	for i, model := range s.Models {
		names[i] = string(model)
	}
	return strings.Join(names, ", ")
}

// View is a room at one moment.
type View struct {
	Settings
	State    State        `json:"state"`
	Chats    []ChatView   `json:"chats"`
	Compile  *Compilation `json:"compile"` // the latest, if any
	Warnings []string     `json:"warnings"`
}

// ChatView is a chat at one moment.
type ChatView struct {
	Chat
	State State `json:"state"`
	Failure
	Partial      string    `json:"partial,omitempty"` // of a blocked chat: the text that had come before the failure
	Queue        int       `json:"queue"`             // without the prompt in flight
	Queued       []Queued  `json:"queued"`
	Live         *Live     `json:"live,omitempty"`
	Approval     *Approval `json:"approval,omitempty"` // answered by keys sent to its session
	MessageCount int       `json:"messageCount"`       // in the whole history
	Usage        Usage     `json:"usage"`
	Updated      time.Time `json:"updated,omitzero"`
	Messages     []Message `json:"messages"`
	// Stopped is set from a stop until the chat's next turn.
	Stopped bool `json:"stopped,omitempty"`
	// Earlier, after a wait, says that Messages answer an earlier prompt than the room's latest.
	Earlier bool `json:"earlier,omitempty"`
	// OldStands, after a wait, says that a regenerate or an edit got no answer, so that the model still sees the old one.
	OldStands bool `json:"oldStands,omitempty"`
}

// AsksForLastCall is whether the command that waits is the only call of the latest live message.
func (c ChatView) AsksForLastCall() bool {
	if c.Approval == nil || c.Live == nil {
		return false
	}
	calls := c.Live.Messages[len(c.Live.Messages)-1].ToolCalls
	return len(calls) == 1 && calls[0].Command() == c.Approval.Command
}

// BrokenTurn is Partial with its prompt, or nil.
func (c ChatView) BrokenTurn() []Message {
	if c.Partial == "" {
		return nil
	}
	p := c.Queued[0]
	return []Message{
		{Role: RoleUser, Content: p.Content, From: p.From, Time: p.Time},
		{Role: RoleAssistant, Model: c.Model, Content: c.Partial, Note: "It broke off here."},
	}
}

// Queued is a prompt that has no answer yet.
type Queued struct {
	Content string    `json:"content"`
	From    string    `json:"from"`
	Time    time.Time `json:"time"`

	Attachments []Attachment `json:"attachments,omitempty"`
}

func queuedOf(prompts []*prompt) []Queued {
	queued := make([]Queued, len(prompts))
	for i, p := range prompts {
		queued[i] = Queued{Content: p.Text, From: p.Sender.Name, Time: p.Time, Attachments: p.Attachments}
	}
	return queued
}

// Shelf is which rooms to list.
type Shelf int

const (
	Current Shelf = iota
	WithArchived
	Archived
	Trashed
	Asks
)

// List gives the rooms on a shelf, newest first.
func (s *Store) List(ctx context.Context, shelf Shelf) ([]Summary, error) {
	if shelf == Trashed {
		return s.trash()
	}
	records, err := s.shelved(shelf)
	if err != nil {
		return nil, fmt.Errorf("listing the rooms: %w", err)
	}
	states := map[ID]State{}
	// A room that cannot be read hides no other, and says why when it is shown.
	_ = s.eachRoom(ctx, s.roomsWithWork(), func(h *held) (err error) {
		if states[h.ID], err = h.state(); err != nil {
			states[h.ID] = Blocked
		}
		return nil
	})
	summaries := []Summary{}
	for _, r := range records {
		if shelf == WithArchived || shelf == Asks || r.Archived == (shelf == Archived) {
			summaries = append(summaries, r.summary(cmp.Or(states[r.ID], Settled)))
		}
	}
	return summaries, ctx.Err()
}

func (r *record) summary(state State) Summary {
	models := []ModelName{}
	for _, chat := range r.Chats {
		if chat.Model != "" && !slices.Contains(models, chat.Model) {
			models = append(models, chat.Model)
		}
	}
	summary := Summary{ID: r.ID, Name: r.Name, State: state, Chats: len(r.Chats), Models: models, Archived: r.Archived, Created: r.Created, Ask: r.Ask}
	if r.Project != nil {
		summary.Project = r.Project.Dir
	}
	return summary
}

// Show gives a room with up to last messages of each chat: 0 for none, or All.
func (s *Store) Show(ctx context.Context, room string, last int) (view View, err error) {
	if err := checkRange("the number of messages", last, 0, All); err != nil {
		return View{}, err
	}
	var ends []int64
	err = s.with(ctx, room, func(h *held) error {
		for _, chat := range h.Chats {
			ends = append(ends, transcriptIn(h.dir, chat.ID).size())
		}
		view, err = h.view()
		return err
	})
	// Long histories are read without the lock, up to where they ended under it.
	for i := 0; err == nil && last > 0 && i < len(view.Chats); i++ {
		chat := &view.Chats[i]
		var page Page
		page, err = transcriptIn(s.dir(view.ID), chat.ID).page(cursor{end: ends[i], left: All}, last)
		if chat.Messages = page.Messages; page.Damaged > 0 {
			view.Warnings = append(view.Warnings, fmt.Sprintf("Left out of the history of %q: %s.", chat.Name, plain.Count(page.Damaged, "damaged record")))
		}
	}
	return view, err
}

func (h *held) view() (View, error) {
	lanes, err := h.lanes()
	if err != nil {
		return View{}, err
	}
	view := View{Settings: h.Settings, State: stateOf(lanes), Chats: []ChatView{}, Warnings: []string{}}
	for i, chat := range h.Chats {
		view.Chats = append(view.Chats, lanes[i].view(chat))
	}
	if h.warning != "" {
		view.Warnings = append(view.Warnings, h.warning)
	}
	for _, path := range h.lost {
		view.Warnings = append(view.Warnings, fmt.Sprintf("The queued prompt %s is damaged and will not run. Stopping the room drops it.", path))
	}
	view.Compile, err = lanes[len(h.Chats)].compilation()
	return view, err
}

func (l *lane) view(chat Chat) ChatView {
	view := ChatView{Chat: chat, State: l.state(), MessageCount: l.Count, Usage: l.Usage, Updated: l.Time, Messages: []Message{}}
	view.Approval = l.waiting()
	waiting := l.queue
	switch view.State {
	case Running:
		view.Live, waiting = l.live(), waiting[1:]
		entry{Messages: view.Live.Messages}.shown(false)
	case Settled:
		view.Stopped = l.Stopped
	case Blocked:
		_, partial := l.live().parted()
		view.Failure, view.Partial = l.Front.Failure, partial.Content
	}
	view.Queue, view.Queued = len(waiting), queuedOf(waiting)
	return view
}
