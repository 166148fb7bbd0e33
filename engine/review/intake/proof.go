package intake

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"multichat/gitops"
)

// Past these limits there is no proof, so the worktree is kept.
const (
	maxAttempts = 12  // commits that are tried as the squash
	maxReplays  = 400 // merges in memory
)

// Prove says how the target took in all of the work, and is empty if it cannot be
// shown that it did.
//
// It does not ask what a merge would do, and believes no commit's message. It wants a
// commit whose files have all that the session has, and nothing that the session once
// had and undid. The events only rule commits out: none may come after it.
func (h *History) Prove(ctx context.Context) (string, error) {
	p := prover{History: h, events: h.news()}
	if lost, err := p.lostToRevert(ctx); lost || err != nil {
		return "", err
	}
	rewritten := slices.ContainsFunc(h.states, func(s *state) bool { return s.commit != nil })
	switch {
	case h.ancestor && (!rewritten || len(p.events) == 0):
		return "by a merge", nil
	case !h.related:
		return "", nil
	}
	witness, err := p.witness(ctx)
	if witness == nil || err != nil {
		return "", err
	}
	if clear, err := p.nothingCameBack(ctx, witness); !clear {
		return "", err
	}
	if h.ancestor {
		return "by a merge", nil
	}
	if renamed, err := p.wasOnlyRenamed(ctx, witness); renamed || err != nil {
		return "", err
	}
	return "by a rebase or squash that ends at " + witness.SHA.Short(), nil
}

type prover struct {
	*History
	events  []*event
	replays int
}

// lostToRevert reports whether the target has reverted work that the session still has. The
// states cannot show that: after a true merge the work is part of the fork.
func (p *prover) lostToRevert(ctx context.Context) (bool, error) {
	for _, e := range p.events {
		if e.kind != reverted || e.subject.revert != e {
			continue
		}
		head, err := p.tree(ctx, p.Head)
		if err != nil {
			return false, err
		}
		differing, err := p.differing(ctx, p.trees[p.tip], head)
		if err != nil {
			return false, err
		}
		if !overlap(e.subject.files, differing) {
			continue
		}
		before, err := p.tree(ctx, e.subject.Parents[0])
		if err != nil {
			return false, err
		}
		if undo, err := p.git.Replay(ctx, e.subject.Tree, before, head); err != nil || !undo.Clean || undo.Tree != head {
			return true, err
		}
	}
	return false, nil
}

func (p *prover) witness(ctx context.Context) (*commit, error) {
	head, last := len(p.states)-1, len(p.events)-1
	if last >= 0 {
		if ok, err := p.reached(ctx, last, head); ok || err != nil {
			return p.events[last].commit, err
		}
	}
	work, err := p.treeOf(ctx, head)
	if err != nil || last < 0 && work == p.states[0].tree {
		return nil, err
	}
	var later []*commit
	for _, c := range p.order {
		if last >= 0 && c == p.events[last].commit {
			later = nil
		} else if c.prints != nil && !c.inHead {
			later = append(later, c)
		}
	}
	slices.SortStableFunc(later, func(a, b *commit) int { return cmp.Compare(p.likeness(b), p.likeness(a)) })
	for _, c := range later[:min(len(later), maxAttempts)] {
		if ok, err := p.holds(ctx, c, 0, head); ok || err != nil {
			return c, err
		}
	}
	return nil, nil
}

// wasOnlyRenamed reports whether a file that the session deleted lives on in a commit under another name. By its own path it looks deleted there.
func (p *prover) wasOnlyRenamed(ctx context.Context, c *commit) (bool, error) {
	deletes := slices.ContainsFunc(p.states, func(s *state) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.changed)), func(change gitops.Change) bool { return change.New == gitops.Version{} })
	})
	if !deletes {
		return false, nil
	}
	merge, err := p.between(ctx, 0, len(p.states)-1, c.Tree)
	return slices.ContainsFunc(merge.Conflicts, func(file string) bool { return !p.touched[file] }), err
}

// likeness only decides which commits are tried first.
func (p *prover) likeness(c *commit) (score int) {
	for path, change := range c.files {
		if p.touched[path] {
			score++
		}
		if slices.ContainsFunc(p.states, func(s *state) bool { return s.changed[path].New == change.New && change.New.IsFile() }) {
			score++
		}
	}
	return score
}

