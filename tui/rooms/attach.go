package rooms

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// attachments are to go with the next prompt. They are read again when it is sent.
type attachments struct {
	ops.Attaching
	found []room.Attachment
}

func (a attachments) with(more attachments) attachments {
	a.Files, a.Diff, a.found = slices.Concat(a.Files, more.Files), cmp.Or(a.Diff, more.Diff), slices.Concat(a.found, more.found)
	return a
}

func (p *roomPage) attachForm() tea.Cmd {
	now := p.prompt.attached
	files := kit.Filled(strings.Join(now.Files, "\n"), kit.Field{Label: "Files", Rows: 4, Empty: "none", Help: "Texts or images, a path on each line, from " + p.Folder})
	diff := &kit.Field{Label: "Diff", Help: "A session, whose work is attached", Choices: []kit.Choice{{Name: "none"}}}
	for _, v := range p.Sessions() {
		diff.Choices = append(diff.Choices, kit.Choice{Name: v.Slot.String(), Value: string(v.ID)})
	}
	diff.Caption = func() string {
		for _, v := range p.Sessions() {
			if string(v.ID) == diff.String() {
				return pane.SessionTitle(v.Facts).String()
			}
		}
		return ""
	}
	if now.Diff != nil {
		diff.Set(*now.Diff)
	}
	return p.Ask(p.ChangeForm("Attach to the next prompt", "Attach", []*kit.Field{files, diff}, func(*kit.Reading) kit.FormChange {
		chosen := ops.Attaching{Files: pathsIn(files.String())}
		if diff.String() != "" {
			chosen.Diff = new(diff.String())
		}
		return func(ctx context.Context) (func() tea.Cmd, error) {
			found, err := ops.CheckAttachments.Run(ctx, p.Home, chosen)
			return kit.Just(func() { p.prompt.attached, p.typing = attachments{chosen, found}, true }), err
		}
	}))
}

// pathsIn takes a path on each line. Files that are dropped on a terminal come as a shell's words, several to a line.
func pathsIn(text string) (paths []string) {
	for _, line := range linesOf(text) {
		words, err := config.ParseCommand(line)
		if _, missing := os.Stat(line); missing == nil || err != nil || !strings.ContainsAny(line, `"'`) && !strings.Contains(line, `\ `) {
			words = []string{line}
		}
		paths = append(paths, words...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// linesOf is the lines of an area that are not blank.
func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func drawAttachments(width, most int, mark kit.Line, all []room.Attachment) (lines []kit.Line) {
	for _, a := range all {
		lines = append(lines, kit.Muted.Of("+ "+a.String()))
	}
	lines = kit.AtMost(most, lines)
	for i, l := range lines {
		lines[i] = kit.Join(mark, l).Clip(width)
	}
	return lines
}
