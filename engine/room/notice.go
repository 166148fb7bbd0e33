package room

import (
	"context"
	"strings"
)

// A model must know that its shell or its worktree is a new one before it chooses a
// command, which could otherwise run in another folder than it means. So the notice goes
// with the prompt, or in the middle of a turn with the next result, whose command is not run.

// unheard is whether the model has yet to get its workspace's notice.
func (t *turn) unheard() bool { return t.workspace.Notice != "" && t.workspace.Host != t.heard }

// noticeWithPrompt is for a turn that has had no round yet.
func (t *turn) noticeWithPrompt(ctx context.Context) error {
	if !t.unheard() || len(t.draft.messages()) > 1 {
		return nil
	}
	t.heard, t.notice = t.workspace.Host, merged(t.notice, t.workspace.Notice)
	return t.step(ctx, func(_ *held, l *lane) error {
		l.Heard, l.Notice = t.heard, t.notice
		return l.save()
	})
}

// withNotice adds it to a result, if it is due. Journalling that result records it as heard.
func (t *turn) withNotice(result string) string {
	if !t.unheard() {
		return result
	}
	t.heard = t.workspace.Host
	return result + "\n" + asNotice(t.workspace.Notice)
}

func merged(older, newer string) string {
	return sentences(strings.TrimSpace(strings.ReplaceAll(older, newer, "")), newer)
}

func asNotice(text string) string { return "multichat: " + text }
