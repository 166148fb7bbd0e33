package review

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// largestLook bounds what is kept of the changed files, compressed.
const largestLook = 8 << 20

// A Look is a session's work as the user saw it. Each session keeps its latest, outside the repository.
type Look struct {
	gitops.Work
	At         time.Time `json:"at"`
	Submodules string    `json:"submodules"` // a sum of the patch of their files
	Pack       []byte    `json:"pack"`       // nil if the files are too large to keep
}

// Same reports whether nothing has changed between two looks.
func (l Look) Same(other Look) bool {
	return l.Tree == other.Tree && l.Submodules == other.Submodules && slices.Equal(l.Ground, other.Ground)
}

// Reading is all that the diff page shows of one session.
type Reading struct {
	All *Sheet
	// Since is what has changed since Before. It is nil if that look cannot be had.
	Since       *Sheet
	Before, Now Look
	InTrash     bool
	Comments    Comments
	CommentsErr error // it does not keep the work from being shown
}

// Read gathers a session's work, and what of it is new since before. With no such look it takes the session's latest.
func (r *Reviewer) Read(ctx context.Context, id session.ID, before Look) (Reading, error) {
	git, diff, err := r.ownFiles(ctx, id, gitops.ReadablePatch)
	if err != nil {
		return Reading{}, err
	}
	study, err := git.Study(ctx, diff)
	if err != nil {
		return Reading{}, err
	}
	defer study.Close()
	read := Reading{All: &Sheet{}, InTrash: r.worktrees.InTrash(id), Before: before, Now: Look{Work: study.Work, At: time.Now()}}
	sum, inner := sha256.New(), bounded{lenient: true}
	if err := study.WriteOwn(ctx, read.All, io.MultiWriter(read.All, sum, &inner)); err != nil {
		return read, err
	}
	read.Now.Submodules = fmt.Sprintf("%x", sum.Sum(nil))
	if before.At.IsZero() && state.Read(r.lookPath(id), &read.Before) != nil {
		read.Before = Look{} // one that is damaged only costs a second reading
	}
	if read.Now.Same(read.Before) {
		read.Now.Pack, read.Since = read.Before.Pack, &Sheet{}
	} else {
		var pack bounded
		if study.Pack(ctx, &pack) == nil {
			read.Now.Pack = pack.data
		}
		read.Since = read.since(ctx, study, inner.data)
	}
	read.Comments, read.CommentsErr = r.changeComments(ctx, id, func(c Comments) (Comments, error) { return c.following(read.All), nil })
	return read, nil
}

// Unread is what of a session's work has changed since the user last looked.
type Unread struct {
	Any   bool
	Files []string // none if that look was not kept
}

// Unread is zero if the user has never looked.
func (r *Reviewer) Unread(ctx context.Context, id session.ID) (unread Unread, _ error) {
	if !state.Exists(r.lookPath(id)) {
		return unread, nil
	}
	read, err := r.Read(ctx, id, Look{})
	if err != nil || read.Since == nil {
		return Unread{Any: err == nil}, err
	}
	for _, file := range read.Since.Files {
		unread.Any, unread.Files = true, append(unread.Files, file.Path)
	}
	return unread, nil
}

func (r *Reviewer) ownSheet(ctx context.Context, id session.ID) (*Sheet, error) {
	git, diff, err := r.ownFiles(ctx, id, gitops.ReadablePatch)
	if err != nil {
		return nil, err
	}
	study, err := git.Study(ctx, diff)
	if err != nil {
		return nil, err
	}
	defer study.Close()
	sheet := &Sheet{}
	return sheet, study.WriteOwn(ctx, sheet, sheet)
}

// since gives a submodule's files whole if any of them has changed.
func (read Reading) since(ctx context.Context, study gitops.Study, submodules []byte) *Sheet {
	since, before := &Sheet{}, read.Before
	if before.Pack == nil || len(before.Ground) == 0 || study.Unpack(ctx, bytes.NewReader(before.Pack)) != nil || study.WriteSince(ctx, since, before.Work) != nil {
		return nil // Git may have pruned its ground
	}
	if before.Submodules != read.Now.Submodules {
		_, _ = since.Write(submodules) // a sheet takes anything
	}
	return since
}

// Remember makes a look the session's latest.
func (r *Reviewer) Remember(id session.ID, look Look) error {
	return state.Publish(r.lookPath(id), look)
}

func (r *Reviewer) lookPath(id session.ID) string {
	return filepath.Join(r.sessions.Folder(id), session.LookFile)
}

// bounded keeps up to largestLook bytes. Then it stops its writer, or if it is lenient drops the rest.
type bounded struct {
	data    []byte
	lenient bool
}

func (b *bounded) Write(data []byte) (int, error) {
	room := largestLook - len(b.data)
	if len(data) > room && !b.lenient {
		return 0, errors.New("it is too large to keep")
	}
	b.data = append(b.data, data[:min(len(data), room)]...)
	return len(data), nil
}
