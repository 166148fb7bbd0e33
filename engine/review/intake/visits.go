package intake

import (
	"context"
	"slices"
	"strings"

	"multichat/gitops"
)

// readVisits lists where the session's work has been, newest first. After git switch -c,
// the earlier part of that is in the reflog of the branch that it left.
func (h *History) readVisits(ctx context.Context) ([]gitops.Visit, error) {
	visits, err := h.git.Reflog(ctx, h.Branch)
	if err != nil {
		return nil, err
	}
	earlier, err := h.visitsBefore(ctx, visits, map[gitops.Branch]bool{h.Branch: true})
	return append(visits, earlier...), err
}

// created begins a branch's reflog. MultiChat's own go on with the base, in full.
const created = "branch: Created from "

// visitsBefore follows a branch back to the one that MultiChat made, and is empty if the way leads elsewhere.
// Each must have stayed where the next began: work that was left on one has not been undone.
func (h *History) visitsBefore(ctx context.Context, visits []gitops.Visit, seen map[gitops.Branch]bool) ([]gitops.Visit, error) {
	if len(visits) == 0 {
		return nil, nil
	}
	start := visits[len(visits)-1]
	if start.SHA == h.Base || !strings.HasPrefix(start.How, created) {
		return nil, nil
	}
	if isGround, err := h.git.IsAncestor(ctx, start.SHA, h.tip); isGround || err != nil {
		return nil, err
	}
	branches, err := h.git.BranchesAt(ctx, start.SHA)
	for _, branch := range branches {
		if seen[branch] {
			continue
		}
		seen[branch] = true
		own, err := h.git.Reflog(ctx, branch)
		if err != nil {
			return nil, err
		}
		earlier, err := h.visitsBefore(ctx, own, seen)
		if all := slices.Concat(own, earlier); err != nil || len(all) > 0 && all[len(all)-1].How == created+string(h.Base) {
			return all, err
		}
	}
	return nil, err
}

// markAside finds the merges of another branch of the session's, at a commit that this one never had.
// Lacking that work undoes nothing.
func (h *History) markAside() {
	for _, c := range h.order {
		head, branch := h.merged(c), gitops.Branch(c.trailer(BranchTrailer))
		if head == nil || head.inHead || !h.names(c) || branch == "" || branch == h.Branch {
			continue
		}
		c.aside = !slices.ContainsFunc(h.visits, func(visit gitops.Visit) bool { return h.reach(visit.SHA)[head] })
	}
}
