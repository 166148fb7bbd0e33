package shell

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"multichat/engine/classify"
)

// The same text gives the same commands, whether it arrives at once or in pieces.
func FuzzFramer(f *testing.F) {
	for _, text := range []string{
		"\ufeffecho a\r\ncat <<EOF\r\n:jobs\r\nEOF\r\n:bg echo 'x\ny'\nexit 3\n", "if true; then\n:cancel\n:wait 1s\n", "a \\\nb |\nc\n", "@'\nx\n'@\n:outer for(;;){\n}\n", "(echo ^\na\n)\n",
	} {
		for dialect := range uint8(4) {
			f.Add(text, dialect, uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, text string, dialect, step uint8) {
		frame := func(step int) (tasks []string) {
			f := framer{syntax: []classify.Syntax{classify.POSIX, classify.Zsh, classify.PowerShell, classify.Cmd}[dialect%4]}
			for piece := range slices.Chunk([]byte(text), step) {
				f.add(string(piece))
				for task, ok := f.next(true); ok; task, ok = f.next(true) {
					if tasks = append(tasks, string(task.verb)+" "+task.text); len(tasks) > len(text) {
						t.Fatal("it gives commands without taking text")
					}
				}
			}
			return append(tasks, f.lines, f.partial)
		}
		if whole, pieces := frame(len(text)+1), frame(int(step)+1); !slices.Equal(whole, pieces) {
			t.Fatalf("at once: %q\nin pieces: %q", whole, pieces)
		}
	})
}

// A report comes through the shell's noise, with its exit code and folder as they were.
func FuzzReport(f *testing.F) {
	f.Add("+ set -x\n", uint8(1), "/tmp/a b", "declare -x A=\"1\"\n")
	f.Add("TOKE", uint8(255), "/line\nend\n", "\x00\x00")
	f.Fuzz(func(t *testing.T, noise string, code uint8, dir, rest string) {
		const token = "TOKEN0123456789"
		for _, dialect := range []dialect{posixShell{}, powerShell{}, cmdShell{}} {
			dialect.parse(noise)
		}
		if strings.Contains(noise+dir+rest, token) || strings.Contains(dir, "\x00") {
			return
		}
		posix, pwsh := fmt.Sprintf("\x00sh\x00%d\x00\x00hB\x00\x00/bin\x00%s\n\x00%s", code, dir, rest), fmt.Sprintf("%d\x00%s\x00%s", code, dir, rest)
		p := &process{reports: make(chan string, 4)}
		p.read(io.NopCloser(iotest.HalfReader(strings.NewReader(strings.Join([]string{noise, posix, noise, pwsh, noise}, token)))), []byte(token))
		if len(p.reports) != 2 {
			t.Fatalf("%d reports", len(p.reports))
		}
		for _, s := range []state{posixShell{}.parse(<-p.reports), powerShell{}.parse(<-p.reports)} {
			if s.code != int(code) || filepath.ToSlash(s.dir) != filepath.ToSlash(dir) {
				t.Errorf("got %+v", s)
			}
		}
	})
}
