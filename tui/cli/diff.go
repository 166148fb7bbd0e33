package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/review"
	"multichat/tui/theme"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := bind(a, "diff [SESSION] [OTHER]", "Show all that a session has changed, or compare two", func(ctx context.Context, in ops.DiffRequest) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		var whole strings.Builder
		screen := &patchScreen{out: a.out, coloured: !theme.NoColour() && !in.Stat}
		switch in.Out = a.out; {
		case a.json:
			in.Out = &whole
		case isTerminal(a.out):
			lipgloss.EnableLegacyWindowsANSI(a.out)
			in.Out, in.Readable = screen, true
		}
		diff, err := ops.GetDiff.Run(ctx, a.home.Home, in)
		if err != nil && (diff.Session == "" || !proc.ReaderGone(a.out)) { // as it is after | head
			return err
		}
		diff.Patch = whole.String()
		return a.report(diff, func() {
			switch {
			case !in.Readable || screen.used:
			case diff.Other != "":
				a.say("%s and %s have the same work.", diff.Session, diff.Other)
			default:
				a.say("%s has changed nothing.", diff.Session)
			}
		})
	})
	cmd.Long = `Show all that a session has changed: commits, edits and untracked files. What
it has merged from its canonical ref, or been rebased on, is left out. The
session may be live, finished or in the trash, and its index is not touched.
Piped, the output is a patch for git apply.

With OTHER, show how that session's work differs: - is SESSION, and + is OTHER.
Commits of the canonical ref that only one of them has are left out.`
	return a.reports(cmd)
}

// A patchScreen shows a patch to a person: coloured and inert.
type patchScreen struct {
	out      io.Writer
	coloured bool

	patch   review.Patch
	pending []byte
	used    bool
}

func (s *patchScreen) Write(data []byte) (int, error) {
	var text strings.Builder
	for part := range bytes.Lines(data) {
		if s.pending = append(s.pending, part...); part[len(part)-1] == '\n' {
			text.WriteString(s.show(string(s.pending[:len(s.pending)-1])))
			s.pending = s.pending[:0]
		}
	}
	s.used = true
	_, err := io.WriteString(s.out, text.String())
	return len(data), err
}

func (s *patchScreen) show(line string) string {
	kind := s.patch.Kind(line)
	cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
	for i, cell := range cells {
		cells[i] = plain.Line(cell)
	}
	line = strings.Join(cells, "\t")
	if colour := [...]int{review.Header: 1, review.Hunk: 36, review.Added: 32, review.Removed: 31}[kind]; s.coloured && colour != 0 {
		return fmt.Sprintf("\x1b[%dm%s\x1b[m\n", colour, line)
	}
	return line + "\n"
}
