package room

import (
	"fmt"
	"slices"
	"strings"

	"multichat/engine/fault"
)

// MaxCompiled is how many of the user's prompts one compile can take in.
const MaxCompiled = 20

// compileInput is the message for the model, and what the user must know of it.
func (h *held) compileInput(chats []*Chat, prompts int) (input string, notes []string, err error) {
	recent := make([]ChatView, len(chats))
	for i, chat := range chats {
		recent[i].Chat = *chat
		// One more shows whether the same words before it were another prompt.
		if recent[i].Messages, err = transcriptIn(h.dir, chat.ID).recent(prompts + 1); err != nil {
			return "", nil, err
		}
	}
	taken, notes := latestAnswered(exchangesOf(recent), prompts)
	if len(taken) == 0 {
		return "", nil, fault.Invalid("NOTHING_TO_COMPILE", "no active chat of the room %q has answered yet", h.Name).Next("Broadcast a prompt first.")
	}
	for _, e := range taken {
		for i := range e.Prompt.Attachments {
			a := &e.Prompt.Attachments[i]
			if a.Kind != KindText {
				notes = append(notes, fmt.Sprintf("The image %s was left out.", a.Name))
			} else if data, err := a.read(h.dir); err != nil {
				notes = append(notes, fmt.Sprintf("The attachment %s is lost.", a.Name))
			} else {
				a.Text = string(data)
			}
		}
	}
	input, more := compose(taken, h.Chats, h.CompileBudget)
	return h.CompilePrompt + input, append(notes, more...), nil
}

// recent reads the turns that stand, back to so many answered prompts of the user's. A prompt that a stop dropped has a turn of its own.
func (t transcript) recent(prompts int) ([]Message, error) {
	var turns [][]Message
	var gone replacement
	relayed := prompts * MaxHops
	_, err := t.backwards(tail, func(e entry, _ int64) bool {
		if e.Dropped != nil && e.Dropped.original() != PromptID(gone) {
			turns = append(turns, []Message{*e.Dropped})
		}
		if len(e.Messages) > 0 && !gone.covers(e) {
			if turns = append(turns, e.shown(false)); e.Messages[0].From != "" {
				relayed--
			} else if answered(e.Messages) {
				prompts--
			}
		}
		return prompts > 0 && relayed > 0
	})
	slices.Reverse(turns)
	return slices.Concat(turns...), err
}

// latestAnswered takes the user's latest prompts that have an answer, and what chats have asked each other since the first of them.
func latestAnswered(all []Exchange, prompts int) (taken []Exchange, notes []string) {
	for _, e := range slices.Backward(all) {
		users := e.Prompt.From == ""
		if !slices.ContainsFunc(e.Answers, func(a Answer) bool { return a.text() != "" }) {
			if users && len(taken) == 0 && notes == nil {
				notes = []string{fmt.Sprintf("The latest prompt, %s, has no answer, so an earlier one was compiled.", e.Prompt.gist())}
			}
			continue
		}
		if taken = append(taken, e); users {
			if prompts--; prompts == 0 {
				break
			}
		}
	}
	slices.Reverse(taken)
	return taken, notes
}

func (m Message) gist() string {
	return `"` + clip(strings.Join(strings.Fields(clip(m.Content, 200)), " "), 40) + `"`
}
