package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

const (
	mostComments   = 200
	longestComment = 16 << 10
	longestQuote   = 300 // in the prompt
)

// A Comment is the user's remark on a line, or on a whole file, which the session has not been sent yet.
type Comment struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Line    int    `json:"line"`              // 0 for the whole file
	Removed bool   `json:"removed,omitempty"` // the session removed the line, and Line is where it was
	Quote   string `json:"quote"`
	Text    string `json:"text"`
	// Outdated is set while the session's work does not show the line.
	Outdated bool   `json:"outdated,omitempty"`
	Anchor   Anchor `json:"anchor,omitzero" jsonschema:"For MultiChat's own use."`
}

// Comments are in the order of their files and lines.
type Comments []Comment

// CommentOn starts a comment on a line of the sheet. One on a heading is about the whole file.
func (s *Sheet) CommentOn(index int) Comment {
	line := s.Lines[index]
	c := Comment{File: s.Files[line.File].Path}
	if line.Number > 0 {
		c.Line, c.Removed, c.Quote = int(line.Number), line.Kind == Removed, quoted(line)
		return s.anchored(c, index)
	}
	return c
}

// quoted is a line as it comes back from JSON.
func quoted(line Line) string { return strings.ToValidUTF8(line.Text, "\uFFFD") }

func (all Comments) following(s *Sheet) Comments {
	for i, c := range all {
		all[i] = s.Follow(c)
	}
	return all
}

// Place names the file and the line.
func (c Comment) Place() string {
	if c.Line == 0 {
		return plain.Line(c.File)
	}
	return fmt.Sprintf("%s:%d", plain.Line(c.File), c.Line)
}

// Prompt is all of them as one message to whoever did the work.
func (all Comments) Prompt() string {
	var text strings.Builder
	text.WriteString("I have reviewed your changes. Please address each of these comments.")
	for i, c := range all {
		fmt.Fprintf(&text, "\n\n%d. %s", i+1, c.Place())
		if c.Removed {
			text.WriteString(" (a line that you removed; the number is its old one)")
		} else if c.Outdated && c.Line > 0 {
			text.WriteString(" (the line may have changed since)")
		}
		if c.Line > 0 {
			quote := []rune(plain.Tabbed(c.Quote))
			if len(quote) > longestQuote {
				quote = append(quote[:longestQuote], '…')
			}
			text.WriteString("\n> " + string(quote))
		}
		text.WriteString("\n" + plain.Tabbed(c.Text))
	}
	return text.String()
}

func (all Comments) String() string {
	if len(all) == 0 {
		return "There are no unsent comments."
	}
	return all.Prompt()
}

// Comments reads a session's.
func (r *Reviewer) Comments(id session.ID) (Comments, error) {
	all := Comments{}
	if err := state.Read(r.commentsPath(id), &all); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Failed("COMMENTS_UNREADABLE", "cannot read the comments on %s: %w", id, err).Next("Mend or remove %s.", r.commentsPath(id))
	}
	return all, nil
}

// PresentComments has the numbers that their lines have now. If the work cannot be read, they have those of the last look.
func (r *Reviewer) PresentComments(ctx context.Context, id session.ID) (Comments, error) {
	all, err := r.Comments(id)
	if len(all) == 0 {
		return all, err
	}
	if sheet, unread := r.ownSheet(ctx, id); unread == nil {
		all = all.following(sheet)
	}
	for i := range all {
		all[i].Anchor = Anchor{}
	}
	return all, nil
}

// SaveComment adds one, or replaces the one with its ID.
func (r *Reviewer) SaveComment(ctx context.Context, id session.ID, c Comment) (Comments, error) {
	switch c.Text = strings.TrimSpace(c.Text); {
	case c.Text == "":
		return nil, fault.Invalid("USAGE", "the comment is empty").Next("Say what should change.")
	case len(c.Text) > longestComment:
		return nil, fault.Invalid("USAGE", "the comment has more than %d KiB", longestComment>>10).Next("Save the text in a file, and name that.")
	}
	c.ID = cmp.Or(c.ID, rand.Text())
	return r.changeComments(ctx, id, func(all Comments) (Comments, error) {
		if all = slices.DeleteFunc(all, func(other Comment) bool { return other.ID == c.ID }); len(all) >= mostComments {
			return nil, fault.Refused("TOO_MANY_COMMENTS", "%s has %d unsent comments", id, len(all)).Next("Send or delete some first.")
		}
		return append(all, c), nil
	})
}

// DropComments removes these. One that has been reworded meanwhile, as in another dashboard, stays.
func (r *Reviewer) DropComments(ctx context.Context, id session.ID, gone Comments) (Comments, error) {
	return r.changeComments(ctx, id, func(all Comments) (Comments, error) {
		return slices.DeleteFunc(all, func(c Comment) bool {
			return slices.ContainsFunc(gone, func(other Comment) bool { return other.ID == c.ID && other.Text == c.Text })
		}), nil
	})
}

func (r *Reviewer) changeComments(ctx context.Context, id session.ID, change func(Comments) (Comments, error)) (Comments, error) {
	release, err := locks.Take(ctx, filepath.Join(r.sessions.Folder(id), "comments.lock"))
	if err != nil {
		return nil, err
	}
	defer release()
	before, err := r.Comments(id)
	if err != nil {
		return nil, err
	}
	all, err := change(slices.Clone(before))
	slices.SortStableFunc(all, func(a, b Comment) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	if err != nil || slices.Equal(all, before) {
		return all, err
	}
	return all, state.Write(r.commentsPath(id), all)
}

func (r *Reviewer) commentsPath(id session.ID) string {
	return filepath.Join(r.sessions.Folder(id), session.CommentsFile)
}
