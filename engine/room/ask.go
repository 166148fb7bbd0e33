package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

// A Question is a prompt that makes its own room, or goes on in that of an earlier one.
type Question struct {
	Text   string
	Files  []File
	Models []ModelName // as they were typed
	System *string
	Params config.Params
	// Continue goes on with the latest ask, and Room with any room.
	Continue bool
	Room     string
}

// latestAsk is what a question need not say again.
type latestAsk struct {
	Room   ID          `json:"room"`
	Models []ModelName `json:"models"`
}

func (s *Store) latestAskPath() string { return filepath.Join(s.asksDir(), "latest.json") }

// Ask queues a question.
func (s *Store) Ask(ctx context.Context, q Question) (receipt Receipt, err error) {
	if err := checkPrompt(q.Text, q.Files...); err != nil {
		return Receipt{}, err
	}
	if slices.Contains(q.Models, "") {
		return Receipt{}, fault.Invalid("MODEL_INVALID", "a model's name is empty").Next("Write it as BACKEND/MODEL. See the models with: multichat backend models")
	}
	var latest latestAsk
	_ = state.Read(s.latestAskPath(), &latest) // without it, the user is asked
	if q.Models, err = s.TypedModels(ctx, q.Models, latest.Models...); err != nil {
		return Receipt{}, err
	}
	choose := q.steer
	switch {
	case q.Room != "":
	case q.Continue && (latest.Room == "" || !state.Exists(s.dir(latest.Room))):
		return Receipt{}, fault.Invalid("NOTHING_TO_CONTINUE", "there is no earlier ask, or it has been deleted").
			Next("Ask without --continue, or name a room with --room. See them with: multichat room list --asks")
	case q.Continue:
		q.Room = string(latest.Room)
	default:
		if q.Room, err = s.roomFor(ctx, q, latest); err != nil {
			return Receipt{}, err
		}
		choose = (*held).audience
	}
	var chats []*Chat
	var notes []string
	receipt, err = s.post(ctx, q.Room, q.Text, q.Files, func(h *held) (_ []*Chat, err error) {
		if chats, err = choose(h); err == nil {
			notes, err = h.unanswered(chats)
		}
		return chats, err
	})
	receipt.notes = notes
	if receipt.serial != 0 {
		latest = latestAsk{Room: receipt.Room}
		for _, chat := range chats {
			latest.Models = append(latest.Models, chat.Model)
		}
		// The question is on its way, and must not be reported as refused.
		_ = errors.Join(os.MkdirAll(s.asksDir(), 0o700), state.Publish(s.latestAskPath(), latest), s.retireAsk(ctx))
	}
	return receipt, err
}

func (s *Store) roomFor(ctx context.Context, q Question, latest latestAsk) (string, error) {
	plan := Plan{Models: q.Models, Params: q.Params}
	assign(&plan.System, q.System)
	if len(plan.Models) == 0 {
		plan.Models = latest.Models
	}
	if len(plan.Models) == 0 && s.settings.Current().ModelSelection == config.SelectFirst {
		listed, _ := s.Backends.Models(ctx)
		plan.Models = listed[:min(len(listed), 1)]
	}
	if len(plan.Models) == 0 {
		return "", fault.Invalid(CodeNoModel, "no model is named, and none has been asked before").
			Next("Name one with --model BACKEND/MODEL, which is remembered. See the models with: multichat backend models")
	}
	if plan.Ask = plain.Line(strings.Join(strings.Fields(clip(strings.TrimSpace(q.Text), MaxName)), " ")); plan.Ask == "" {
		plan.Ask = q.Files[0].Name
	}
	view, err := s.Create(ctx, plan)
	return string(view.ID), err
}

// nameAfterModel names a chat of an ask, unless another has that model too.
func (r *record) nameAfterModel(chat *Chat) {
	if name := clip(string(chat.Model), MaxName); !r.nameTaken(Chat{ID: chat.ID, Name: name}) {
		chat.Name = name
	}
}

