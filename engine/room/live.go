package room

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/state"
)

// Live is a turn in flight. It is advisory, and lags a little.
type Live struct {
	Began time.Time `json:"began"`
	// Messages is the prompt, any tool rounds, and then the answer so far.
	Messages []Message `json:"messages"`
	// Starting is set while the turn waits for its backend's server to get ready.
	Starting bool `json:"starting,omitempty"`
	// Retrying says why the request is about to be made again.
	Retrying string `json:"retrying,omitempty"`
	// Earlier counts the messages of a long turn that are left out after the prompt.
	Earlier int `json:"earlier,omitempty"`
}

// published is what a runner shows other processes of a try.
type published struct {
	Prompt   serial    `json:"prompt"`
	Try      int       `json:"try"`
	Messages []Message `json:"messages"` // without the prompt
	Starting bool      `json:"starting,omitempty"`
	Retrying string    `json:"retrying,omitempty"`
	Earlier  int       `json:"earlier,omitempty"`
}

func (t transcript) livePath() string {
	return strings.TrimSuffix(string(t), transcriptSuffix) + ".live"
}

func (p *prompt) message() Message {
	return Message{
		Role: RoleUser, Content: p.Text, From: p.Sender.Name, Time: p.Time, Attachments: p.Attachments,
		Note: p.Note, PromptID: cmp.Or(p.ID, PromptID(p.Serial)), Replaces: p.Replaces,
	}
}

func (l *lane) live() *Live {
	live := &Live{Began: l.Front.Began, Messages: []Message{l.queue[0].message()}}
	var seen published
	if state.Read(l.transcript.livePath(), &seen) == nil && seen.Prompt == l.Front.Prompt && seen.Try == l.Front.Try {
		live.Messages = append(live.Messages, seen.Messages...)
		live.Retrying, live.Earlier = seen.Retrying, seen.Earlier
		live.Starting = seen.Starting && time.Since(live.Began) > time.Second // less is only a health check
	}
	return live
}

// parted is the whole messages, and what has come of an answer that is in flight or has failed.
func (l *Live) parted() (whole []Message, partial Message) {
	last := len(l.Messages) - 1
	if end := l.Messages[last]; end.Role == RoleAssistant && len(end.ToolCalls) == 0 {
		return l.Messages[:last], end
	}
	return l.Messages, Message{Role: RoleAssistant}
}

// A draft is a turn's messages so far, which the turn writes and its watcher reads.
type draft struct {
	mu                sync.Mutex
	whole             published // here with the prompt
	content, thinking strings.Builder
	changed           bool
}

func (d *draft) begin(p *prompt, try int, rounds []Message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.whole = published{Prompt: p.Serial, Try: try, Messages: append([]Message{p.message()}, rounds...)}
}

func (d *draft) starting(is bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.whole.Starting, d.changed = is, true
}

func (d *draft) retrying(why string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.whole.Retrying, d.changed = why, d.changed || why != d.whole.Retrying
}

func (d *draft) write(delta Delta) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.content.WriteString(delta.Content)
	d.thinking.WriteString(delta.Thinking)
	d.changed = true
}

// add replaces the streamed text with whole messages.
func (d *draft) add(messages ...Message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.whole.Messages, d.changed = append(d.whole.Messages, messages...), true
	d.content.Reset()
	d.thinking.Reset()
}

func (d *draft) streamed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.content.Len()+d.thinking.Len() > 0
}

func (d *draft) messages() []Message {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.whole.Messages)
}

// news is the draft and the size of its streamed text, if it has changed since the last call.
func (d *draft) news() (news published, size int, changed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.changed {
		return published{}, 0, false
	}
	news, d.changed = d.whole, false
	const shown, resultSize = 30, 2000 // so that a long turn costs no more to show than a short one
	news.Earlier = max(len(news.Messages)-1-shown, 0)
	news.Messages = slices.Clone(news.Messages[1+news.Earlier:])
	for i := range news.Messages {
		if m := &news.Messages[i]; m.Role == RoleTool {
			m.Content = ends(m.Content, resultSize)
		}
	}
	if size = d.content.Len() + d.thinking.Len(); size > 0 {
		news.Messages = append(news.Messages, Message{Role: RoleAssistant, Content: d.content.String(), Thinking: d.thinking.String(), Time: now()})
	}
	return news, size, true
}

// watch publishes the draft, and ends the try once another process has stopped it.
func (t *turn) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	const (
		pace        = 100 * time.Millisecond
		timePerByte = 2 * time.Microsecond // holds the writing of a long answer to 500 KB/s
	)
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	var due time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if t.stopped() {
			cancel(errOvertaken)
		}
		if time.Now().Before(due) {
			continue
		}
		size := t.publish()
		due = time.Now().Add(time.Duration(size) * timePerByte)
	}
}

// publish returns the size of the streamed text that it has written.
func (t *turn) publish() int {
	news, size, changed := t.draft.news()
	if changed {
		_ = state.Publish(t.transcript.livePath(), news)
	}
	return size
}

func (t *turn) stopped() bool {
	m, err := t.store.markOf(t.transcript)
	return err == nil && m.Done >= t.prompt.Serial
}

func (t transcript) withdraw() { _ = state.Remove(t.livePath()) }
