package agent

import (
	"slices"
	"strings"
)

const longestQuestion = 24 // lines

var (
	pointedChoice = pattern(`^[\s│┃]*[❯›>●➜▶]\s*\d\.\s+\S`)
	choiceLine    = pattern(`^\s*(([❯›>●➜▶]\s*)?\d\.\s|[❯›]\s|Allow once\s\s)`)
	dialogKeys    = pattern(`(?i)\b(enter|esc)( to)? (confirm|cancel|continue|select|decline|submit)\b`)
	dialogTop     = pattern(`^\s*[─━]{8}|^ ?╭─`)
	frameLine     = pattern(`^[\s─━╌│┃╭╮╰╯╹▀▄]*$`)
)

// dialog is the question at the end of a screen that offers choices, or names the keys that answer it.
func (s Screen) dialog() string {
	anchor := lastLine(s.Lines, pointedChoice)
	if anchor < 0 || len(slices.DeleteFunc(slices.Clone(s.Lines[anchor:]), frameLine().MatchString)) > longestQuestion/2 {
		if lastLine(s.tail(2), dialogKeys) < 0 {
			return ""
		}
		anchor = len(s.Lines) - 1
	}
	return s.dialogAt(anchor)
}

// dialogAt is the screen's end, from the top of the frame that row is in.
func (s Screen) dialogAt(row int) string {
	top := max(row, 0)
	for top > 0 && !dialogTop().MatchString(s.Lines[top-1]) && (top < 2 || !isBlank(s.Lines[top-1]) || !isBlank(s.Lines[top-2])) {
		top--
	}
	return unframed(s.Lines[top:])
}

// unframed is the text of lines, without boxes and rules. One that is too long loses its middle.
func unframed(lines []string) string {
	var text []string
	for _, line := range lines {
		if !frameLine().MatchString(line) {
			text = append(text, strings.Trim(line, " │┃\u00a0"))
		}
	}
	if len(text) > longestQuestion {
		text = slices.Concat(text[:longestQuestion/2], []string{"…"}, text[len(text)-longestQuestion/2:])
	}
	return strings.Join(text, "\n")
}

var moving = pattern(`[\s❯›>●○➜▶\x{2800}-\x{28ff}◐◑◒◓]|\b\d+[ms]\b`)

// sameQuestion disregards what moves while a question stands: its pointer, a spinner, a clock and the line breaks.
func sameQuestion(a, b string) bool {
	return a == b || moving().ReplaceAllString(a, "") == moving().ReplaceAllString(b, "")
}

// Gist is the question on one line, without its choices. A command that it asks about comes first.
func (s Status) Gist() string {
	lines := strings.Split(s.Question, "\n")
	if first := slices.IndexFunc(lines, choiceLine().MatchString); first > 0 {
		lines = lines[:first]
	}
	if command := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "$ ") }); command > 0 {
		lines = []string{lines[command], "·", lines[0]}
	}
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}