// steer chooses the chats that a further question goes to, and gives them its settings.
func (q Question) steer(h *held) ([]*Chat, error) {
	active, err := h.audience()
	if err := cmp.Or(h.writable(), err); err != nil {
		return nil, err
	}
	if h.Ask == "" && (q.System != nil || len(q.Params) > 0) {
		return nil, fault.Invalid("USAGE", "%q is a room of its own, whose system prompt and parameters a question does not change", h.Name).
			Next("Change them with multichat room edit and room chat edit, and ask without --system and --param.")
	}
	chats, change := active, ChatChange{Params: q.Params}
	if h.Ask != "" && len(active) == 1 && len(q.Models) == 1 {
		change.Model = &q.Models[0]
	} else if len(q.Models) > 0 {
		chats = slices.DeleteFunc(slices.Clone(active), func(c *Chat) bool { return !slices.Contains(q.Models, c.Model) })
		for _, model := range q.Models {
			if !slices.ContainsFunc(chats, func(c *Chat) bool { return c.Model == model }) {
				return nil, fault.Invalid("CHAT_NOT_FOUND", "%q has no active chat with the model %s", h.Name, model).
					Next("It has %s. To add one: multichat room chat add %s --model %s", h.summary(Settled).ModelList(), h.ID, model)
			}
		}
	}
	assign(&h.System, q.System)
	if err := checkSize("system prompt", h.System); err != nil {
		return nil, err
	}
	for _, chat := range chats {
		before := chat.Model
		if err := h.store.changeChat(h.record, chat, change); err != nil {
			return nil, err
		}
		if chat.Model != before {
			if chat.Name == string(before) {
				h.nameAfterModel(chat)
			}
			if err := h.dropContinuation(chat.ID); err != nil {
				return nil, err
			}
		}
		if err := h.giveUp(chat); err != nil {
			return nil, err
		}
	}
	if q.System == nil && len(q.Params) == 0 && change.Model == nil {
		return chats, nil
	}
	return chats, h.save()
}

// unanswered names each last prompt that a further question may take for known, and that its model will not see.
func (h *held) unanswered(chats []*Chat) (notes []string, err error) {
	for _, chat := range chats {
		l, err := h.lane(chat.ID)
		if err != nil {
			return nil, err
		}
		last, turn, err := l.lastPrompt()
		if err != nil {
			return nil, err
		}
		if len(l.queue) == 0 && last.PromptID != 0 && !answered(turn) && len(turn) <= 2 && l.standingTurn(last.Replaces) == nil {
			notes = append(notes, fmt.Sprintf("%s does not see %s or what was attached to it, since that got no whole answer.", chat.Model, last.gist()))
		}
	}
	return notes, nil
}

func (h *held) dropContinuation(chat ChatID) error {
	l, err := h.lane(chat)
	if err != nil || l.Continuation == "" {
		return err
	}
	l.Continuation = ""
	return l.save()
}

// giveUp unblocks a chat of an ask. The question that failed stays to be read, as a stopped turn does.
func (h *held) giveUp(chat *Chat) error {
	l, err := h.lane(chat.ID)
	if err != nil || h.Ask == "" || l.state() != Blocked {
		return err
	}
	_, partial := l.live().parted()
	return l.finish(l.queue[0].Serial, []Message{l.queue[0].message(), l.stoppedAt(partial, chat.Model)})
}

// retireAsk unblocks the asks that are no longer listed, since each prompt in the queue costs every command a little.
func (s *Store) retireAsk(ctx context.Context) (err error) {
	asks := s.asks()
	asks = asks[min(len(asks), RecentAsks):]
	for _, id := range s.roomsWithWork() {
		if slices.ContainsFunc(asks, func(e askEntry) bool { return e.room == id }) {
			err = errors.Join(err, s.eachRoom(ctx, []ID{id}, func(h *held) (err error) {
				for _, chat := range h.activeChats() {
					err = errors.Join(err, h.giveUp(chat))
				}
				return err
			}), s.wake(ctx, id))
		}
	}
	return err
}