// reached reports whether the target had taken in a state by the time of an event. It may have
// had an earlier state, changed those lines itself, and then taken in only the rest.
func (p *prover) reached(ctx context.Context, at, state int) (bool, error) {
	c := p.events[at].commit
	if own := p.events[at].to; own != unknown && own != state { // the states need not have been taken in in their order
		if ok, err := p.holds(ctx, c, own, state); !ok {
			return false, err
		}
	}
	if ok, err := p.holds(ctx, c, 0, state); ok || err != nil {
		return ok, err
	}
	lost := map[*event]bool{}
	for i := at; i >= 0; i-- {
		e := p.events[i]
		switch {
		case lost[e]:
			delete(lost, e)
		case e.kind == reverted:
			lost[e.subject] = true
		case i < at && e.to != unknown && len(lost) == 0:
			if p.events[at].to == unknown && e.to >= state { // then nothing shows what c did
				return false, nil
			}
			if ok, err := p.holds(ctx, c, e.to, state); !ok {
				return false, err
			}
			return p.reached(ctx, i, e.to)
		}
	}
	return false, nil
}

// holds reports whether a commit has the change to a state from an earlier one, and from each in between.
func (p *prover) holds(ctx context.Context, c *commit, from, to int) (bool, error) {
	want, err := p.treeOf(ctx, to)
	if err != nil {
		return false, err
	}
	differing, err := p.differing(ctx, c.Tree, want)
	if len(differing) == 0 || err != nil {
		return err == nil, err
	}
	// With no state to show what a squash took in, only the very files will do.
	if slices.ContainsFunc(p.events, func(e *event) bool {
		return e.kind == named && e.to == unknown && !p.isKnown(e) && overlap(e.files, differing)
	}) {
		return false, nil
	}
	for i := from; i == from || i < to; i++ {
		wasTaken := slices.ContainsFunc(p.events, func(e *event) bool { return e.to == i })
		if i != from && !wasTaken && !overlap(p.states[i].changed, differing) {
			continue
		}
		changed, clean, err := p.changes(ctx, i, to, c.Tree)
		// A conflict with a state that was never taken in shows only that the target has something else there.
		if err != nil || len(changed) > 0 || !clean && (i == from || wasTaken) || p.replays > maxReplays {
			return false, err
		}
	}
	return true, nil
}

// isKnown reports whether an event's lines are those between two states.
func (p *prover) isKnown(e *event) bool {
	print, seen := e.print(), map[gitops.Print]bool{}
	return slices.ContainsFunc(p.states, func(s *state) bool {
		seen[s.print] = true
		return seen[s.print-print]
	})
}

// changes is the files that the change between two states would alter in a tree without a conflict.
func (p *prover) changes(ctx context.Context, from, to int, tree gitops.SHA) (files []string, clean bool, err error) {
	if p.replays++; p.replays > maxReplays {
		return nil, false, nil
	}
	merge, err := p.between(ctx, from, to, tree)
	if err != nil || merge.Tree == tree {
		return nil, merge.Clean, err
	}
	files, err = p.git.Differing(ctx, tree, merge.Tree)
	return slices.DeleteFunc(files, func(file string) bool { return slices.Contains(merge.Conflicts, file) }), merge.Clean, err
}

// nothingCameBack checks that no later commit, whatever else it did, brought in
// something that the session has undone.
func (p *prover) nothingCameBack(ctx context.Context, witness *commit) (bool, error) {
	head, tip := len(p.states)-1, p.trees[p.tip]
	since, err := p.differing(ctx, witness.Tree, tip)
	if len(since) == 0 || err != nil {
		return err == nil, err
	}
	// Where the target has since changed the session's work, that is its own affair.
	own, err := p.between(ctx, 0, head, tip)
	if err != nil {
		return false, err
	}
	edited, err := p.git.Differing(ctx, tip, own.Tree)
	for _, file := range append(edited, own.Conflicts...) {
		delete(since, file)
	}
	for i := 1; i < head && err == nil; i++ {
		if overlap(p.states[i].changed, since) {
			var changed []string
			changed, _, err = p.changes(ctx, i, head, tip)
			if p.replays > maxReplays || slices.ContainsFunc(changed, func(file string) bool { return since[file] }) {
				return false, err
			}
		}
	}
	return err == nil, err
}
