package intake

import (
	"context"
	"slices"
	"strings"

	"multichat/gitops"
)

// LastMade is the latest commit that the session made, merges aside; empty if it has made none.
// first is the branch that it began on. Where Git keeps no reflog, any head but the base counts.
func LastMade(ctx context.Context, git gitops.Git, work Work, first gitops.Branch) (gitops.SHA, error) {
	logged := false
	for _, branch := range slices.Compact([]gitops.Branch{work.Branch, first}) {
		visits, err := git.Reflog(ctx, branch)
		if err != nil {
			return "", err
		}
		for _, visit := range visits {
			isMerge := strings.HasPrefix(visit.How, "commit (merge)") || strings.Contains(visit.How, ": Merge made by ")
			onto := rebased.FindStringSubmatch(visit.How)
			if logged = true; committed.MatchString(visit.How) && !isMerge || onto != nil && onto[1] != string(visit.SHA) {
				return visit.SHA, nil
			}
		}
	}
	if logged || work.Head == work.Base {
		return "", nil
	}
	return work.Head, nil
}

// HasNews reports whether the target has taken in or reverted work, in commits that the session lacks.
func (h *History) HasNews() bool { return len(h.news()) > 0 }
