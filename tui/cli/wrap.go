package cli

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// wrapWords breaks at spaces alone, so that a path or a flag can still be copied.
// It measures each word once, since every command wraps the help texts as it starts.
func wrapWords(text string, room int) string {
	wrapped := []byte(text)
	at, column := 0, 0
	for word := range strings.SplitSeq(text, " ") {
		width := ansi.StringWidth(word)
		if at > 0 && column+width > room {
			wrapped[at-1], column = '\n', 0
		}
		at, column = at+len(word)+1, column+width+1
	}
	return string(wrapped)
}
