package terminal

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

const (
	maxQueued = 16
	// keptRests is how many turns' ends wait for a sender who has yet to ask.
	keptRests = 2 * maxQueued
)

// A queue is the prompts that wait for an agent. It is saved, so that a resume still delivers them.
type queue struct {
	path            string
	prompts         []prompt
	given           bool   // the first is in the agent's arguments, and stays until it has begun on that
	typing          bool   // the first is being typed
	unsure          bool   // the latest was entered, and may still be on the line
	latest, untaken Ticket // the last that was entered, and the last that the agent would not take
	last            Ticket
	current         Ticket // the one whose turn is under way
	began           string // how the latest that the agent was given begins
	dropped         []Ticket
	rests           map[Ticket]Rest
}

type prompt struct {
	text   string
	ticket Ticket
}

func queuePath(folder string) string { return filepath.Join(folder, "queue.json") }

// HasQueued reports whether a resume of the session with that folder would deliver a prompt.
func HasQueued(folder string) bool { return state.Exists(queuePath(folder)) }

// openQueue takes over what an earlier run of this agent left. For another program those prompts go to the log.
func (r *runner) openQueue() {
	q := &r.track.queue
	q.path, q.rests = queuePath(r.owner.Folder()), map[Ticket]Rest{}
	var texts []string
	_ = state.Read(q.path, &texts) // there is seldom one
	for _, text := range texts {
		q.last++
		q.prompts = append(q.prompts, prompt{text, q.last})
	}
	if !r.Continues {
		r.logUnsent(q.clear())
	}
	if r.Prompt != "" {
		q.last++
		q.prompts = append(q.prompts, prompt{r.Prompt, q.last})
		_ = q.save() // it is delivered all the same
	}
}

func (r *runner) logUnsent(texts []string) {
	r.locked(func() {
		for _, text := range texts {
			fmt.Fprintf(r.log, "multichat: this prompt was never sent:\n%s\n", text)
		}
		_ = r.log.Flush()
	})
}

func (q *queue) add(text string) (Ticket, error) {
	if len(q.prompts) >= maxQueued {
		return 0, fault.Busy("QUEUE_FULL", "%d prompts already wait for this agent", maxQueued).Next("Wait for it, or drop them with: multichat send SESSION --clear")
	}
	q.last++
	q.prompts = append(q.prompts, prompt{text, q.last})
	if err := q.save(); err != nil {
		q.prompts = q.prompts[:len(q.prompts)-1]
		return 0, fmt.Errorf("saving the prompt: %w", err)
	}
	return q.last, nil
}

// take is for when the agent has the first prompt.
func (q *queue) take() {
	q.current, q.given, q.typing = q.prompts[0].ticket, false, false
	q.latest = q.current
	q.began = plain.Clip(strings.SplitN(q.prompts[0].text, "\n", 2)[0], 24)
	q.prompts = slices.Delete(q.prompts, 0, 1)
	_ = q.save() // the next change tries again
}

// clear drops all that the agent does not already have, and returns their texts.
func (q *queue) clear() (texts []string) {
	kept := 0
	if q.given || q.typing {
		kept = 1
	}
	for _, p := range q.prompts[kept:] {
		texts, q.dropped = append(texts, p.text), append(q.dropped[max(len(q.dropped)-keptRests, 0):], p.ticket)
	}
	if len(texts) > 0 {
		q.prompts = slices.Delete(q.prompts, kept, len(q.prompts))
		_ = q.save() // the next change tries again
	}
	return texts
}

func (q *queue) save() error {
	if len(q.prompts) == 0 {
		return state.Remove(q.path)
	}
	var texts []string
	for _, p := range q.prompts {
		texts = append(texts, p.text)
	}
	return state.Write(q.path, texts)
}

func (q *queue) has(ticket Ticket) bool {
	return slices.ContainsFunc(q.prompts, func(p prompt) bool { return p.ticket == ticket })
}

func (q *queue) shown(of agent.State) []string {
	const width = 200
	starts := []string{}
	for i, p := range q.prompts {
		if i > 0 || of != agent.Working || !q.given && !q.typing {
			starts = append(starts, plain.Clip(strings.Join(strings.Fields(p.text[:min(len(p.text), 4*width)]), " "), width))
		}
	}
	return starts
}

// followTurn keeps the queue in step with the agent, after each look.
func (r *runner) followTurn() {
	q, tracker := &r.track.queue, r.track.tracker
	if q.given && tracker.Prompted {
		q.take()
	}
	if tracker.State == agent.NeedsYou {
		r.track.line.length = 0 // those keys were answers
	}
	if q.current != 0 && !q.unsure && (tracker.State == agent.Done || tracker.State == agent.Idle) {
		rest := r.rest()
		rest.Agent.State = tracker.State
		q.rests[q.current] = rest
		delete(q.rests, q.current-keptRests)
		q.current = 0
	}
}
