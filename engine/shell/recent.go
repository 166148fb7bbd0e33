package shell

import (
	"strings"
	"sync"

	"multichat/engine/plain"
)

// Recent is the last few lines of some output, to show why it failed.
type Recent struct {
	mu   sync.Mutex
	text []byte
}

var recentSize = size{bytes: 2048, lines: 10}

func (r *Recent) Write(output []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = append(r.text, output[max(len(output)-recentSize.bytes, 0):]...)
	r.text = append(r.text[:0], last(r.text, recentSize)...)
	return len(output), nil
}

func (r *Recent) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.TrimSpace(plain.Output(string(r.text)))
}

func (r *Recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = r.text[:0]
}
