package intake

import (
	"context"
	"maps"
	"slices"
	"strings"

	"multichat/gitops"
)

func (c *commit) saysItReverts(other *commit) bool {
	_, rest, _ := strings.Cut(c.Message, "This reverts commit ")
	name := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))]
	return len(name) >= 7 && strings.HasPrefix(string(other.SHA), name)
}

// findReverts adds an event for each taking that a commit takes back: by its own word, by
// its lines, or together with the commits before it. Each file is put down to one of these.
func (h *History) findReverts(ctx context.Context, c *commit, takings []*event) error {
	undone, explained, files := map[*event]bool{}, prints{}, maps.Clone(c.files)
	for _, reverts := range []func(*event) bool{
		func(t *event) bool { return c.saysItReverts(t.commit) },
		func(t *event) bool { return t.print() != 0 && over(c.prints, t.work) == -t.print() },
	} {
		for _, t := range slices.Backward(takings) {
			if t.revert == nil && !overlap(t.work, explained) && reverts(t) {
				undone[t] = true
				maps.Copy(explained, t.work)
			}
		}
	}
	cleared := prints{} // the files that are back to what they were before some taking, and so lack the later ones too
	for _, t := range takings {
		switch {
		case t.revert != nil || overlap(t.work, explained):
		case t.print() != 0 && t.since == -t.print() && overlap(c.prints, t.work):
			undone[t] = true
			maps.Copy(cleared, t.work)
			maps.Copy(files, t.files)
		case overlap(t.work, cleared):
			undone[t] = true
		}
	}
	if len(undone) == 0 {
		return nil
	}
	renamed, err := h.git.Renamed(ctx, c.step())
	inside := map[*commit]bool{} // a merge that is reverted
	for _, t := range slices.Backward(takings) {
		// A file that has only moved is still there, unless the taking was the move the other way.
		moved := slices.ContainsFunc(renamed, func(name [2]string) bool {
			_, from := t.files[name[0]]
			_, to := t.files[name[1]]
			return from && !to
		})
		if !undone[t] || inside[t.commit] || moved && !c.saysItReverts(t.commit) {
			continue
		}
		if len(t.Parents) > 1 {
			before := h.reach(t.Parents[0])
			for brought := range h.reach(t.Parents[1]) {
				inside[brought] = inside[brought] || !before[brought]
			}
		}
		t.revert = &event{commit: c, kind: reverted, from: unknown, to: unknown, subject: t, only: files}
		h.events = append(h.events, t.revert)
	}
	return err
}

// findRestores adds an event for each reverted taking that a commit brings back.
func (h *History) findRestores(c *commit, takings []*event) (found bool) {
	explained := prints{}
	for _, t := range takings {
		byLines := t.print() != 0 && over(c.prints, t.work) == t.print() && !overlap(t.work, explained)
		if t.revert != nil && (byLines || c.saysItReverts(t.revert.commit)) {
			h.events = append(h.events, &event{commit: c, kind: restored, from: unknown, to: unknown, subject: t, only: c.files})
			t.revert, found = nil, true
			maps.Copy(explained, t.work)
		}
	}
	return found
}

// Reverted is a commit of the target's that has taken some of the work back; empty if none stands.
func (h *History) Reverted() gitops.SHA {
	for _, e := range slices.Backward(h.news()) {
		if e.kind == reverted && e.subject.revert == e {
			return e.SHA
		}
	}
	return ""
}
