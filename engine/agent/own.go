package agent

import (
	"cmp"
	"strings"
	"time"
)

// This reads an agent that has no profile, such as the user's own.

const (
	// Silence is how long a program must print nothing to count as quiet.
	Silence = 2 * time.Second
	// blankPause is how long one that has printed nothing at all may be loading.
	blankPause = 5 * time.Second
	// promptPause tells a prompt from a line that is still being printed.
	promptPause = 300 * time.Millisecond
)

var (
	askingLine  = pattern(`(?i)(\by(es)?\s*/\s*no?\b|\(y\)es|\bpress (enter|return|any key)\b|\b(password|passphrase)\b.*:\s*$|\?\s*([\[(].*[\])]:?\s*)?$)`)
	promptLine  = pattern(`^\W*\w{0,20}[^>❯›»$#%]{0,40}[>❯›»$#%]\s*$|^\s*[\w ]{1,16}:\s+$`)
	workingLine = pattern(`(?i)\b(esc|ctrl.c)( to)? (interrupt|stop)\b`)
)

// A liner follows a program that reads at a prompt of its own, and learns that prompt.
type liner struct {
	prompt   string
	wasReady bool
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
		if strings.HasPrefix(lines[i], prompt) {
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
	atPrompt := known && (onLastLine || s.Before == l.prompt) || !askingLine().MatchString(s.Before) && promptLine().MatchString(s.Before)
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
		return Sight{Ready: true, Draft: !isBlank(s.Before[len(l.prompt):]), Resting: true, Finished: onLastLine || l.spun}
	case s.Quiet < Silence || s.Quiet < blankPause && !l.wasReady && len(s.Lines) == 0:
		return Sight{Busy: true}
	case strings.HasSuffix(strings.TrimSpace(s.Before), ":"):
		return Sight{Question: unframed(s.tail(6))}
	}
	l.wasReady = true
	// One that has a prompt is busy until that is back. Of any other, silence is all that is known.
	return Sight{Busy: l.prompt != "" && s.Quiet < longestSilence, Ready: true, Resting: true, Finished: l.spun}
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
