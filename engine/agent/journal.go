package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// ReportsVariable names the file to which an agent's hooks or plugin append what they have to say, as lines of JSON.
const ReportsVariable = "MULTICHAT_AGENT_REPORTS"

// ReportCommand is the hidden command that must call Report.
const ReportCommand = "agent-report"

// longestLine bounds the host's memory. A longer one is a tool's output, and says nothing of the state.
const longestLine = 1 << 20

func (r *Run) reports() string { return filepath.Join(r.Scratch, "reports.jsonl") }

// Report is an agent's hook: it passes on the JSON that it is given. It prints
// nothing and never fails, since the agent would act on either.
func Report(in io.Reader) {
	var fields map[string]json.RawMessage
	if json.NewDecoder(in).Decode(&fields) != nil {
		fields = map[string]json.RawMessage{}
	}
	delete(fields, "prompt")
	line, _ := json.Marshal(fields) // it was JSON
	if file, err := os.OpenFile(os.Getenv(ReportsVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append(line, '\n'))
		_ = file.Close()
	}
}

// A journal is a file of lines that another process appends to.
type journal struct {
	path   string
	offset int64
}

// follow reads each whole line of JSON that is new. One that lacks every one of words is passed over unread.
func follow[T any](j *journal, each func(T), words ...string) {
	if info, err := os.Stat(j.path); err != nil || info.Size() == j.offset {
		return
	} else if info.Size() < j.offset { // it was written afresh
		j.offset = 0
	}
	file, err := os.Open(j.path)
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, j.offset, 1<<62))
	var line []byte
	for length := 0; ; {
		part, err := lines.ReadSlice('\n')
		if length += len(part); length <= longestLine {
			line = append(line, part...)
		}
		if err == bufio.ErrBufferFull { //nolint:errorlint // it is never wrapped
			continue
		} else if err != nil {
			return
		}
		wanted := len(words) == 0
		for _, word := range words {
			wanted = wanted || bytes.Contains(line, []byte(word))
		}
		var record T
		if wanted && json.Unmarshal(line, &record) == nil {
			each(record)
		}
		j.offset, length, line = j.offset+int64(length), 0, line[:0]
	}
}

// firstRecord reads the value that a file begins with, and reports whether it could.
func firstRecord(path string, record any) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return json.NewDecoder(io.LimitReader(file, longestLine)).Decode(record) == nil
}
