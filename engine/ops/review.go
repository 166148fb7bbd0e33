package ops

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"multichat/engine"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
)

// DiffRequest asks for all that a session has changed, or for how another's work differs from that.
type DiffRequest struct {
	InSession
	Other  string `json:"other,omitempty" jsonschema:"Another session of the same repository. The patch then leads from the first one's work to this one's."`
	Stat   bool   `json:"stat,omitempty" help:"show only how much each file changed" jsonschema:"Give only how much each file changed."`
	Offset Count  `json:"offset,omitempty" flag:"-" jsonschema:"The nextOffset of the last page."`
	// Readable is for a person, and not for git apply.
	Readable bool `json:"-"`
	// Out, if set, gets the whole patch, in place of a page in the result.
	Out io.Writer `json:"-"`
}

// Diff is a page of a patch.
type Diff struct {
	Session    session.ID `json:"session"`
	Other      session.ID `json:"other,omitempty"`
	Patch      string     `json:"patch"`
	NextOffset int        `json:"nextOffset,omitempty" jsonschema:"Where the next page begins, if there is one."`
}

const diffPage = 64 << 10

// GetDiff leaves the session's index alone.
var GetDiff = Define(Spec{
	Name: "get_diff", Route: "GET /api/sessions/{session}/diff",
	Summary: "Get all that a live or finished session has changed, as a patch in pages of 64 KiB. " +
		"What it has merged from its canonical ref is left out. With other, compare the work of two sessions.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in DiffRequest) (Diff, error) {
	form := gitops.ExactPatch
	if in.Stat {
		form = gitops.DiffStat
	} else if in.Readable {
		form = gitops.ReadablePatch
	}
	diff := Diff{Session: id}
	write := func(out io.Writer) error { return e.Review.Diff(ctx, id, out, form) }
	if in.Other != "" {
		var err error
		if diff.Other, err = e.Sessions.Identify(in.Other); err != nil {
			return Diff{}, err
		}
		write = func(out io.Writer) error { return e.Review.Compare(ctx, id, diff.Other, out, form) }
	}
	if in.Out != nil {
		return diff, write(in.Out)
	}
	w := plain.Window{Skip: int(in.Offset), Size: diffPage}
	if err := write(&w); !w.Full() {
		diff.Patch = string(w.Seen)
		return diff, err
	}
	end := bytes.LastIndexByte(w.Seen[:diffPage], '\n') + 1
	if end == 0 { // one line fills the page
		for end = diffPage; end > diffPage-utf8.UTFMax && !utf8.RuneStart(w.Seen[end]); {
			end--
		}
	}
	diff.Patch, diff.NextOffset = string(w.Seen[:end]), int(in.Offset)+end
	return diff, nil
}))

// MergeRequest asks for a session's commits in its canonical branch.
type MergeRequest struct {
	InSession
	Squash bool `json:"squash,omitempty" jsonschema:"Make one ordinary commit of it."`
}

// Merge is all or nothing.
var Merge = Define(Spec{
	Name: "merge_session", Route: "POST /api/sessions/{session}/merge", Command: "merge [SESSION]", Effect: Destroys,
	Summary: "Merge a session's branch into its local canonical branch. The commit names the task, and nothing is pushed or fetched. " +
		"A later merge takes what the session has changed since, and applies again what was reverted. " +
		"On a conflict, uncommitted work in the session, or files of yours in the way, it changes nothing and names the files. " +
		"One that fails or is interrupted leaves your checkout as it was.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in MergeRequest) (review.Merged, error) {
	return e.Review.Merge(ctx, id, in.Squash)
}))
