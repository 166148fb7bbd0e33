package room

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

// Plan describes a new room.
type Plan struct {
	Name   string
	System string
	// Chats is how many to start with: by default one for each model, or two.
	// With more chats than models, the models repeat.
	Chats  *int
	Models []ModelName
	Tools  bool
	Params config.Params // for each chat
	// Base, if it has a Project, gives each chat a session.
	Base
	Work ProjectChange
	// ID is for a caller that must have the room on record before it is made. NewID gives one.
	ID ID
	// ChatNames, if set, has one for each chat.
	ChatNames []string
	// Task, if set, is that of the chats' sessions, which the caller then starts.
	Task string
	// Ask, if set, is the start of the question that the room is made for. The room and its chats then name themselves.
	Ask string
}

// Change is an edit of a room. A nil field stays as it is.
type Change struct {
	Name          *string
	System        *string
	CompilePrompt *string // empty is the default
	CompileBudget *int
	Work          ProjectChange
}

// ChatChange is an edit of a chat. A nil field stays as it is, or takes its
// default in a new chat.
type ChatChange struct {
	Name         *string
	Model        *ModelName
	Developer    *string
	Tools        *bool
	Active       *bool
	HistoryLimit *int
	Params       config.Params // added to those that it has
	UnsetParams  []string
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// NewID is one that no room has had.
func NewID() ID { return ID(state.NewID(roomPrefix)) }

// Create makes a room.
func (s *Store) Create(ctx context.Context, plan Plan) (View, error) {
	count := cmp.Or(len(plan.Models), DefaultChats)
	assign(&count, plan.Chats)
	if err := checkRange("the number of chats", count, 1, MaxChats); err != nil {
		return View{}, err
	}
	if count < len(plan.Models) {
		return View{}, fault.Invalid(codeRange, "%d models are named for %s", len(plan.Models), plain.Count(count, "chat")).
			Next("Leave the number of chats out, to get one for each model.")
	}
	r := newRecord(s.dir(cmp.Or(plan.ID, NewID())), "")
	if err := s.planProject(ctx, r, plan, count); err != nil {
		return View{}, err
	}
	for i := range count {
		change := ChatChange{Tools: &plan.Tools, Params: plan.Params}
		if len(plan.Models) > 0 {
			change.Model = &plan.Models[i%len(plan.Models)]
		}
		if plan.ChatNames != nil {
			change.Name = &plan.ChatNames[i]
		}
		if err := s.changeChat(r, r.addChat(ChatID(state.NewID(chatPrefix))), change); err != nil {
			return View{}, err
		}
	}
	r.Name, r.Ask = plan.Name, plan.Ask
	err := s.naming(ctx, func() error {
		if r.Ask != "" {
			if err := s.enterAsk(r); err != nil {
				return err
			}
		}
		if err := s.change(r, Change{System: &plan.System}); err != nil {
			return err
		}
		if err := os.MkdirAll(s.queueDir(), 0o700); err != nil {
			return err
		}
		return r.create()
	})
	var notes []string
	if err == nil && plan.Task == "" {
		notes, err = s.startSessions(ctx, r)
	}
	if err != nil {
		return View{}, err
	}
	view, err := s.Show(ctx, string(r.ID), 0)
	view.Warnings = append(view.Warnings, notes...)
	return view, err
}

func (r *record) create() error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	if err := r.save(); err != nil {
		return err
	}
	return state.SyncDir(filepath.Dir(r.dir))
}

// naming runs what gives a room its name.
func (s *Store) naming(ctx context.Context, name func() error) error {
	release, err := s.home.Lock(ctx, namesLock)
	if err != nil {
		return err
	}
	defer release()
	return name()
}

// Edit changes a room's settings, from each chat's next turn on.
func (s *Store) Edit(ctx context.Context, room string, change Change) (view View, err error) {
	err = s.naming(ctx, func() error {
		view, err = s.edit(ctx, room, func(h *held) error { return s.change(h.record, change) })
		return err
	})
	return view, err
}

// edit saves what change does to the settings.
func (s *Store) edit(ctx context.Context, room string, change func(*held) error) (view View, err error) {
	err = s.with(ctx, room, func(h *held) error {
		if h.barred != nil {
			return h.barred
		}
		if err := change(h); err != nil {
			return err
		}
		if err := h.save(); err != nil {
			return err
		}
		view, err = h.view()
		return err
	})
	return view, err
}

func (s *Store) change(r *record, change Change) error {
	assign(&r.Name, change.Name)
	assign(&r.System, change.System)
	assign(&r.CompilePrompt, change.CompilePrompt)
	assign(&r.CompileBudget, change.CompileBudget)
	r.Name = strings.TrimSpace(r.Name)
	if strings.TrimSpace(r.CompilePrompt) == "" {
		r.CompilePrompt = DefaultCompilePrompt
	}
	if err := cmp.Or(r.changeProject(change.Work), checkName("room", r.Name), checkSize("system prompt", r.System), checkSize("compile prompt", r.CompilePrompt),
		checkRange("the compile budget", r.CompileBudget, minCompileBudget, maxCompileBudget)); err != nil {
		return err
	}
	if other, err := s.find(r.Name); err == nil && other != r.ID {
		return fault.Invalid("NAME_TAKEN", "there is a room %q already", r.Name).Next("Choose another name. Archived rooms count too: multichat room list --all")
	}
	if r.Ask != "" {
		return s.promote(r)
	}
	return nil
}

func (s *Store) changeChat(r *record, chat *Chat, change ChatChange) error {
	if change.Model != nil && *change.Model != chat.Model {
		if err := s.checkModel(*change.Model); err != nil {
			return err
		}
	}
	if err := chat.changeParams(change); err != nil {
		return err
	}
	assign(&chat.Name, change.Name)
	assign(&chat.Model, change.Model)
	assign(&chat.Developer, change.Developer)
	assign(&chat.Tools, change.Tools)
	assign(&chat.Active, change.Active)
	assign(&chat.HistoryLimit, change.HistoryLimit)
	chat.Name = strings.TrimSpace(chat.Name)
	if r.nameTaken(*chat) {
		return fault.Invalid("NAME_TAKEN", "the room has a chat %q already", chat.Name).Next("Choose another name.")
	}
	return cmp.Or(checkName("chat", chat.Name), checkSize("developer prompt", chat.Developer),
		checkRange("the history limit", chat.HistoryLimit, 1, maxHistoryLimit))
}
