package intake

import (
	"context"
	"slices"

	"multichat/gitops"
)

// maxTrials is how many merges are tried in all to recognise squashes whose lines differ.
const maxTrials = 24

// match finds a squash, a rebased commit or a pick that was made by other means.
func (h *History) match(ctx context.Context, c *commit) (*event, error) {
	if h.merged(c) != nil { // another session's work is its own, however alike
		return nil, nil
	}
	e := h.matchLines(c)
	if c.inHead {
		return e, nil
	}
	parent, err := h.tree(ctx, c.Parents[0])
	if err != nil {
		return nil, err
	}
	if e == nil {
		return h.matchMerge(ctx, c, parent)
	}
	if inPlace, err := h.has(ctx, c.Tree, e.from, e.to); !inPlace {
		return nil, err
	}
	if already, err := h.has(ctx, parent, e.from, e.to); already || err != nil {
		return nil, err
	}
	return e, nil
}

// matchLines finds two states between which the session changed the lines that a commit changes.
func (h *History) matchLines(c *commit) (e *event) {
	print, last := over(c.prints, h.headings), h.lastTaken()
	if print == 0 {
		return nil
	}
	latest := map[gitops.Print]int{}
	for to, s := range h.states {
		// Where there is a choice, it goes on from the last state that was taken in.
		if from, ok := latest[s.print-print]; ok && (e == nil || e.from != last) {
			e = &event{commit: c, kind: matched, from: from, to: to}
		}
		if first, ok := latest[s.print]; !ok || first != last {
			latest[s.print] = to
		}
	}
	return e
}

// matchMerge finds a state whose merge gives exactly the commit. Their lines differ if the
// target had renamed a file or had part of the work. One file of the session's gives it away.
func (h *History) matchMerge(ctx context.Context, c *commit, parent gitops.SHA) (*event, error) {
	written := map[gitops.Version]bool{}
	for _, change := range c.files {
		written[change.New] = change.New.IsFile()
	}
	from := h.lastTaken()
	first := slices.IndexFunc(h.states[from+1:], func(s *state) bool {
		for _, change := range s.changed {
			if written[change.New] {
				return true
			}
		}
		return false
	})
	for to := from + 1 + first; first >= 0 && to < len(h.states) && h.trials < maxTrials; to++ {
		h.trials++
		merge, err := h.between(ctx, from, to, parent)
		if err != nil {
			return nil, err
		}
		if merge.Clean && merge.Tree == c.Tree {
			return &event{commit: c, kind: matched, from: from, to: to}, nil
		}
	}
	return nil, nil
}
