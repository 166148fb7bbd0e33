package room

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"multichat/engine/plain"
)

// A passage is a prompt or an answer, as a compile is given it.
type passage struct{ heading, text, name string }

func (e Exchange) passages(chats []Chat) []passage {
	all := []passage{{"Prompt: ", e.Prompt.Content, "the prompt"}}
	if from := e.Prompt.From; from != "" {
		all[0].heading, all[0].name = "Prompt from "+from+": ", "the prompt from "+from
	}
	var attached []string
	for _, a := range e.Prompt.Attachments {
		attached = append(attached, strings.TrimSpace(a.String()+"\n"+a.Text))
	}
	if attached != nil {
		all = append(all, passage{"Attached: ", strings.Join(attached, "\n\n"), "the attachments"})
	}
	for _, chat := range chats {
		if a := e.of(chat.ID); a != nil && a.text() != "" {
			all = append(all, passage{"## " + chat.Name + "\n\nAnswer: ", a.text(), "the answer of " + chat.Name})
		}
	}
	return all
}

// absent names the chats that have no answer to a prompt of the user's, and says why.
func (e Exchange) absent(chats []Chat) (names []string) {
	for _, chat := range chats {
		var why string
		switch a := e.of(chat.ID); {
		case e.Prompt.From != "" || a != nil && a.text() != "":
			continue
		case !chat.Active:
			why = "inactive"
		case a == nil:
			why = "has no answer to it"
		case len(a.Messages) == 0 || a.Messages[len(a.Messages)-1].Finish == FinishStopped:
			why = "stopped"
		default:
			why = "empty answer"
		}
		names = append(names, fmt.Sprintf("%s (%s)", chat.Name, why))
	}
	return names
}

// compose fits exchanges into a budget of characters. The oldest go before the rest is cut to scraps.
func compose(exchanges []Exchange, chats []Chat, budget int) (string, []string) {
	const scrap = 400
	var sizes []int
	first, share := len(exchanges), 0
	for ; first > 0; first-- {
		for _, p := range exchanges[first-1].passages(chats) {
			sizes = append(sizes, utf8.RuneCountInString(p.text))
		}
		next := evenShare(sizes, budget)
		if next < scrap && first < len(exchanges) {
			break
		}
		share = next
	}
	var input strings.Builder
	var notes []string
	if first > 0 {
		notes = append(notes, fmt.Sprintf("The budget of %d characters had no room for %s.", budget, plain.Count(first, "older prompt")))
	}
	for _, e := range exchanges[first:] {
		var cut []string
		for _, p := range e.passages(chats) {
			if size := utf8.RuneCountInString(p.text); size > share {
				cut = append(cut, fmt.Sprintf("%s (%d of %d kept)", p.name, share, size))
			}
			fmt.Fprintf(&input, "\n\n%s%s", p.heading, headAndTail(p.text, share))
		}
		var of, in string
		if len(exchanges)-first > 1 {
			of, in = " of "+e.Prompt.gist(), ", for "+e.Prompt.gist()
		}
		if names := e.absent(chats); names != nil {
			notes = append(notes, fmt.Sprintf("Left out%s: %s.", of, plain.Join(names)))
		}
		if cut != nil {
			notes = append(notes, fmt.Sprintf("The budget of %d characters cut the middle out of %s%s. Raise it with room edit --compile-budget.", budget, plain.Join(cut), in))
		}
	}
	return input.String(), notes
}

// evenShare is the length to which the longer texts must be cut for all to fit.
func evenShare(sizes []int, budget int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := budget / (len(sizes) - i); size > share {
			return share
		}
		budget -= size
	}
	return All
}

// headAndTail cuts text to n characters. A question or a verdict is as often at the end as at the start.
func headAndTail(text string, n int) string {
	const gap = "\n[…]\n"
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	runes, half := []rune(text), (n-utf8.RuneCountInString(gap))/2
	return string(runes[:half]) + gap + string(runes[len(runes)-half:])
}
