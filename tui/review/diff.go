package review

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// The diff page keeps this much of a patch, and of one line.
const (
	largestPatch = 4 << 20
	longestLine  = 2000
)

// DiffAction is the key that opens the diff page.
func DiffAction(c *pane.Context, f session.Facts, possible bool) kit.Action {
	return kit.Bind("d", "diff", "Show all that it changed", func() tea.Cmd { return ShowDiff(c, f) }).When(possible && f.BaseSHA != "" && f.Account == "")
}

// ShowDiff opens that page.
func ShowDiff(c *pane.Context, f session.Facts) tea.Cmd {
	return c.Open(&diffPage{Context: c, facts: f})
}

// diffPage is all that a session changed since its base.
type diffPage struct {
	*pane.Context
	facts  session.Facts
	patch  kit.Feed[patch]
	viewer kit.Viewer
}

type patch struct {
	lines          []kit.Line
	files          []int // where each starts
	added, removed int
}

// A diff is gathered once, and again when asked: it must not move under the reader.
func (p *diffPage) Poll() tea.Cmd {
	if p.patch.Current(p.Window) {
		return nil
	}
	return p.patch.Poll(p.Window, 0, func(ctx context.Context) (patch, error) {
		out := ops.Window{Size: largestPatch}
		if _, err := ops.GetDiff.Run(ctx, p.Home, ops.DiffRequest{InSession: ops.In(p.facts.ID), Readable: true, Out: &out}); err != nil && !out.Full() {
			return patch{}, err
		}
		parsed := parsePatch(string(out.Seen))
		if out.Full() {
			parsed.lines = append(parsed.lines, nil, kit.Warn.F("The rest is left out. For all of it: multichat diff %s", p.facts.ID))
		}
		return parsed, nil
	})
}

func parsePatch(diff string) patch {
	var parsed patch
	var reader review.Patch
	for raw := range strings.Lines(diff) {
		raw = strings.TrimSuffix(raw, "\n")
		p := kit.Text
		switch reader.Kind(raw) {
		case review.Header:
			if p = kit.Muted; strings.HasPrefix(raw, "diff ") {
				parsed.lines = append(parsed.lines, kit.Exactly(min(len(parsed.files), 1), nil)...)
				p, parsed.files = kit.Strong, append(parsed.files, len(parsed.lines))
			}
		case review.Hunk:
			p = kit.Accent
		case review.Added:
			p = kit.Good
			parsed.added++
		case review.Removed:
			p = kit.Bad
			parsed.removed++
		default:
		}
		if len(raw) > longestLine {
			raw = strings.ToValidUTF8(raw[:longestLine], "") + "…"
		}
		parsed.lines = append(parsed.lines, p.Of(plain.Text(raw)))
	}
	return parsed
}

func (p *diffPage) Actions() []kit.Action {
	files := p.patch.Value.files
	jump := func(by int) func() tea.Cmd {
		return kit.Just(func() {
			i, exact := slices.BinarySearch(files, p.viewer.First)
			if by > 0 && !exact {
				i--
			}
			if i += by; i >= 0 && i < len(files) {
				p.viewer.First = files[i]
			}
		})
	}
	return slices.Concat([]kit.Action{
		kit.Bind("n ]", "next file", "Go to the next file", jump(1)).When(len(files) > 1),
		kit.Bind("N [", "previous", "Go to the previous file", jump(-1)).When(len(files) > 1),
		MergeAction(p.Context, p.facts, true),
	}, p.viewer.Actions(), p.viewer.Sideways())
}

func (p *diffPage) Draw(width, height int) []kit.Line {
	diff := p.patch.Value
	if len(diff.lines) == 0 || p.patch.Err != nil {
		return append([]kit.Line{kit.Heading(width, pane.SessionTitle(p.facts))}, p.patch.Instead(width, height-1, "Nothing has changed since its base")...)
	}
	counts := kit.Join(kit.Muted.Of("  "+plain.Count(len(diff.files), "file")), kit.Good.F(" +%d", diff.added), kit.Bad.F(" -%d", diff.removed))
	title := kit.Join(pane.SessionTitle(p.facts).Clip(width-counts.Width()-6), counts)
	return append([]kit.Line{kit.Heading(width, title)}, kit.Indent(1, p.viewer.Draw(width-1, height-1, diff.lines))...)
}
