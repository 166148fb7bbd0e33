package terminal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"multichat/engine/fault"
)

// keyBytes is what a terminal sends for the key of that name. cursorKeys is the mode in which a program asks for other arrows.
func keyBytes(name string, cursorKeys bool) ([]byte, error) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError && unicode.IsPrint(r) {
		return []byte(name), nil
	}
	word := strings.ReplaceAll(strings.ToLower(name), "+", "-")
	for _, prefix := range []string{"ctrl-", "c-", "^"} {
		if letter, ok := strings.CutPrefix(word, prefix); ok && len(letter) == 1 && letter[0] >= 'a' && letter[0] <= 'z' {
			return []byte{letter[0] & 0x1f}, nil
		}
	}
	if final, ok := map[string]string{"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}[word]; ok {
		if cursorKeys {
			return []byte("\x1bO" + final), nil
		}
		return []byte("\x1b[" + final), nil
	}
	if keys, ok := map[string]string{
		"enter": "\r", "return": "\r", "esc": "\x1b", "escape": "\x1b", "tab": "\t", "shift-tab": "\x1b[Z", "space": " ",
		"backspace": "\x7f", "delete": "\x1b[3~", "pgup": "\x1b[5~", "pageup": "\x1b[5~", "pgdown": "\x1b[6~", "pagedown": "\x1b[6~",
	}[word]; ok {
		return []byte(keys), nil
	}
	return nil, fault.Invalid("KEY_UNKNOWN", "there is no key %q", name).
		Next("Give one character, ctrl- and a letter, or one of: enter, esc, tab, shift-tab, space, backspace, delete, up, down, left, right, home, end, pgup, pgdown.")
}
