package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// This reads an agent that has no profile, such as the user's own.

const (
	// Silence is how long a program must print nothing to count as quiet.
	Silence = 2 * time.Second
	// loadPause is how long one that shows no prompt may be loading, and longestLoad one that says so.
	loadPause   = 5 * time.Second
	longestLoad = time.Minute
	// musingPause tells a question that it waits at from one that it is thinking about.
	musingPause = 15 * time.Second
	// promptPause tells a prompt from a line that is still being printed.
	promptPause = 300 * time.Millisecond
)

var (
	askingLine  = pattern(`(?i)(\by(es)?\s*/\s*no?\b|\(y\)es|\bpress (enter|return|any key)\b|\b(password|passphrase)\b.*:\s*$|\?\s*([\[(].*[\])]:?\s*)?$)`)
	promptLine  = pattern(`^\W*\w{0,20}[^>❯›»$#%]{0,40}[>❯›»$#%]\s*$|^\s*[\w ]{1,16}:\s+$`)
	loadingLine = pattern(`(?i)(\.\.\.|…)\s*$|^\W*(loading|connecting|starting|initiali[sz]ing|waiting|fetching|indexing)\b`)
	keysLine    = pattern(`[\[(]\w[\])].*[\[(]\w[\])]|^\s*\d[.)] `)
	tagLine     = pattern(`<[^<>]*>$`)
	workingLine = pattern(`(?i)\b(esc|ctrl.c)( to)? (interrupt|stop)\b`)
)

// A liner follows a program that reads at a prompt of its own, and learns that prompt.
type liner struct {
	prompt string
	// blind is set while it is taken to be ready by silence alone. What is typed then may be lost.
	blind bool
	// asked is a question on the cursor's line, and line how that began. It stands while the answer is typed.
	asked, line, above string
	spun               bool // its title or its progress has said that it was busy
}

func (l *liner) read(s Screen) Sight {
	if l.line != "" && strings.HasPrefix(s.Before, l.line) && l.above == s.above() {
		return Sight{Question: l.asked}
	}
	sight := l.readAfresh(s)
	sight.Question = l.sincePrompt(sight.Question)
	if l.asked, l.line = sight.Question, ""; sight.Question != "" && !s.Alert && s.Row == len(s.Lines)-1 && !isBlank(s.Before) && !pointedChoice().MatchString(s.Before) {
		l.line, l.above = s.Before, s.above()
	}
	return sight
}

// sincePrompt leaves out the lines of text that belong to an earlier turn.
func (l *liner) sincePrompt(text string) string {
	lines, prompt := strings.Split(text, "\n"), strings.TrimSpace(l.prompt)
	for i := len(lines) - 2; i >= 0 && prompt != ""; i-- {
		if strings.HasPrefix(lines[i], prompt) && !pointedChoice().MatchString(lines[i]) {
			return strings.Join(lines[i+1:], "\n")
		}
	}
	return text
}

// above is the last lines over the cursor's.
func (s Screen) above() string {
	return strings.Join(Screen{Lines: s.Lines[:min(s.Row, len(s.Lines))]}.tail(longestQuestion/2), "\n")
}

func (l *liner) readAfresh(s Screen) Sight {
	onLastLine := s.Row >= len(s.Lines)-1
	known := l.prompt != "" && strings.HasPrefix(s.Before, l.prompt)
	atPrompt := known && (onLastLine || s.Before == l.prompt) || l.mayBePrompt(s.Before)
	reports := s.Progress || spinnerTitle().MatchString(s.Title)
	switch question := l.question(s, known, atPrompt); {
	case question != "":
		return Sight{Question: question}
	case reports || lastLine(s.tail(6), workingLine) >= 0:
		l.spun = l.spun || reports
		return Sight{Busy: true}
	case s.Alert && s.Quiet >= promptPause && (!known || !onLastLine):
		return Sight{Question: cmp.Or(unframed(s.tail(6)), "It rang the bell.")}
	case atPrompt && (known && onLastLine || s.Quiet >= promptPause && (onLastLine || l.spun) || s.Quiet >= Silence):
		if !known {
			l.prompt = s.Before
		}
		// An input line that is always there, as on a full screen, says nothing of the turn.
		draft := !isBlank(s.Before[len(l.prompt):])
		return Sight{Ready: true, Draft: draft, Resting: true, Finished: (onLastLine && !l.blind || l.spun) && !draft}
	}
	if l.prompt != "" {
		l.blind = false
	}
	return l.readSilence(s)
}

// mayBePrompt lets a prompt change, as one with a count in it does, but not into another kind.
func (l *liner) mayBePrompt(line string) bool {
	if !promptLine().MatchString(line) || askingLine().MatchString(line) || loadingLine().MatchString(line) || tagLine().MatchString(line) {
		return false
	}
	mark := func(prompt string) string {
		text := strings.TrimRight(prompt, " ")
		last, size := utf8.DecodeLastRuneInString(text)
		if last == ':' { // as any request for a value ends
			return prompt
		}
		return fmt.Sprint(last, len(text) > size, len(text) < len(prompt))
	}
	return l.prompt == "" || mark(line) == mark(l.prompt)
}

// readSilence is for a screen with no prompt and no plain question on it.
func (l *liner) readSilence(s Screen) Sight {
	starting, turn := l.prompt == "" && !l.blind, strings.Split(l.sincePrompt(strings.Join(s.tail(4), "\n")+"\n"), "\n")
	asked := slices.IndexFunc(turn, func(line string) bool { return strings.HasSuffix(line, "?") })
	switch {
	case s.Quiet < Silence, starting && s.Quiet < longestLoad && lastLine(s.tail(1), loadingLine) >= 0:
		return Sight{Busy: true, Loading: starting}
	case promptLine().MatchString(s.Before) && strings.HasSuffix(s.Before, " "), strings.HasSuffix(strings.TrimSpace(s.Before), ":"),
		asked >= 0 && (lastLine(turn[asked:], keysLine) >= 0 || l.prompt != "" && s.Quiet >= musingPause):
		return Sight{Question: unframed(s.tail(6))}
	case starting && s.Quiet < loadPause:
		return Sight{Busy: true}
	}
	// One that has a prompt is busy until that is back. Of any other, silence is all that is known.
	l.blind = l.prompt == ""
	return Sight{Busy: !l.blind && s.Quiet < longestSilence, Ready: true, Resting: true, Finished: l.spun}
}

// Asks is the question on the screen of any program, if it plainly shows one.
func (s Screen) Asks() string {
	s.Quiet = promptPause
	var l liner
	return l.question(s, false, l.mayBePrompt(s.Before) && s.Row >= len(s.Lines)-1)
}

func (l *liner) question(s Screen, known, atPrompt bool) string {
	asks := askingLine().MatchString(s.Before)
	switch {
	case known || atPrompt && lastLine(s.tail(longestQuestion/2), pointedChoice) < 0:
		return ""
	case asks && s.Quiet >= promptPause && s.dialog() == "":
		return unframed(s.Lines[max(min(s.Row, len(s.Lines))-3, 0):])
	case asks || s.dialog() != "":
		return s.dialog()
	case s.Quiet >= promptPause && isBlank(s.Before) && lastLine(s.tail(1), yesOrNo) >= 0:
		return unframed(s.tail(4))
	}
	return ""
}

var yesOrNo = pattern(`(?i)[\[(]y(es)?/no?[\])]\W*$`)
