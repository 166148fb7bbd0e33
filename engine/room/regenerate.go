package room

import (
	"cmp"
	"context"
	"slices"

	"multichat/engine/fault"
)

// A PromptID is the same for a prompt in every chat that got it, and when it is
// regenerated. A later prompt has a higher one.
type PromptID int64

// A prompt is taken back by queuing another that Replaces it, which is one write. Nothing
// recorded changes: whoever reads a transcript backwards meets the new turn first, and so
// knows the old one for what it is. Until the new turn has an answer, the old one stands.

// original names the first version of a prompt, which all later ones replace.
func (m Message) original() PromptID { return cmp.Or(m.Replaces, m.PromptID) }

// withoutReplaced takes out of a queue the prompts that a later one replaces.
func withoutReplaced(queue []*prompt) []*prompt {
	for i := len(queue) - 1; i > 0; i-- {
		if gone := queue[i].Replaces; gone != 0 && queue[i-1].message().original() == gone {
			queue = slices.Delete(queue, i-1, i)
		}
	}
	return queue
}

// Regenerate asks the last prompt again: one chat's, or the room's if chat is empty.
func (s *Store) Regenerate(ctx context.Context, room, chat string) (Receipt, error) {
	return s.replace(ctx, room, chat, nil, func(last Message, p *prompt) error {
		p.Text, p.ID = last.Content, last.PromptID
		return nil
	})
}

// EditPrompt is Regenerate with another text. Unless seen is 0, that must still be the last prompt. Any files take the place of its attachments.
func (s *Store) EditPrompt(ctx context.Context, room, chat, text string, seen PromptID, files ...File) (Receipt, error) {
	return s.replace(ctx, room, chat, files, func(last Message, p *prompt) error {
		if p.Text = text; seen != 0 && seen != last.PromptID {
			return fault.Busy("PROMPT_CHANGED", "that is no longer the last prompt, so nothing was replaced").Next("Send your text as a new prompt, or edit the one that is last now.")
		}
		if len(last.Attachments) > 0 && len(files) == 0 {
			return checkSize("prompt", text)
		}
		return checkPrompt(text, files...)
	})
}

func (s *Store) replace(ctx context.Context, room, chat string, files []File, word func(last Message, p *prompt) error) (receipt Receipt, err error) {
	err = s.selecting(ctx, room, func(h *held, fallback ModelName) error {
		latest, lanes, err := h.replaceable(chat)
		if err != nil {
			return err
		}
		last := latest.Prompt
		p := &prompt{Replaces: last.original(), Sender: sender{Name: last.From}, Attachments: last.Attachments}
		if err := word(last, p); err != nil {
			return err
		}
		var chats []*Chat
		for _, l := range lanes {
			chats = append(chats, h.chat(l.id))
		}
		if receipt, err = h.deliverWith(files, p, chats, fallback); err != nil {
			return err
		}
		for i, l := range lanes {
			receipt.Chats[i].Blocked = len(l.queue) > 1
			if len(l.queue) > 0 && (p.Text != last.Content || len(files) > 0) {
				_ = l.keepUnanswered(chats[i].Model) // the new prompt is queued, so an error would have it sent twice
			}
		}
		return nil
	})
	if err != nil {
		return Receipt{}, err
	}
	return receipt, s.wake(ctx, receipt.Room)
}

// keepUnanswered records the last prompt of a blocked queue as a stopped turn, so that an edit loses no text.
func (l *lane) keepUnanswered(model ModelName) error {
	p := l.queue[len(l.queue)-1]
	end := Message{Role: RoleAssistant, Model: model, Finish: FinishStopped, Time: now(), Note: "The chat was blocked: " + l.Front.Error}
	if _, partial := l.live().parted(); len(l.queue) == 1 {
		end.Content, end.Thinking = partial.Content, partial.Thinking
	}
	l.Count += 2
	return l.transcript.add(entry{mark: l.mark, Origin: p.Origin, Messages: []Message{p.message(), end}})
}
