package intake

import (
	"context"
	"slices"

	"multichat/gitops"
)

type kind int

const (
	named    kind = iota // multichat merge made it for this session
	shared               // it made it for another, which has some of this one's commits
	matched              // it changes the lines that the session changed between two states
	direct               // it is the session's own commit, or Git's merge of that
	reverted             // it takes back an earlier event
	restored             // it takes back such a revert
)

const unknown = -1

// An event is a commit of the target's that concerns the session's work.
type event struct {
	*commit
	kind     kind
	from, to int                      // the states that it leads between, where that is known
	subject  *event                   // what is reverted or restored
	only     map[string]gitops.Change // and in which files

	work   prints       // the part of it that is the session's
	since  gitops.Print // what later commits did to those files
	revert *event       // one that stands
}

func (e *event) print() gitops.Print { return over(e.work, e.work) }

func (h *History) findEvents(ctx context.Context) error {
	commits, err := h.concerning(ctx)
	if err != nil {
		return err
	}
	var takings []*event
	for _, c := range commits {
		for _, earlier := range takings {
			earlier.since += over(c.prints, earlier.work)
		}
		e := h.ours(c)
		if e == nil {
			if e, err = h.recognise(ctx, c, takings); err != nil {
				return err
			}
		}
		if e == nil {
			continue
		}
		e.work = prints{}
		for heading, print := range c.prints {
			if h.headings[heading] && (e.kind != shared || h.merged(c).inHead) {
				e.work[heading] = print
			}
		}
		if e.kind == named && c.trailer(HeadTrailer) != "" { // it applied all of that again
			takings = slices.DeleteFunc(takings, func(earlier *event) bool {
				wasReverted := earlier.revert != nil
				earlier.revert = nil
				return wasReverted
			})
		}
		takings, h.events = append(takings, e), append(h.events, e)
	}
	return nil
}

// concerning reads the target's commits that touch any of the session's files.
func (h *History) concerning(ctx context.Context) ([]*commit, error) {
	var commits []*commit
	for _, c := range h.order {
		if c.inTarget && (len(c.Parents) == 1 || len(c.Parents) > 1 && h.ours(c) != nil) {
			commits = append(commits, c)
		}
	}
	changes, err := h.git.Changes(ctx, stepsOf(commits)...)
	if err != nil {
		return nil, err
	}
	isOurs := map[*commit]bool{}
	for i, c := range commits {
		e := h.ours(c)
		if c.files, isOurs[c] = changes[i], e != nil; e != nil && e.kind != shared {
			h.touch(c.files, nil)
		}
	}
	commits = slices.DeleteFunc(commits, func(c *commit) bool { return !isOurs[c] && !overlap(c.files, h.touched) })
	all, err := h.git.Prints(ctx, stepsOf(commits))
	if err != nil {
		return nil, err
	}
	for i, c := range commits {
		if c.prints = all[i]; isOurs[c] && h.ours(c).kind != shared {
			h.touch(nil, c.prints)
		}
	}
	return commits, nil
}

func stepsOf(commits []*commit) (steps []gitops.Step) {
	for _, c := range commits {
		steps = append(steps, c.step())
	}
	return steps
}

// ours is the event of a commit whose message or ancestry says that it has the session's work.
func (h *History) ours(c *commit) *event {
	e := &event{commit: c, from: unknown, to: unknown}
	head := h.merged(c)
	switch {
	case h.names(c):
		if head != nil {
			e.to = h.stateOf(head)
		}
		return e
	case c.made && c.inHead && len(c.Parents) == 1:
		e.kind = direct
		return e
	case len(c.Parents) > 1 && !c.made && h.commits[c.Parents[1]] != nil && h.commits[c.Parents[1]].made:
		e.kind = direct
		return e
	case head != nil && !c.made:
		theirs := h.reach(head.SHA)
		for i, s := range h.states {
			if s.commit != nil && s.inHead && theirs[s.commit] {
				e.kind, e.to = shared, i
			}
		}
		if e.kind == shared {
			return e
		}
	}
	return nil
}

// recognise goes by a commit's lines. It returns a taking, and notes a revert or a restore itself.
func (h *History) recognise(ctx context.Context, c *commit, takings []*event) (*event, error) {
	if h.findRestores(c, takings) {
		return nil, nil
	}
	// The session's own undo, picked by the target, is no revert. But once the session has the
	// commit, its states cannot show which it was.
	if !c.inHead {
		if e, err := h.match(ctx, c); e != nil || err != nil {
			return e, err
		}
	}
	before := len(h.events)
	if err := h.findReverts(ctx, c, takings); err != nil || !c.inHead || len(h.events) > before {
		return nil, err
	}
	return h.match(ctx, c)
}

func (h *History) lastTaken() int {
	for _, e := range slices.Backward(h.events) {
		if e.to != unknown {
			return e.to
		}
	}
	return 0
}

// news are the events that the session's own history does not have.
func (h *History) news() []*event {
	return slices.DeleteFunc(slices.Clone(h.events), func(e *event) bool { return e.inHead })
}

// Taken is the session's commit that the target last took in, if there is one and that stands.
func (h *History) Taken() []gitops.SHA {
	if i := h.lastTaken(); i > 0 && h.states[i].commit != nil && h.Reverted() == "" {
		return []gitops.SHA{h.states[i].SHA}
	}
	return nil
}
