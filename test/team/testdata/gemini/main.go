// Command gemini stands in for Gemini CLI, to make at will the slips that the real one makes
// only on a busy machine. Each prompt goes to heard.txt. A prompt's first word is its slip:
//
//	newline  the first Enter becomes a new line
//	flicker  the first Enter is dropped, and the screen is half drawn for a second
//	late     the paste is shown after some seconds, and an Enter before that is dropped
//	slow     Enter is read long after it was pressed
//	stuck    it stalls with Enter in hand, and takes any that came meanwhile as well
//	asks     a question takes the first paste
//	lost     the paste is dropped
//	kept     every Enter is dropped
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const ready, working = "◇ Ready", "✦ Working"

func main() {
	_, _ = term.MakeRaw(int(os.Stdin.Fd()))
	fmt.Print("\x1b[?2004h\x1b[?1004h")
	var line string
	var enters int
	var asked bool
	for draw(ready, line); ; {
		keys := strings.ReplaceAll(read(), "\x1b[I", "")
		pasted, isPaste := strings.CutPrefix(keys, "\x1b[200~")
		if isPaste {
			pasted, _, _ = strings.Cut(pasted, "\x1b[201~")
			line, enters = line+strings.ReplaceAll(pasted, "\r", "\n"), 0
		} else if keys == "\r" {
			enters++
		}
		switch slip, _, _ := strings.Cut(line, " "); {
		case keys == "\x03", slip == "lost":
			line = ""
		case isPaste && slip == "asks" && !asked:
			fmt.Print("\x1b]0;✋ Action Required\a\x1b[2J\x1b[HShall I update?")
			line, asked = "", true
			note("answered %q", read())
		case isPaste && slip == "late":
			time.Sleep(5 * time.Second)
		case isPaste && slip == "slow":
			draw(ready, line)
			time.Sleep(12 * time.Second)
		case isPaste, slip == "kept":
		case keys != "\r":
			line += keys
		case enters == 1 && slip == "newline":
			line += "\n"
		case enters == 1 && slip == "flicker":
			fmt.Print("\x1b[2J\x1b[HGemini CLI")
			time.Sleep(time.Second)
		case enters == 1 && slip == "stuck":
			time.Sleep(7 * time.Second)
			for range 1 + strings.Count(read(), "\r") {
				turn(line)
			}
			line = ""
		default:
			turn(strings.TrimSpace(line))
			line = ""
		}
		draw(ready, line)
	}
}

func read() string {
	keys := make([]byte, 4096)
	n, err := os.Stdin.Read(keys)
	if err != nil {
		os.Exit(0)
	}
	return string(keys[:n])
}

func note(format, text string) {
	file, _ := os.OpenFile("heard.txt", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	fmt.Fprintf(file, format+"\n", text)
	_ = file.Close()
}

func turn(prompt string) {
	note("heard %q", prompt)
	draw(ready, "")
	time.Sleep(time.Second)
	draw(working, "")
	time.Sleep(2 * time.Second)
}

func draw(title, line string) {
	const save, restore = "\x1b7", "\x1b8"
	text := strings.ReplaceAll(line, "\n", "\r\n   ") + save
	if line == "" {
		text += "  Type your message or @path/to/file"
	}
	fmt.Printf("\x1b]0;%s\a\x1b[2J\x1b[HGemini CLI\r\n\r\n > %s\r\n\r\n workspace%s", title, text, restore)
}
