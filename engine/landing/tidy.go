package landing

import (
	"context"
	"strings"
	"time"
	"unicode"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// tidy ends the landing of a session whose work the branch has.
func (q *Queue) tidy(ctx context.Context, e entry, keep bool) entry {
	if e.Changed {
		q.reviewer.Taken(ctx, e.Session)
	}
	var err error
	if e.Kept = "you asked for that"; !keep {
		e.Kept, err = q.putAway(ctx, e.Session)
	}
	if record, unread := q.sessions.Read(e.Session); unread == nil && !record.HasWorktree() { // automatic cleanup may have been quicker
		e.Kept = ""
	} else if ctx.Err() != nil && err != nil {
		e.Kept = "the landing was stopped before it had put it away"
	} else if err != nil {
		e.Kept = err.Error()
	}
	e.Removed, e.InTrash = e.Kept == "", q.worktrees.InTrash(e.Session)
	if e.Removed && e.Changed {
		_ = q.sessions.NoteLanded(ctx, e.Landing) // the history then only says that it was closed
	}
	e.enter(session.LandingLanded, "")
	_ = q.write(e) // the asker is told all the same
	return e
}

// putAway closes a session and moves its worktree to the trash, or says why it does not.
func (q *Queue) putAway(ctx context.Context, id session.ID) (kept string, err error) {
	if own, _ := q.sessions.Current(); own == id {
		return "this command runs in it", nil
	}
	if unsent, err := q.reviewer.Comments(id); len(unsent) > 0 || err != nil {
		return "its diff has " + plain.Count(len(unsent), "unsent comment"), err
	}
	if kept, err = q.awaitRest(ctx, id); kept != "" || err != nil {
		return kept, err
	}
	if kept, err = q.worktrees.WouldKeep(ctx, id); kept != "" || err != nil {
		return asClause(kept), err
	}
	if kept, err = q.reviewer.Unrest(ctx, id); kept != "" || err != nil { // again, so that little can begin before the close
		return kept, err
	}
	if _, err := q.sessions.Close(ctx, id); err != nil && !fault.Is(err, "SESSION_FINISHED") {
		return "", err
	}
	items, err := q.worktrees.Apply(ctx, nil, id)
	switch {
	case err != nil || items[0].Removed:
		return "", err
	case items[0].Error != "":
		return "it has ended, but its worktree could not be moved: " + items[0].Error, nil
	}
	return "it has ended, but its worktree stays, since " + asClause(items[0].Cause), nil
}

// awaitRest is patient, since a program with no profile counts as working for a moment after it has printed anything.
func (q *Queue) awaitRest(ctx context.Context, id session.ID) (unrest string, err error) {
	for end := time.Now().Add(agent.Silence + time.Second); ; time.Sleep(pace) {
		if unrest, err = q.reviewer.Unrest(ctx, id); unrest == "" || ctx.Err() != nil || time.Now().After(end) {
			return unrest, err
		}
	}
}

// asClause fits a verdict's sentence into another.
func asClause(sentence string) string {
	first, rest, _ := strings.Cut(strings.TrimSuffix(sentence, "."), " ")
	if first == "Git" || strings.ContainsFunc(first[min(1, len(first)):], unicode.IsUpper) {
		return strings.TrimSuffix(sentence, ".")
	}
	return strings.TrimSpace(strings.ToLower(first) + " " + rest)
}
