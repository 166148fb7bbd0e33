// Command own stands in for an agent that a user wrote: it has a prompt, and reports nothing.
// Its arguments and each prompt go to heard.txt. A prompt's first word is what it does:
//
//	hold   work in silence until the file "go" is there
//	ask    ask a question; with "twice", the same one again
//	serve  leave a child running, whose PID is in child.txt
//	exit   end with code 7
package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"
)

var (
	in, out = terminal()
	keys    = bufio.NewReader(in)
	pastes  = slices.Contains(os.Args, "--pastes")
)

// terminal goes by name on Windows, since Wine gives a hosted program no standard streams.
func terminal() (in, out *os.File) {
	if os.PathSeparator == '/' {
		return os.Stdin, os.Stdout
	}
	in, _ = os.OpenFile("CONIN$", os.O_RDWR, 0)
	out, _ = os.OpenFile("CONOUT$", os.O_RDWR, 0)
	return in, out
}

func main() {
	if slices.Contains(os.Args, "--child") {
		time.Sleep(time.Hour)
	}
	note("started %q", os.Args[1:])
	if slices.Contains(os.Args, "--wrong") {
		fmt.Fprintln(out, "error: there is no flag --wrong")
		os.Exit(2)
	}
	if pastes {
		_, _ = term.MakeRaw(int(in.Fd()))
		fmt.Fprint(out, "\x1b[?2004h")
	}
	if i := slices.Index(os.Args, "--first"); i > 0 && i+1 < len(os.Args) {
		turn(os.Args[i+1])
	}
	for {
		turn(read("own> "))
	}
}

func turn(prompt string) {
	note("heard %q", prompt)
	switch word, _, _ := strings.Cut(prompt, " "); word {
	case "hold":
		for os.Remove("go") != nil {
			time.Sleep(20 * time.Millisecond)
		}
	case "ask":
		for range 1 + strings.Count(prompt, "twice") {
			note("answered %q", read("Allow it? [y/N] "))
		}
	case "serve":
		self, _ := os.Executable()
		child := exec.Command(self, "--child")
		_ = child.Start()
		_ = os.WriteFile("child.txt", []byte(strconv.Itoa(child.Process.Pid)), 0o600)
	case "exit":
		fmt.Fprint(out, "last words\r\n")
		os.Exit(7)
	}
	fmt.Fprintf(out, "did %d bytes, key %q\r\n", len(prompt), os.Getenv("OWN_KEY"))
}

func read(prompt string) string {
	fmt.Fprint(out, prompt)
	for line := ""; ; {
		key, _, err := keys.ReadRune()
		switch inPaste := strings.Count(line, "\x1b[200~") > strings.Count(line, "\x1b[201~"); {
		case err != nil:
			os.Exit(0)
		case pastes && key == '\r' && inPaste:
			line += "\n"
		case pastes && key == '\r':
			fmt.Fprint(out, "\r\n")
			fallthrough
		case key == '\n':
			return strings.NewReplacer("\x1b[200~", "", "\x1b[201~", "", "\r", "").Replace(line)
		default:
			line += string(key)
		}
	}
}

func note(format string, value any) {
	file, _ := os.OpenFile("heard.txt", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	fmt.Fprintf(file, format+"\n", value)
	_ = file.Close()
}
