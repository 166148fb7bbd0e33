package review

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

const tallestComment = 8

func (p *diffPage) Draw(width, height int) []kit.Line {
	top := []kit.Line{p.drawTitle(width)}
	if p.feed.Value.All == nil {
		return append(top, p.feed.Instead(width, height-1, "")...)
	}
	top = slices.Concat(top, []kit.Line{p.drawStatus(width)}, p.feed.Trouble(width))
	if err := p.feed.Value.CommentsErr; err != nil {
		top = append(top, kit.Indent(1, kit.Bad.Of("! "+err.Error()).Wrap(width-2))...)
	}
	if len(p.sheet.rows) > 0 {
		return append(top, p.drawRows(width, max(height-len(top), 1))...)
	}
	empty := "It has changed nothing"
	if p.compares() {
		empty = "Their work is the same"
	} else if p.onlyNew {
		empty = "Nothing is new since you last looked"
	}
	return append(top, kit.Centre(width, height-len(top), []kit.Line{kit.Strong.Of(empty)})...)
}

func (p *diffPage) drawTitle(width int) kit.Line {
	var sum kit.Line
	if s := p.sheet.Sheet; len(s.Files) > 0 {
		sum = kit.Join(kit.Muted.Of("  "+plain.Count(len(s.Files), "file")+" "), counts(s.Added, s.Removed))
	}
	room, title := width-sum.Width()-6, pane.SessionTitle(p.facts)
	if p.compares() {
		title = kit.Join(kit.Bad.Of("- "), title.Clip(room/2-3), kit.Good.Of("  + "), pane.SessionTitle(p.other))
	}
	return kit.Heading(width, kit.Join(title.Clip(room), sum))
}

func counts(added, removed int) kit.Line {
	return kit.Join(kit.Good.F("+%d", added), kit.Bad.F(" -%d", removed))
}

// drawStatus says where the cursor is, and what is new. A search takes its place.
func (p *diffPage) drawStatus(width int) kit.Line {
	if p.search.typing {
		return p.search.draw(width)
	}
	var place, news kit.Line
	switch read := p.feed.Value; {
	case p.search.pattern != nil:
		news = p.search.tally()
	case p.overtaken():
		news = kit.Warn.Of("It has changed again: r reloads").Clickable(kit.Just(p.feed.Expire))
	case p.onlyNew:
		news = kit.Accent.Bolder().F("Only since you looked, %s ago", plain.Duration(kit.Since(read.Before.At))).Clickable(p.toggleNew)
	case read.Since != nil && len(read.Since.Files) > 0:
		news = kit.Accent.F("• %s changed since you looked", plain.Count(len(read.Since.Files), "file")).Clickable(p.toggleNew)
	case read.Since != nil:
		news = kit.Muted.Of("Nothing new since you looked")
	}
	if i := p.sheet.file(); i >= 0 {
		place = kit.Muted.F("%d/%d ", i+1, len(p.sheet.Files))
		place = kit.Join(place, endOf(kit.Muted.Of(p.sheet.Files[i].Path), width-place.Width()-news.Width()-4)).Clickable(p.listFiles)
	}
	return kit.Join(kit.Gap(1), kit.Spread(width-2, place, news))
}

// endOf clips a path at its start, since its end tells more.
func endOf(path kit.Line, width int) kit.Line {
	if over := path.Width() - width; over > 0 {
		return kit.Join(kit.Muted.Of("…"), path.Cut(over+1, path.Width()))
	}
	return path
}

func (p *diffPage) drawRows(width, height int) []kit.Line {
	v := &p.sheet
	v.overhang = 0
	last := v.cursor // or the comment on its line
	if last+1 < len(v.rows) && v.rows[last+1].kind == commentRow && v.current().kind == sheetLine {
		last++
	}
	v.first = min(v.first, v.cursor)
	for i, used := last, 0; i >= v.first; i-- {
		if used += len(p.drawRow(v.rows[i], width-2, false)); used > height {
			v.first = min(i+1, v.cursor)
			break
		}
	}
	var lines []kit.Line
	for i := v.first; i < len(v.rows) && len(lines) < height; i++ {
		v.page = i - v.first + max(height-len(lines), 1) // in rows, of which some take several lines
		marker := kit.Gap(1)
		if i == v.cursor {
			marker = kit.Accent.Of("▌")
		}
		for _, l := range p.drawRow(v.rows[i], width-2, i == v.cursor) {
			l = kit.Join(marker, l.Fit(width-2)).Clickable(func() tea.Cmd { return p.click(i) })
			lines = append(lines, kit.Join(l, kit.Scrollbar(len(lines), min(v.first, len(v.rows)-height), height, len(v.rows))))
		}
	}
	return lines
}

