package intake

import (
	"context"
	"maps"
	"slices"

	"multichat/gitops"
)

// Leftovers names the files of a merged tree that hold something which the session once had
// and undid. A squash that was edited leaves them, as it is not recognised. So does a colleague
// who made the same change, and only a person can tell the two apart.
func (h *History) Leftovers(ctx context.Context, merged gitops.SHA) ([]string, error) {
	first, head := h.lastTaken()+1, len(h.states)-1
	if first >= head {
		return nil, nil
	}
	own, err := h.treeOf(ctx, head)
	if err != nil {
		return nil, err
	}
	suspect, err := h.differing(ctx, merged, own)
	if err != nil {
		return nil, err
	}
	unexplained := h.unexplained()
	maps.DeleteFunc(suspect, func(file string, _ bool) bool { return !unexplained[file] })
	if len(suspect) == 0 {
		return nil, nil
	}
	p := prover{History: h}
	overruled, _, err := p.changes(ctx, first-1, head, merged) // by a merge driver
	for _, file := range overruled {
		delete(suspect, file)
	}
	var files []string
	for i := first; i < head && err == nil; i++ {
		if !overlap(h.states[i].changed, suspect) {
			continue
		}
		var changed []string
		changed, _, err = p.changes(ctx, i, head, merged)
		for _, file := range changed {
			if suspect[file] {
				files = append(files, file)
				delete(suspect, file)
			}
		}
	}
	slices.Sort(files)
	return files, err
}

// unexplained is the files of the target's commits that are new to the session, and known
// neither as its work nor as another session's.
func (h *History) unexplained() map[string]bool {
	files := map[string]bool{}
	for _, c := range h.order {
		if c.inHead || c.trailer(SessionTrailer) != "" || slices.ContainsFunc(h.events, func(e *event) bool { return e.commit == c }) {
			continue
		}
		for file := range c.files {
			files[file] = true
		}
	}
	return files
}
