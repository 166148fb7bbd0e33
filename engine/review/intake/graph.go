package intake

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"multichat/gitops"
)

// A commit is one of the session's or the target's, made since the base.
type commit struct {
	gitops.Logged
	inTarget, inHead bool
	made             bool // by the session
	aside            bool // a merge of work that the session has left on another branch

	files  map[string]gitops.Change // these two are read only where they are needed
	prints prints
}

// isWork reports whether a commit is a state of the session's work, and not the ground that it
// was done on. One that the session has rewritten still is, even if the target has merged it.
func (c *commit) isWork() bool { return c != nil && (c.inHead && !c.inTarget || !c.inHead && c.made) }

func (c *commit) step() gitops.Step { return gitops.Step{From: c.Parents[0], To: c.SHA} }

// trailer is the value of the last line of the message that has this key.
func (c *commit) trailer(key string) string {
	i := strings.LastIndex(c.Message, "\n"+key+": ")
	if i < 0 {
		return ""
	}
	value, _, _ := strings.Cut(c.Message[i+len(key)+3:], "\n")
	return strings.TrimSpace(value)
}

// load reads the commits of the target, of the session, and of what the session once was.
func (h *History) load(ctx context.Context, floor gitops.SHA) (err error) {
	if h.visits, err = h.readVisits(ctx); err != nil {
		return err
	}
	if i := slices.IndexFunc(h.visits, func(v gitops.Visit) bool { return v.SHA == h.Head }); h.Pinned && i > 0 {
		h.visits = h.visits[i:]
	}
	slices.Reverse(h.visits)
	tips := []gitops.SHA{h.tip, h.Head}
	for _, visit := range h.visits {
		tips = append(tips, visit.SHA)
	}
	if err := h.read(ctx, floor, tips); err != nil {
		return err
	}
	var named []string
	for _, c := range h.order {
		if head := c.trailer(HeadTrailer); head != "" && h.commits[gitops.SHA(head)] == nil {
			named = append(named, head)
		}
	}
	if len(named) > 0 {
		kinds, err := h.git.Kinds(ctx, named)
		maps.DeleteFunc(kinds, func(_ gitops.SHA, kind string) bool { return kind != "commit" })
		if err == nil {
			err = h.read(ctx, floor, slices.AppendSeq(tips, maps.Keys(kinds)))
		}
		if err != nil {
			return err
		}
	}
	for c := range h.reach(h.tip) {
		c.inTarget = true
	}
	for c := range h.reach(h.Head) {
		c.inHead = true
	}
	h.markAside()
	h.markMade()
	return nil
}

func (h *History) read(ctx context.Context, floor gitops.SHA, tips []gitops.SHA) error {
	log, err := h.git.Log(ctx, floor, tips...)
	h.order, h.commits = nil, map[gitops.SHA]*commit{}
	for _, logged := range log {
		c := &commit{Logged: logged}
		h.order, h.commits[c.SHA], h.trees[c.SHA] = append(h.order, c), c, c.Tree
	}
	return err
}

// reach is a commit and its ancestors.
func (h *History) reach(from gitops.SHA) map[*commit]bool {
	seen := map[*commit]bool{}
	for next := []gitops.SHA{from}; len(next) > 0; next = next[1:] {
		if c := h.commits[next[0]]; c != nil && !seen[c] {
			seen[c], next = true, append(next, c.Parents...)
		}
	}
	return seen
}

// Git does not translate these words of the reflog.
var (
	committed = regexp.MustCompile(`^(commit|revert|cherry-pick|am)\b|: Merge made by `)
	rebased   = regexp.MustCompile(`\(finish\): .* onto ([0-9a-f]{40,64})$`)
)

// markMade finds the session's own commits. One that its branch merely passed by,
// as when it was reset to a colleague's, is none: dropping that undoes nothing.
func (h *History) markMade() {
	for _, visit := range h.visits {
		if c := h.commits[visit.SHA]; c != nil && committed.MatchString(visit.How) {
			c.made = true
		} else if match := rebased.FindStringSubmatch(visit.How); match != nil {
			h.markBetween(gitops.SHA(match[1]), visit.SHA)
		}
	}
	for _, c := range h.order {
		if head := h.merged(c); head != nil && h.names(c) {
			h.markBetween(c.Parents[0], head.SHA)
		}
	}
}

func (h *History) markBetween(after, upTo gitops.SHA) {
	before := h.reach(after)
	for c := range h.reach(upTo) {
		c.made = c.made || !before[c]
	}
}

// names reports whether multichat merge made a commit of the target's for this session.
func (h *History) names(c *commit) bool {
	return c.inTarget && len(c.Parents) > 0 && c.trailer(SessionTrailer) == h.Session && !c.aside
}

// merged is the head of the session that multichat merge made a commit of, if it is still there.
func (h *History) merged(c *commit) *commit {
	if len(c.Parents) > 1 && c.trailer(SessionTrailer) != "" {
		return h.commits[c.Parents[1]]
	}
	return h.commits[gitops.SHA(c.trailer(HeadTrailer))]
}

// forks are the latest ancestors of a commit that are not the session's work.
func (h *History) forks(ctx context.Context, sha gitops.SHA) ([]gitops.SHA, error) {
	c := h.commits[sha]
	if !c.isWork() {
		return []gitops.SHA{sha}, nil
	}
	if known, ok := h.forksOf[sha]; ok {
		return known, nil
	}
	var all []gitops.SHA
	for _, parent := range c.Parents {
		forks, err := h.forks(ctx, parent)
		if err != nil {
			return nil, err
		}
		all = append(all, forks...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	var err error
	if len(c.Parents) > 1 && len(all) > 1 {
		all, err = h.git.Latest(ctx, all)
	}
	h.forksOf[sha] = all
	return all, err
}

// fork is a commit with the files that a commit's work was done on. It is empty for a
// history that does not come from the target's.
func (h *History) fork(ctx context.Context, sha gitops.SHA) (gitops.SHA, error) {
	forks, err := h.forks(ctx, sha)
	if err != nil || len(forks) == 0 {
		return "", err
	}
	fork := forks[0]
	for _, other := range forks[1:] {
		merge, err := h.git.MergeTree(ctx, fork, other)
		if err == nil {
			fork, err = h.git.Wrap(ctx, merge.Tree, fork, other)
		}
		if err != nil {
			return "", err
		}
	}
	return fork, nil
}

func (h *History) tree(ctx context.Context, sha gitops.SHA) (tree gitops.SHA, err error) {
	if tree = h.trees[sha]; tree == "" {
		tree, err = h.git.Tree(ctx, sha)
		h.trees[sha] = tree
	}
	return tree, err
}
