package room

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// Caller is a chat that uses the cross-chat tools.
type Caller struct {
	store *Store
	room  ID
	chat  ChatID
	turn  *turn // nil when the model's host calls, from outside the runner
}

// Credential lets a model's host call the tools as one chat, and do nothing else.
type Credential struct {
	Room   ID     `json:"room"`
	Chat   ChatID `json:"chat"`
	Secret string `json:"secret"`
}

// Credential gives a chat's credential, after replacing its secret if renew is set.
func (s *Store) Credential(ctx context.Context, room, chat string, renew bool) (credential Credential, err error) {
	err = s.withChat(ctx, room, chat, func(h *held, c *Chat) error {
		var err error
		if renew || h.Secrets[c.ID] == "" {
			h.Secrets[c.ID] = rand.Text()
			err = h.save()
		}
		credential = Credential{h.ID, c.ID, h.Secrets[c.ID]}
		return err
	})
	return credential, err
}

// Authorize checks a credential. Whatever is wrong with it gives UNAUTHORIZED.
func (s *Store) Authorize(credential Credential) (Caller, error) {
	if state.IsID(string(credential.Room), roomPrefix) && credential.Secret != "" {
		r, err := readRecord(s.dir(credential.Room))
		if err == nil && subtle.ConstantTimeCompare([]byte(r.Secrets[credential.Chat]), []byte(credential.Secret)) == 1 {
			return Caller{store: s, room: credential.Room, chat: credential.Chat}, nil
		}
	}
	return Caller{}, fault.Invalid("UNAUTHORIZED", "the secret is not that of this chat").Next("Set the Action up again with the chat's current address.")
}

func (c Caller) allowed(h *held) error {
	if chat := h.chat(c.chat); chat == nil || !chat.Tools {
		return fault.Invalid("TOOLS_OFF", "cross-chat tools are switched off for this chat").Next("The user can switch them on.")
	}
	return h.unarchived()
}

func (c Caller) with(ctx context.Context, use func(*held) error) error {
	return c.store.with(ctx, string(c.room), func(h *held) error {
		if err := c.allowed(h); err != nil {
			return err
		}
		return use(h)
	})
}

// target is stricter than findChat: a model gives an ID or the exact name.
func (h *held) target(name string) (*Chat, error) {
	for _, chat := range h.activeChats() {
		if string(chat.ID) == name || chat.Name == name {
			return chat, nil
		}
	}
	return nil, fault.Invalid("CHAT_NOT_FOUND", "no active chat has the ID or exact name %q", clip(name, MaxName)).Next("Call %s for the names.", ToolList)
}

// Roster is the result of list_chats.
type Roster struct {
	Chats []Peer `json:"chats"`
}

// Peer is what one chat may know of another without reading it.
type Peer struct {
	ID    ChatID    `json:"id"`
	Name  string    `json:"name"`
	Model ModelName `json:"model"`
	State State     `json:"state"`
	Self  bool      `json:"self"`
}

// ListChats lists the active chats.
func (c Caller) ListChats(ctx context.Context) (Roster, error) {
	roster := Roster{Chats: []Peer{}}
	err := c.with(ctx, func(h *held) error {
		for _, chat := range h.activeChats() {
			l, err := h.lane(chat.ID)
			if err != nil {
				return err
			}
			roster.Chats = append(roster.Chats, Peer{chat.ID, chat.Name, chat.Model, l.state(), chat.ID == c.chat})
		}
		return nil
	})
	return roster, err
}

// Inspection is the result of inspect_chat.
type Inspection struct {
	ID       ChatID    `json:"id"`
	Name     string    `json:"name"`
	Messages []Excerpt `json:"messages"`
}

// Excerpt is a prompt or an answer, cut to a length.
type Excerpt struct {
	Role    Role   `json:"role"`
	From    string `json:"from,omitempty"`
	Content string `json:"content"`
}

const (
	defaultInspected = 8
	maxInspected     = 20
	excerptLength    = 4000
)

// InspectChat reads a chat's latest prompts and answers that contain query, in any letter case.
func (c Caller) InspectChat(ctx context.Context, target, query string, limit int) (Inspection, error) {
	if err := checkRange("the limit", limit, 1, maxInspected); err != nil {
		return Inspection{}, err
	}
	found := Inspection{Messages: []Excerpt{}}
	err := c.with(ctx, func(h *held) error {
		chat, err := h.target(target)
		if err == nil {
			found.ID, found.Name = chat.ID, chat.Name
		}
		return err
	})
	if err != nil {
		return Inspection{}, err
	}
	query = strings.ToLower(query)
	var gone replacement
	_, err = transcriptIn(c.store.dir(c.room), found.ID).backwards(tail, func(e entry, _ int64) bool {
		if gone.covers(e) || len(e.Messages) > 0 && e.Messages[len(e.Messages)-1].Finish == FinishStopped {
			return true
		}
		for _, m := range slices.Backward(e.Messages) {
			if len(found.Messages) < limit && m.Role != RoleTool && m.Content != "" && strings.Contains(strings.ToLower(m.Content), query) {
				found.Messages = append(found.Messages, Excerpt{m.Role, m.From, clip(m.Content, excerptLength)})
			}
		}
		return len(found.Messages) < limit
	})
	slices.Reverse(found.Messages)
	return found, err
}
