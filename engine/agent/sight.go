package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A Screen is an agent's terminal at one moment.
type Screen struct {
	// Lines is the text of the rows, down to the last in use. Bright is the same without faint text, such as a placeholder.
	Lines, Bright []string
	Row           int    // the cursor's, which may be past the last line
	Before        string // the text to the cursor's left
	Title         string
	Progress      bool // it shows progress, by OSC 9;4
	Pastes        bool // it has asked for bracketed paste
	// Alert is set from a bell or a notification until someone types.
	Alert bool
	// Quiet is how long it has printed nothing.
	Quiet time.Duration
}

// A Sight is what a profile makes of a Screen, and of what the agent has reported since the last one.
// The zero value is a screen that it does not know.
type Sight struct {
	Busy     bool
	Question string
	// Ready is set if its input line is there, so that what is typed goes nowhere else.
	Ready bool
	// Draft is set if that line has text in it.
	Draft bool
	// Loading is set if it says that it is still starting, so that its silence is no question.
	Loading bool
	// Resting is set if the agent itself says that it is not busy.
	Resting bool
	// Finished is set if the screen proves that the last turn has ended, and was not cut short.
	Finished bool
	Events   []Event
}

// An Event is something that the agent has reported.
type Event struct {
	Kind         EventKind `json:"kind"`
	Conversation string    `json:"conversation"`
	Reply        string    `json:"reply"`
}

// An EventKind says what has become of a turn. An event with none only names the conversation, or gives the reply.
type EventKind string

// The kinds.
const (
	Began   EventKind = "began"   // its end may go unreported
	Holds   EventKind = "holds"   // it goes on until its end is reported, whatever the screen shows
	Ended   EventKind = "ended"   // with an answer or a failure, and no subagent is left
	Stopped EventKind = "stopped" // by the user
)

// pattern compiles on first use, since every command would pay for it at its start.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// lastLine is the last of lines that matches, or -1.
func lastLine(lines []string, match func() *regexp.Regexp) int {
	for i, line := range slices.Backward(lines) {
		if match().MatchString(line) {
			return i
		}
	}
	return -1
}

// tail is the last n lines that have text.
func (s Screen) tail(n int) []string {
	lines := slices.DeleteFunc(slices.Clone(s.Lines), isBlank)
	return lines[max(len(lines)-n, 0):]
}

// isBlank disregards characters with no width too, which an agent may fail to erase.
func isBlank(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) })
}

var (
	// What is typed is indented, so a rule in a prompt is none. A rule may have a hint in it.
	ruleLine     = pattern(`^[─━]{8}|^──.*─{8}$`)
	scrolledRule = pattern(`^─+ ↑ \d+ more`)
	spinnerTitle = pattern(`^\s*[\x{2801}-\x{28ff}◐◑◒◓]`)
)

// ruledInput finds an input line that begins with marker, right under the last rule but one.
// In a long prompt the marker scrolls away.
func (s Screen) ruledInput(marker string) (row int, draft, found bool) {
	below := lastLine(s.Lines, ruleLine)
	row = lastLine(s.Lines[:max(below, 0)], ruleLine) + 1
	if row > 0 && scrolledRule().MatchString(s.Lines[row-1]) && s.Row >= row && s.Row < below {
		return row, true, true
	}
	if row == 0 || row == below || !strings.HasPrefix(s.Lines[row], marker) {
		return 0, false, false
	}
	typed := strings.TrimPrefix(strings.Join(s.Bright[row:below], ""), marker)
	return row, !isBlank(typed), true
}
