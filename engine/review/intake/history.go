// Package intake finds what a target branch has taken in of a session's work. From
// that it makes the tree of the next merge, and, by other reasoning, proves that
// nothing is left to take in.
//
// Nothing is stored for this. The target's own history is the memory, so it holds for
// every home and clone, and forgets a merge that has been reset away.
package intake

import (
	"cmp"
	"context"
	"slices"

	"multichat/gitops"
)

// The trailers by which a merge's commit says what it took in.
const (
	BranchTrailer  = "Branch"
	SessionTrailer = "Session"
	HeadTrailer    = "Session-Head"
)

// Work is a session's branch.
type Work struct {
	Session    string
	Branch     gitops.Branch
	Base, Head gitops.SHA
	// Pinned says that the branch may have gone on from Head, and that what it did then is no part of the work.
	Pinned bool
}

// History is what has passed between a session and its target.
type History struct {
	Work
	git      gitops.Git // with no merge drivers
	tip      gitops.SHA
	related  bool
	ancestor bool // the target has the head itself

	visits  []gitops.Visit // oldest first
	order   []*commit      // parents first
	commits map[gitops.SHA]*commit
	trees   map[gitops.SHA]gitops.SHA
	forksOf map[gitops.SHA][]gitops.SHA

	states   []*state        // oldest first: no work, then each that there has been, and last the head
	touched  map[string]bool // every path that any of them changed
	headings map[string]bool // the same, as prints name them
	events   []*event        // oldest first
	trials   int
}

// A state is the session's work as it was at one commit.
type state struct {
	*commit             // nil before any work
	step    gitops.Step // from the state that it grew from, or from its fork
	changed map[string]gitops.Change
	print   gitops.Print // of all its work
	tree    gitops.SHA   // see treeOf
}

type prints map[string]gitops.Print

// over sums the prints of some files.
func over[T any](p prints, headings map[string]T) (sum gitops.Print) {
	for heading, print := range p {
		if _, ok := headings[heading]; ok {
			sum += print
		}
	}
	return sum
}

func overlap[A, B any](a map[string]A, b map[string]B) bool {
	for key := range a {
		if _, ok := b[key]; ok {
			return true
		}
	}
	return false
}

// Survey reads the history of the work and of a target's tip. git may be given objects that no ref names.
func Survey(ctx context.Context, git gitops.Git, work Work, tip gitops.SHA) (*History, error) {
	h := &History{
		Work: work, tip: tip, trees: map[gitops.SHA]gitops.SHA{}, forksOf: map[gitops.SHA][]gitops.SHA{},
		touched: map[string]bool{}, headings: map[string]bool{},
	}
	fork, err := git.MergeBase(ctx, work.Head, tip)
	h.ancestor = fork == work.Head
	if h.related = fork != "" && fork != tip; err != nil || !h.related {
		return h, err
	}
	floor, _ := git.MergeBase(ctx, fork, work.Base) // the base may be gone
	if h.git, err = git.ByLines(ctx); err != nil {
		return nil, err
	}
	if err := h.load(ctx, cmp.Or(floor, fork)); err != nil {
		return nil, err
	}
	if err := h.findStates(ctx); err != nil {
		return nil, err
	}
	return h, h.findEvents(ctx)
}

func (h *History) findStates(ctx context.Context) error {
	start, err := h.fork(ctx, h.Head)
	if err == nil {
		start, err = h.tree(ctx, start)
	}
	if err != nil {
		return err
	}
	h.states = []*state{{tree: start}}
	known := map[gitops.SHA]*state{}
	var steps []gitops.Step
	var add func(gitops.SHA) error
	add = func(sha gitops.SHA) (err error) {
		c := h.commits[sha]
		if !c.isWork() || known[sha] != nil {
			return nil
		}
		for _, parent := range c.Parents {
			if err := add(parent); err != nil {
				return err
			}
		}
		s := &state{commit: c, step: gitops.Step{To: sha}}
		if len(c.Parents) == 1 && known[c.Parents[0]] != nil {
			s.step.From = c.Parents[0]
		} else if s.step.From, err = h.fork(ctx, sha); err != nil || s.step.From == "" {
			return err
		}
		known[sha], h.states, steps = s, append(h.states, s), append(steps, s.step)
		return nil
	}
	for _, sha := range h.formerHeads() {
		if err := add(sha); err != nil {
			return err
		}
	}
	changes, err := h.git.Changes(ctx, steps...)
	if err != nil {
		return err
	}
	all, err := h.git.Prints(ctx, steps)
	if err != nil {
		return err
	}
	for i, s := range h.states[1:] {
		h.touch(changes[i], all[i])
		s.changed, s.print = changes[i], over(all[i], h.headings)
		if parent := known[s.step.From]; parent != nil {
			s.print += parent.print
		}
	}
	if head := cmp.Or(known[h.Head], h.states[0]); head != h.head() { // it was reset
		h.states = append(h.states, head)
	}
	return nil
}

// formerHeads are where the branch has been, oldest first, and then where it is.
func (h *History) formerHeads() (heads []gitops.SHA) {
	for _, visit := range h.visits {
		heads = append(heads, visit.SHA)
	}
	var forgotten []gitops.SHA // by the reflog
	for _, c := range h.order {
		if head := h.merged(c); head != nil && h.names(c) && !slices.Contains(heads, head.SHA) {
			forgotten = append(forgotten, head.SHA)
		}
	}
	return slices.Concat(forgotten, heads, []gitops.SHA{h.Head})
}

func (h *History) head() *state { return h.states[len(h.states)-1] }

func (h *History) touch(files map[string]gitops.Change, p prints) {
	for path := range files {
		h.touched[path] = true
	}
	for heading := range p {
		h.headings[heading] = true
	}
}

// stateOf is the place of a commit among the states. One that the target has as
// its own is no work any more.
func (h *History) stateOf(c *commit) int {
	return max(0, slices.IndexFunc(h.states, func(s *state) bool { return s.commit == c }))
}

// treeOf is a state's work done on the files that the head's was done on. So two
// states differ only by what the session did, however often it has merged the target.
func (h *History) treeOf(ctx context.Context, i int) (gitops.SHA, error) {
	s := h.states[i]
	if s.tree != "" {
		return s.tree, nil
	}
	fork, err := h.fork(ctx, s.SHA)
	if err == nil {
		fork, err = h.tree(ctx, fork)
	}
	if err != nil {
		return "", err
	}
	merge, err := h.git.Replay(ctx, fork, s.Tree, h.states[0].tree)
	s.tree = merge.Tree
	return s.tree, err
}

// between makes the change from one state to another in a tree.
func (h *History) between(ctx context.Context, from, to int, onto gitops.SHA) (gitops.Merge, error) {
	before, err := h.treeOf(ctx, from)
	if err != nil {
		return gitops.Merge{}, err
	}
	after, err := h.treeOf(ctx, to)
	if err != nil {
		return gitops.Merge{}, err
	}
	return h.git.Replay(ctx, before, after, onto)
}

// has reports whether a tree has the change from one state to another.
func (h *History) has(ctx context.Context, tree gitops.SHA, from, to int) (bool, error) {
	merge, err := h.between(ctx, from, to, tree)
	return err == nil && merge.Clean && merge.Tree == tree, err
}
