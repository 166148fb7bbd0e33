package room

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"multichat/engine/fault"
)

// Delivery is the result of send_to_chat.
type Delivery struct {
	Delivered []string `json:"delivered"`
	// Earlier names the chats that a failed try of this same turn had sent to.
	// They are not sent to again, however the model words it this time.
	Earlier []string `json:"deliveredEarlier,omitempty"`
}

// SendToChat queues a prompt for one or two other chats: for all, or for none.
func (c Caller) SendToChat(ctx context.Context, targets []string, text string) (delivery Delivery, err error) {
	if err := cmp.Or(checkRange("the number of targets", len(targets), 1, 2), checkPrompt(text)); err != nil {
		return Delivery{}, err
	}
	err = c.store.selecting(ctx, string(c.room), func(h *held, fallback ModelName) error {
		if err := c.allowed(h); err != nil {
			return err
		}
		l, err := h.lane(c.chat)
		if err != nil {
			return err
		}
		p, err := c.draft(h, l, text)
		if err != nil {
			return err
		}
		var chats []*Chat
		if chats, delivery, err = h.addressees(p.Sender, targets); err != nil || len(chats) == 0 {
			return err
		}
		if err := h.spendHop(l, p); err != nil {
			return err
		}
		_, err = h.deliver(p, chats, fallback)
		return err
	})
	if err != nil {
		return Delivery{}, err
	}
	if c.turn == nil {
		return delivery, c.store.wake(ctx, c.room)
	}
	select {
	case c.turn.sent <- struct{}{}:
	default:
	}
	return delivery, nil
}

// draft ties a prompt to the turn that sends it. A host may also call between
// turns, when a person talks to the model there, and that starts an exchange.
func (c Caller) draft(h *held, l *lane, text string) (*prompt, error) {
	p := &prompt{Text: text, Sender: sender{Chat: c.chat, Name: h.chat(c.chat).Name, Root: c.chat}}
	overtaken := c.turn != nil && (len(l.queue) == 0 || l.queue[0].Serial != c.turn.prompt.Serial)
	if l.Stopped || overtaken {
		return nil, fault.Failed("STOPPED", "the user has stopped this chat's turn").Next("Nothing was sent.")
	}
	if len(l.queue) > 0 {
		cause := l.queue[0]
		p.Origin, p.Sender.Prompt, p.Sender.Try, p.Sender.Root = cause.Origin, cause.Serial, l.Front.Try, cmp.Or(cause.Sender.Root, c.chat)
	}
	return p, nil
}

func (h *held) addressees(from sender, targets []string) (chats []*Chat, delivery Delivery, err error) {
	delivery.Delivered = []string{}
	for _, target := range targets {
		chat, err := h.target(target)
		if err != nil {
			return nil, Delivery{}, err
		}
		sentEarlier := slices.ContainsFunc(h.prompts, func(p *prompt) bool {
			return p.Sender.Chat == from.Chat && p.Sender.Prompt == from.Prompt && p.Sender.Try < from.Try && slices.Contains(p.Targets, chat.ID)
		})
		switch {
		case chat.ID == from.Chat:
			return nil, Delivery{}, fault.Invalid(codeToolArguments, "a chat cannot send to itself").Next("Name other chats. Nothing was sent.")
		case h.barred != nil:
			return nil, Delivery{}, h.barred
		case h.Project != nil && (!h.Project.AllowCommands || !chat.Tools):
			return nil, Delivery{}, fault.Invalid("CHAT_HAS_WORKSPACE", "%q has a workspace, and takes prompts from the user alone", chat.Name).
				Next("Nothing was sent. The user can allow it, with both --allow-commands for the room and --tools for that chat.")
		case sentEarlier:
			delivery.Earlier = append(delivery.Earlier, chat.Name)
		case !slices.Contains(chats, chat):
			chats, delivery.Delivered = append(chats, chat), append(delivery.Delivered, chat.Name)
		}
	}
	return chats, delivery, nil
}

// spendHop counts every send of an exchange, and not its depth, since chats that
// each send to two would otherwise multiply. A refusal is noted for the user.
func (h *held) spendHop(l *lane, p *prompt) error {
	hops := 0
	for _, other := range h.prompts {
		if other.Origin == p.Origin && other.Sender.Root == p.Sender.Root {
			hops++
		}
	}
	if hops < MaxHops {
		return nil
	}
	l.Front.Note = fmt.Sprintf("A prompt for another chat was not sent: the limit of %d hops was reached.", MaxHops)
	return cmp.Or[error](l.save(), fault.Invalid("HOP_LIMIT", "the limit of %d hops between chats for one prompt of the user's is reached", MaxHops).Next("Nothing was sent."))
}
