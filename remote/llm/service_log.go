package llm

import (
	"io"
	"os"
	"slices"
	"strings"

	"multichat/engine/plain"
)

// copyWithout copies a server's output with its secrets blanked. It holds back only
// an ending that could be the start of one.
func copyWithout(log io.Writer, output io.Reader, secrets ...string) {
	var pending string
	for buffer := make([]byte, 32<<10); ; {
		n, err := output.Read(buffer)
		pending = blank(pending+string(buffer[:n]), secrets)
		held := 0
		for _, secret := range secrets {
			for size := min(len(secret)-1, len(pending)); size > held && err == nil; size-- {
				if strings.HasSuffix(pending, secret[:size]) {
					held = size
				}
			}
		}
		_, _ = io.WriteString(log, pending[:len(pending)-held])
		if pending = pending[len(pending)-held:]; err != nil {
			return
		}
	}
}

// recent is the end of the log, as a reader wants it.
func (s service) recent(size int64) string {
	file, err := os.Open(s.logFile())
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-size, io.SeekEnd) // a shorter log is read from its start
	data, _ := io.ReadAll(io.LimitReader(file, size))
	return plain.Output(string(data))
}

func (s service) tail(count int) []string {
	lines := slices.DeleteFunc(strings.Split(s.recent(16<<10), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	lines = lines[max(len(lines)-count, 0):]
	for i, line := range lines {
		lines[i] = plain.Clip(strings.TrimSpace(line), 240)
	}
	return lines
}

// lastWords goes at the end of a sentence about a start that failed.
func (s service) lastWords() string {
	lines := s.tail(8)
	if len(lines) == 0 {
		return ""
	}
	return ". Its log ends:\n  " + strings.Join(lines, "\n  ")
}
