package room

import (
	"cmp"
	"slices"
)

// An Exchange is a prompt, with what each chat made of it.
type Exchange struct {
	Prompt  Message  `json:"prompt"`
	Answers []Answer `json:"answers"`
}

// An Answer is one chat's turn, without its prompt. A chat that was regenerated has several, oldest first.
type Answer struct {
	Chat     ChatID    `json:"chat"`
	Name     string    `json:"name"`
	Messages []Message `json:"messages"`
}

// text is empty unless the turn ran to its end, and answered.
func (a Answer) text() string {
	if !answered(a.Messages) {
		return ""
	}
	return a.Messages[len(a.Messages)-1].Content
}

// exchangesOf groups the chats' messages by prompt, oldest first.
func exchangesOf(chats []ChatView) []Exchange {
	var all []Exchange
	at, place := map[PromptID]int{}, map[ChatID]int{}
	for n, chat := range chats {
		place[chat.ID] = n
		for _, turn := range turnsOf(chat.Messages) {
			i, known := at[turn[0].PromptID]
			if !known {
				i, at[turn[0].PromptID] = len(all), len(all)
				all = append(all, Exchange{Prompt: turn[0]})
			}
			all[i].Answers = append(all[i].Answers, Answer{chat.ID, chat.Name, turn[1:]})
			all[i].Prompt.Replaced = all[i].Prompt.Replaced && turn[0].Replaced
		}
	}
	slices.SortFunc(all, func(a, b Exchange) int { return cmp.Compare(a.Prompt.PromptID, b.Prompt.PromptID) })
	joined := []Exchange{}
	for _, e := range all {
		if n := len(joined) - 1; n >= 0 && e.extends(joined[n]) {
			joined[n].Answers = append(joined[n].Answers, e.Answers...)
			slices.SortStableFunc(joined[n].Answers, func(a, b Answer) int { return place[a.Chat] - place[b.Chat] })
		} else {
			joined = append(joined, e)
		}
	}
	return joined
}

// extends is whether the prompt before it was put again, word for word, to chats that had not had it.
func (e Exchange) extends(before Exchange) bool {
	p, q := e.Prompt, before.Prompt
	return p.Content == q.Content && p.From == q.From && p.Replaced == q.Replaced && slices.Equal(p.Attachments, q.Attachments) &&
		!slices.ContainsFunc(e.Answers, func(a Answer) bool { return before.of(a.Chat) != nil })
}

// of is a chat's turn that has an answer, or else its latest, or nil.
func (e Exchange) of(chat ChatID) (found *Answer) {
	for i, a := range e.Answers {
		if a.Chat == chat && (found == nil || found.text() == "" || a.text() != "") {
			found = &e.Answers[i]
		}
	}
	return found
}

// turnsOf cuts messages before each prompt.
func turnsOf(messages []Message) (turns [][]Message) {
	start := 0
	for i := 1; i <= len(messages); i++ {
		if i == len(messages) || messages[i].Role == RoleUser {
			turns, start = append(turns, messages[start:i]), i
		}
	}
	return turns
}

// answered is whether a turn ran to its end, and has text there.
func answered(turn []Message) bool {
	if len(turn) == 0 {
		return false
	}
	end := turn[len(turn)-1]
	return end.Role == RoleAssistant && end.Finish != FinishStopped && !end.blank()
}