func (p *diffPage) click(at int) tea.Cmd {
	again, kind := at == p.sheet.cursor, p.sheet.rows[at].kind
	if p.sheet.cursor = at; again || kind == listedFile || kind == moreFiles {
		return p.choose()
	}
	return nil
}

func (p *diffPage) drawRow(r row, width int, chosen bool) []kit.Line {
	switch r.kind {
	case listedFile:
		file := p.sheet.Files[r.index]
		return []kit.Line{kit.Join(p.newMark(file), kit.Gap(1), p.drawFile(file, kit.Text, width-2))}
	case moreFiles:
		return []kit.Line{kit.Muted.F("  and %d more: f lists them all", len(p.sheet.Files)-int(r.index))}
	case commentRow:
		return p.drawComment(int(r.index), width)
	case leftOut:
		return []kit.Line{kit.Warn.Of(strings.TrimSpace("The rest is left out. For all of it: multichat diff " + p.facts.ID.Key() + " " + p.other.ID.Key()))}
	default:
		return p.drawLine(int(r.index), width, chosen)
	}
}

// newMark is for a file that has changed since the last look.
func (p *diffPage) newMark(file review.FilePart) kit.Line {
	if p.changed[file.Path] && !p.onlyNew {
		return kit.Accent.Of("•")
	}
	return kit.Gap(1)
}

func (p *diffPage) drawFile(file review.FilePart, style kit.Style, width int) kit.Line {
	facts := kit.Join(kit.Gap(2), counts(file.Added, file.Removed), kit.Muted.Of(strings.TrimRight("  "+fateOf(file), " ")))
	return kit.Join(endOf(p.search.marked(file.Path, style, nil), width-facts.Width()), facts)
}

func fateOf(file review.FilePart) string {
	fate := string(file.Fate)
	if file.NewMode {
		fate = kit.Dotted(fate, "mode changed")
	}
	if file.Binary {
		fate = kit.Dotted(fate, "binary")
	}
	return fate
}

// gutter is the cells for a line's number, and a space.
const gutter = 6

func (p *diffPage) drawLine(i, width int, chosen bool) []kit.Line {
	v := &p.sheet
	line := v.Lines[i]
	if file := v.Files[line.File]; i == file.First {
		title := kit.Join(kit.Rule.Of("── "), p.drawFile(file, kit.Strong, width-4), kit.Gap(1))
		return []kit.Line{kit.Join(title, kit.Rule.Repeat("─", width-title.Width()))}
	}
	style, sign, number := kit.Text, " ", ""
	switch line.Kind {
	case review.Header:
		style, sign = kit.Muted, ""
	case review.Hunk:
		style, sign = kit.Accent, ""
	case review.Added:
		style, sign = kit.Good, "+"
	case review.Removed:
		style, sign = kit.Bad, "-"
	default:
	}
	if line.Number > 0 {
		number = strconv.Itoa(int(line.Number))
	}
	margin := kit.Muted.F("%*s", gutter-1, number)
	if chosen { // and not the whole line, whose changed words are reversed too where there is no colour
		margin = kit.Strong.Of(margin.String()).On(theme.Selected)
	}
	margin = kit.Join(margin, kit.Gap(1))
	text := p.search.marked(line.Text, style, v.changedWords(i))
	if v.room = width - margin.Width() - 1; v.wrapped {
		return kit.Beside(width-v.room, []kit.Line{kit.Join(margin, style.Of(sign))}, text.Wrap(v.room))
	}
	v.overhang = max(v.overhang, text.Width()-v.room)
	return []kit.Line{kit.Join(margin, style.Of(sign), text.Cut(v.left, v.left+width))}
}

// drawComment names the line of one that does not stand under it.
func (p *diffPage) drawComment(i, width int) []kit.Line {
	c := p.sheet.comments[i]
	room := width - gutter - 2
	var lines []kit.Line
	if !p.sheet.inPlace[i] {
		lines = append(lines, kit.Join(kit.Muted.Of("On "+c.Place()+", not shown here"), kit.Muted.Of(strings.TrimRight(": "+strings.TrimSpace(c.Quote), ": "))).Clip(room))
	}
	lines = kit.AtMost(tallestComment, append(lines, kit.WrapAll(room, kit.Warn.Lines(c.Text))...))
	for n, l := range lines {
		lines[n] = kit.Join(kit.Gap(gutter), kit.Warn.Bolder().Of("» "), l)
	}
	return lines
}
