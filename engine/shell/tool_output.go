package shell

import (
	"bytes"
	"sync"
)

// A toolOutput is the display of a session that tools drive. It keeps a command's output
// apart from the session's own lines, in bounded memory, until they are taken.
type toolOutput struct {
	limit size

	mu     sync.Mutex
	output excerpt
	notes  []string
}

func (s *toolOutput) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output.write(output, s.limit.bytes)
	return len(output), nil
}

func (s *toolOutput) say(line string) {
	const most = 100
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes[max(len(s.notes)-most+1, 0):], line)
}

// take empties it into an outcome. Half a character stays, if more may come.
func (s *toolOutput) take(o *Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken, unfinished := s.output, []byte(nil)
	if o.State != Done {
		taken, unfinished = withoutHalfRune(taken)
	}
	ended := bytes.HasSuffix(taken.tail, newline) || len(taken.tail) == 0 && bytes.HasSuffix(taken.head, newline)
	taken.mend()
	taken.shrink(s.limit)
	text := taken.appendTo(nil)
	if !ended {
		text = bytes.TrimSuffix(text, newline)
	}
	o.Output, o.Omitted, o.Notes = string(text), taken.omitted, append([]string{}, s.notes...)
	s.output, s.notes = excerpt{head: unfinished}, nil
}
