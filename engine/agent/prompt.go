package agent

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// MaxPrompt is the most that one prompt may have, in bytes.
const MaxPrompt = 256 << 10

// Prompt is text as an agent may be given it. Control characters are taken
// out, since on a terminal they would end the paste and act as keys.
func Prompt(text string) (string, error) {
	if len(text) > MaxPrompt {
		return "", fault.Invalid("PROMPT_TOO_LONG", "the prompt has more than %d KiB", MaxPrompt>>10).Next("Save it in a file, and tell the agent to read that.")
	}
	if strings.ContainsRune(text, 0) {
		return "", fault.Invalid("PROMPT_INVALID", "the prompt is not text").Next("Save it as UTF-8.")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\uFEFF' {
			return -1
		}
		return r
	}, text))
	if text == "" {
		return "", fault.Invalid("PROMPT_EMPTY", "the prompt is empty").Next("Give its text, or - to read it from standard input.")
	}
	return text, nil
}

// A heading such as "## Goal" would give every brief one name. The last line has no end, and so is always taken.
var bareHeading = pattern(`^(#+ *\pL+:?|\**\pL+:\**) *\n$`)

// Task is a prompt's first words, for a session that was given no title.
func Task(prompt string) string {
	const most = 60
	for line := range strings.Lines(plain.Mask(prompt)) {
		if bareHeading().MatchString(line) {
			continue
		}
		line = strings.Join(strings.Fields(strings.TrimLeft(line, "#*->` \t")), " ")
		if sentence, _, found := strings.Cut(line, ". "); found && len(sentence) > 10 {
			line = sentence
		}
		if runes := []rune(line); len(runes) > most {
			if line = string(runes[:most]); strings.LastIndexByte(line, ' ') > most/2 {
				line = line[:strings.LastIndexByte(line, ' ')]
			}
		}
		if line = strings.TrimRight(line, ".,:; "); line != "" {
			return line
		}
	}
	return ""
}

var slashCommand = pattern(`^/[\w:.-]+(\s|$)`)

// IsCommand reports whether a prompt is one of an agent's own commands, such as /compact.
func IsCommand(prompt string) bool { return slashCommand().MatchString(prompt) }

// AsText keeps an agent from running a prompt in a shell, as it would after "!", or its first command
// for a lone "/". It is Markdown's escape, since some agents trim a space, and an invisible mark spoils OpenCode's screen.
func AsText(prompt string) string {
	if strings.HasPrefix(prompt, "!") || prompt == "/" {
		return `\` + prompt
	}
	return prompt
}

// Pasted is a prompt as it must be pasted, for Enter to send it. It reads nothing that a look changes.
func (t *Tracker) Pasted(prompt string) string {
	// An agent offers to complete such a word, and a last backslash asks it for another line.
	last := prompt[strings.LastIndexAny(prompt, " \t\n")+1:]
	if t.picks && last == prompt && IsCommand(prompt) || !strings.ContainsAny(last[:1], "@/$#") && !strings.HasSuffix(last, `\`) {
		return prompt
	}
	return prompt + " "
}

// Holds reports whether the line with the cursor plainly has a part of prompt on it.
// If an Enter has become a new line, it is the line above.
func (s Screen) Holds(prompt string) bool {
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	}
	part, whole := letters(s.Before), letters(prompt)
	if part == "" && s.Row < len(s.Bright) { // the cursor is at its start
		part = letters(s.Bright[s.Row])
	}
	const newLines = 2 // as many as Enter is pressed
	for row := s.Row; part == "" && row > max(s.Row-newLines, 0) && row < len(s.Bright) && isBlank(unframed(s.Bright[row:row+1])); row-- {
		part = letters(s.Bright[row-1])
	}
	return strings.Contains(part, "Paste") || part != "" && len(part) >= min(2, len(whole)) && strings.Contains(whole, part)
}
