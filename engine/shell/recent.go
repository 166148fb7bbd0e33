package shell

import (
	"strings"
	"sync"

	"multichat/engine/plain"
)

// recent is the last few lines of some output, to show why it failed.
type recent struct {
	mu   sync.Mutex
	text []byte
}

var recentSize = size{bytes: 2048, lines: 10}

func (r *recent) Write(output []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = append(r.text, output[max(len(output)-recentSize.bytes, 0):]...)
	r.text = append(r.text[:0], last(r.text, recentSize)...)
	return len(output), nil
}

func (r *recent) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.TrimSpace(plain.Output(string(r.text)))
}

func (r *recent) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.text = r.text[:0]
}
