package plain

import "errors"

// A Window keeps a little more than Size bytes of what is written, and then stops the writer.
type Window struct {
	Skip, Size int
	Seen       []byte
}

// Full reports whether there was more.
func (w *Window) Full() bool { return len(w.Seen) > w.Size }

func (w *Window) Write(data []byte) (int, error) {
	skipped := min(w.Skip, len(data))
	if w.Skip, w.Seen = w.Skip-skipped, append(w.Seen, data[skipped:]...); w.Full() {
		return 0, errors.New("the window is full")
	}
	return len(data), nil
}
