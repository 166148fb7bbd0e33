package agent

import (
	"slices"
	"strings"
)

const longestQuestion = 24 // lines

var (
	pointedChoice = pattern(`^[\s│┃]*[❯›>●➜▶]\s*\d\.\s+\S`)
	otherChoice   = pattern(`^[\s│┃○]*\d\.\s+\S`)
	choiceLine    = pattern(`^\s*(([❯›>●➜▶]\s*)?\d\.\s|[❯›]\s|Allow once\s\s)`)
	dialogKeys    = pattern(`(?i)\b(enter|esc)( to)? (confirm|cancel|continue|select|decline|submit)\b`)
	dialogTop     = pattern(`^\s*[─━▔]{8}|^ ?╭─`)
	frameLine     = pattern(`^[\s─━╌│┃╭╮╰╯╹▀▄▔]*$`)
)

// dialog is the question at the end of a screen that offers choices, or names the keys that answer it.
func (s Screen) dialog() string {
	anchor := lastLine(s.Lines, pointedChoice)
	if anchor < 0 || lastLine(s.tail(longestQuestion), otherChoice) < 0 || len(slices.DeleteFunc(slices.Clone(s.Lines[anchor:]), frameLine().MatchString)) > longestQuestion/2 {
		if lastLine(s.tail(2), dialogKeys) < 0 {
			return ""
		}
		anchor = len(s.Lines) - 1
	}
	return s.dialogAt(anchor)
}

// dialogAt is the screen's end, from the top of the frame that row is in. With no frame, it begins at the gap above the question.
func (s Screen) dialogAt(row int) string {
	top, asked := max(row, 0), false
	for ; top > 0 && !dialogTop().MatchString(s.Lines[top-1]); top-- {
		asked = asked || strings.Contains(s.Lines[top], "?") && !choiceLine().MatchString(s.Lines[top])
		if (asked || row-top > longestQuestion) && top >= 2 && isBlank(s.Lines[top-1]) && isBlank(s.Lines[top-2]) {
			break
		}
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

// sameQuestion disregards what moves while a question stands: its pointer, a spinner, a clock, the line breaks and the list of keys.
func sameQuestion(a, b string) bool {
	steady := func(question string) string {
		if last := strings.LastIndexByte(question, '\n'); last > 0 && dialogKeys().MatchString(question[last:]) {
			question = question[:last]
		}
		return moving().ReplaceAllString(question, "")
	}
	return a == b || steady(a) == steady(b)
}

var vagueQuestion = pattern(`^(Do you want to proceed|Allow execution of .*)\?$`)

// Gist is the question on one line, without its choices. What it asks about comes first.
func (s Status) Gist() string {
	lines := strings.Split(s.Question, "\n")
	if first := slices.IndexFunc(lines, choiceLine().MatchString); first > 0 {
		lines = lines[:first]
	}
	command := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "$ ") })
	switch asks := slices.IndexFunc(lines, func(line string) bool { return strings.Index(line, "?") > 0 }); {
	case command > 0 && asks < command:
		lines = []string{lines[command], "·", lines[max(asks, 0)]}
	case asks > 0 && vagueQuestion().MatchString(lines[asks]):
		lines = []string{lines[asks-1], "·", lines[asks]}
	case asks > 0:
		lines = lines[asks:]
	}
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}
