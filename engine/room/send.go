package room

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
)

// Receipt says where a prompt was queued. Answers waits for what comes of it.
type Receipt struct {
	Room  ID          `json:"room"`
	Chats []Recipient `json:"chats"`

	Attachments []Attachment `json:"attachments,omitempty"`

	serial   serial
	replaces PromptID
	notes    []string
}

// Recipient is a chat that got a prompt. If it is blocked, the prompt waits for a retry.
type Recipient struct {
	ID      ChatID `json:"id"`
	Name    string `json:"name"`
	Blocked bool   `json:"blocked"`
}

// Broadcast queues a prompt for every active chat, or for none.
func (s *Store) Broadcast(ctx context.Context, room, text string, files ...File) (Receipt, error) {
	return s.post(ctx, room, text, files, (*held).audience)
}

// Send queues a prompt for one chat.
func (s *Store) Send(ctx context.Context, room, chat, text string, files ...File) (Receipt, error) {
	return s.post(ctx, room, text, files, func(h *held) ([]*Chat, error) { return h.addressee(chat) })
}

func (h *held) addressee(chat string) ([]*Chat, error) {
	c, err := h.findChat(chat)
	if err == nil && !c.Active {
		err = fault.Invalid("CHAT_INACTIVE", "%q is inactive", c.Name).Next("Run: multichat room chat edit %s %s --active", h.ID, c.ID)
	}
	return []*Chat{c}, err
}

func (h *held) audience() ([]*Chat, error) {
	active := h.activeChats()
	if len(active) == 0 {
		return nil, fault.Invalid("NO_ACTIVE_CHAT", "the room %q has no active chat", h.Name).Next("Run: multichat room chat edit %s CHAT --active", h.ID)
	}
	return active, nil
}

func (s *Store) post(ctx context.Context, room, text string, files []File, choose func(*held) ([]*Chat, error)) (receipt Receipt, err error) {
	if err := checkPrompt(text, files...); err != nil {
		return Receipt{}, err
	}
	err = s.selecting(ctx, room, func(h *held, fallback ModelName) error {
		chats, err := choose(h)
		if err := cmp.Or(h.writable(), err); err != nil {
			return err
		}
		receipt, err = h.deliverWith(files, &prompt{Text: text}, chats, fallback)
		return err
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipt, s.wake(ctx, receipt.Room)
}

// selecting is with, for a change that needs models. If one is missing and the
// settings allow it, the change is tried again with the first model there is,
// which is looked up outside the lock.
func (s *Store) selecting(ctx context.Context, room string, change func(h *held, fallback ModelName) error) error {
	err := s.with(ctx, room, func(h *held) error { return change(h, "") })
	if !fault.Is(err, CodeNoModel) || s.settings.Current().ModelSelection != config.SelectFirst {
		return err
	}
	models, err := s.Backends.Models(ctx)
	if len(models) == 0 {
		return fault.Invalid(CodeNoModel, "%w", errors.Join(errors.New("no model is chosen, and no backend offers one"), err)).
			Next("Add a backend with: multichat backend add")
	}
	return s.with(ctx, room, func(h *held) error { return change(h, models[0]) })
}

func (h *held) noModel(chat *Chat) error {
	return fault.Invalid(CodeNoModel, "%q has no model", chat.Name).
		Next("Choose one with: multichat room chat edit %s %s --model BACKEND/MODEL\nOr always take the first: multichat config set modelSelection first", h.ID, chat.ID)
}

// deliverWith makes any files the prompt's attachments, and leaves no copy of them if it is not queued.
func (h *held) deliverWith(files []File, p *prompt, chats []*Chat, fallback ModelName) (receipt Receipt, err error) {
	if len(files) == 0 {
		return h.deliver(p, chats, fallback)
	}
	if p.Attachments, err = h.keep(files); err == nil {
		receipt, err = h.deliver(p, chats, fallback)
	}
	if err != nil {
		h.dropUnusedAttachments()
	}
	return receipt, err
}

func (h *held) deliver(p *prompt, chats []*Chat, fallback ModelName) (Receipt, error) {
	receipt, chosen := Receipt{Room: h.ID, Attachments: p.Attachments}, false
	for _, chat := range chats {
		if chat.Model == "" {
			if chat.Model, chosen = fallback, true; fallback == "" {
				return Receipt{}, h.noModel(chat)
			}
		}
		l, err := h.lane(chat.ID)
		if err != nil {
			return Receipt{}, err
		}
		p.Targets = append(p.Targets, chat.ID)
		receipt.Chats = append(receipt.Chats, Recipient{chat.ID, chat.Name, l.state() == Blocked})
	}
	if chosen {
		if err := h.save(); err != nil {
			return Receipt{}, err
		}
	}
	err := h.enqueue(p)
	receipt.serial, receipt.replaces = p.Serial, p.Replaces
	return receipt, err
}

func (r Receipt) reached(chat ChatID) bool {
	return slices.ContainsFunc(r.Chats, func(c Recipient) bool { return c.ID == chat })
}
