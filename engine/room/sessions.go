package room

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"multichat/engine/session"
)

// Sessions is where the chats of a room with a Project work.
type Sessions interface {
	// Plan settles a project's base, and refuses one that cannot have so many new sessions.
	Plan(ctx context.Context, base Base, count int) (Project, error)
	// Start makes a session at the project's base, whose host then calls Bind.
	Start(ctx context.Context, owner Owner) (notes []string, err error)
	// Open returns once the chat's session takes commands. It brings back one that was cut
	// off. If wanted is set it also resumes one that was closed, and replaces one that is gone.
	Open(ctx context.Context, owner Owner, wanted bool) (Workspace, error)
	// Run waits for an order's outcome. The command goes on if ctx ends.
	Run(ctx context.Context, id session.ID, order Order) (Outcome, error)
	// Tell has a live session look at its chat afresh, and adds words to its log.
	Tell(ctx context.Context, id session.ID, words string)
	// Close ends a session, if it is live. With undo, its worktree goes too, unless it has work.
	Close(ctx context.Context, id session.ID, undo bool) error
}

// Base is a project, where its sessions start, and what their work is meant for, as the user named them.
type Base struct{ Project, From, CanonicalRef string }

// Owner is a chat, as its session knows it.
type Owner struct {
	Room    ID
	Chat    ChatID
	Task    string
	Model   ModelName
	Project Project
	Session session.ID // the one that it has had so far, if any
}

// A HostID tells one life of a session's process from the next.
type HostID string

// Workspace is a live session.
type Workspace struct {
	Session    session.ID
	Host       HostID
	Dir, Shell string
	Notice     string // for the model, if its shell or its worktree is not the one that it knew
	Note       string `json:"-"` // for the user, if it is not the session that the chat had
}

// A Ticket names a prompt. A later one has a higher ticket.
type Ticket int64

// An OrderID is the same each time that an Order is given.
type OrderID string

// An Order is a command for one host, which runs it once however often it is given.
type Order struct {
	ID      OrderID
	Host    HostID
	Prompt  Ticket
	Command string
	Limit   time.Duration
}

// Outcome is what came of an Order.
type Outcome struct {
	Unknown  bool // its host has gone
	Output   string
	Notes    []string
	ExitCode *int // nil if the shell refused it
	Seconds  float64
}

func (r *record) owner(chat *Chat) Owner {
	task := r.Name
	if len(r.Chats) > 1 {
		task += ": " + chat.Name
	}
	return Owner{Room: r.ID, Chat: chat.ID, Task: cmp.Or(r.Project.Task, task), Model: chat.Model, Project: *r.Project, Session: chat.Session}
}

// openSession takes a prompt or a retry for the user's wish to have a session. Later in the try, or after a crash, an end stands.
func (t *turn) openSession(ctx context.Context) error {
	var owner Owner
	var wanted bool
	err := t.step(ctx, func(h *held, l *lane) error {
		owner, wanted = h.owner(h.chat(l.id)), t.workspace.Session == "" && (!l.Front.Adopted || len(t.draft.messages()) == 1)
		return nil
	})
	if err == nil {
		t.workspace, err = t.store.Sessions.Open(ctx, owner, wanted)
		t.note = sentences(t.note, t.workspace.Note)
	}
	if err == nil && t.workspace.Note != "" {
		t.tell(ctx, asNotice(t.workspace.Note))
	}
	return err
}

func (t *turn) tell(ctx context.Context, words string) {
	if t.workspace.Session != "" {
		t.store.Sessions.Tell(ctx, t.workspace.Session, words)
	}
}

// tellSessions returns once the room's sessions show how their chats stand, and have ended the commands that were stopped.
func (s *Store) tellSessions(ctx context.Context, id ID) {
	r, err := readRecord(s.dir(id))
	if err != nil {
		return
	}
	var all sync.WaitGroup
	for _, chat := range r.Chats {
		if chat.Session != "" {
			all.Go(func() { s.Sessions.Tell(ctx, chat.Session, "") })
		}
	}
	all.Wait()
}

// quoted is a prompt as a session's log shows it.
func quoted(prompt string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(ends(prompt, 4000)), "\n", "\n> ")
}
