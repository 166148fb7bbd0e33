package intake

import (
	"context"
	"maps"
	"slices"
	"strings"

	"multichat/gitops"
)

// Candidate is the outcome of a merge that has changed nothing yet.
type Candidate struct {
	gitops.Merge
	Known bool // the target has the head, or has taken in some of the work by other ways

	// Unclear is an earlier merge or revert that cannot be told apart from the target's other changes.
	Unclear gitops.SHA
	// Dropped are files of which the target has work that the session has cast off whole,
	// which it may have done to undo that work, or only because it is merged.
	Dropped []string
	// Base is the tree that both sides were compared with, if that is not the one that Git would take.
	Base gitops.SHA
}

// Candidate merges into the target what the session has changed since its work was last
// taken in. Git knows that point only after a true merge that was not rewritten or reverted.
// git has the user's merge drivers.
func (h *History) Candidate(ctx context.Context, git gitops.Git) (c Candidate, err error) {
	t := taken{History: h}
	if h.related {
		t.tree = h.states[0].tree
	}
	news := h.news()
	// The last merge of this session took in all that came before it, but for
	// another session's commits that this one has got since.
	for i, e := range slices.Backward(news) {
		if e.kind == named && e.to != unknown {
			others := slices.DeleteFunc(slices.Clone(news[:i]), func(e *event) bool { return e.kind != shared })
			news = slices.Concat(news[i:i+1], others, news[i+1:])
			break
		}
	}
	for _, e := range news {
		if err := t.add(ctx, e); err != nil {
			return c, err
		}
	}
	c.Known, c.Unclear = h.ancestor || len(news) > 0, t.unclear
	if c.Merge, err = git.MergeTree(ctx, h.tip, h.Head); err != nil || !h.related || t.tree == h.states[0].tree || t.castOff && h.ancestor && h.Reverted() == "" {
		return c, err
	}
	natural := c.Merge
	c.Base = t.tree
	head, err := h.tree(ctx, h.Head)
	if err != nil {
		return c, err
	}
	if c.Merge, err = git.Replay(ctx, t.tree, head, h.trees[h.tip]); err != nil || !t.castOff || !c.Clean || !natural.Clean {
		return c, err
	}
	dropped, err := h.differing(ctx, natural.Tree, c.Tree)
	c.Dropped = slices.Sorted(maps.Keys(dropped))
	return c, err
}

// taken is the session's files as far as the target has taken them in.
type taken struct {
	*History
	tree    gitops.SHA
	state   int
	unclear gitops.SHA
	castOff bool
}

func (t *taken) add(ctx context.Context, e *event) (err error) {
	switch {
	case e.kind == direct, e.kind == shared && t.grew(e.to, t.state):
		return nil
	case e.kind == shared && t.state != 0 && !t.grew(t.state, e.to):
		merge, err := t.between(ctx, 0, e.to, t.tree)
		if merge.Clean {
			t.tree = merge.Tree
		}
		return err
	case e.kind == matched:
		merge, err := t.between(ctx, e.from, e.to, t.tree)
		if err != nil || !merge.Clean {
			return err
		}
		t.tree, t.state = merge.Tree, e.to
		if !t.castOff {
			t.castOff, err = t.wasCastOff(ctx, e.from, e.to)
		}
		return err
	case e.to != unknown:
		if t.tree, err = t.treeOf(ctx, e.to); err == nil {
			t.state = e.to
			t.castOff, err = t.wasCastOff(ctx, 0, e.to)
		}
		return err
	}
	subject := e
	if e.kind != named {
		subject = e.subject
	}
	merge, err := t.replay(ctx, subject, e.kind == reverted)
	counts := func(path string) bool {
		_, listed := e.only[path]
		return e.only == nil || listed && t.touched[path]
	}
	if err != nil || !merge.Clean && (len(merge.Conflicts) == 0 || slices.ContainsFunc(merge.Conflicts, counts)) {
		t.unclear = e.SHA
		return err
	}
	t.tree, err = t.git.Mix(ctx, t.tree, merge.Tree, counts)
	return err
}

// replay does or undoes an event, by the session's own change where that is known:
// the target's commit may hold more.
func (t *taken) replay(ctx context.Context, e *event, undo bool) (merge gitops.Merge, err error) {
	from, err := t.History.tree(ctx, e.Parents[0])
	to := e.Tree
	if e.kind == matched && !e.inHead && err == nil {
		if from, err = t.treeOf(ctx, e.from); err == nil {
			to, err = t.treeOf(ctx, e.to)
		}
	}
	if err != nil {
		return merge, err
	}
	if undo {
		from, to = to, from
	}
	return t.git.Replay(ctx, from, to, t.tree)
}

// grew reports whether one state is in the history of another.
func (t *taken) grew(from, to int) bool {
	return t.states[to].commit != nil && t.reach(t.states[to].SHA)[t.states[from].commit]
}

// wasCastOff reports whether the branch was reset or rebased away from a state, and has
// had nothing of the change that led there since. An amendment is plainly an edit.
func (t *taken) wasCastOff(ctx context.Context, from, to int) (bool, error) {
	c := t.states[to].commit
	if c == nil || c.inHead {
		return false, nil
	}
	left := len(t.visits)
	for left > 0 && !t.reach(t.visits[left-1].SHA)[c] {
		left--
	}
	if left == 0 || left == len(t.visits) || strings.HasPrefix(t.visits[left].How, "commit (amend)") {
		return false, nil
	}
	for i := to + 1; i < len(t.states); i++ {
		if t.grew(to, i) {
			continue
		}
		tree, err := t.treeOf(ctx, i)
		if err != nil {
			return false, err
		}
		if lacks, err := t.has(ctx, tree, to, from); !lacks {
			return false, err
		}
	}
	return true, nil
}

// differing is the session's files in which two trees differ.
func (h *History) differing(ctx context.Context, a, b gitops.SHA) (map[string]bool, error) {
	paths, err := h.git.Differing(ctx, a, b)
	files := map[string]bool{}
	for _, path := range paths {
		if h.touched[path] {
			files[path] = true
		}
	}
	return files, err
}
