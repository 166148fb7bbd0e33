package session

import (
	"bytes"
	"encoding/json"
	"sync"

	"multichat/engine/state"
)

// A memo reads one file of each slot, and decodes it only when its bytes have
// changed, since a dashboard reads them all at every refresh.
type memo[T any] struct {
	mu    sync.Mutex
	slots map[Slot]decoded[T]
}

type decoded[T any] struct {
	data  []byte
	value T
}

// read returns a value whose slices are shared, and must not be changed.
func (m *memo[T]) read(slot Slot, path string) (T, error) {
	var fresh decoded[T]
	var err error
	if fresh.data, err = state.ReadFile(path); err != nil {
		return fresh.value, err
	}
	m.mu.Lock()
	last, ok := m.slots[slot]
	m.mu.Unlock()
	if ok && bytes.Equal(last.data, fresh.data) {
		return last.value, nil
	}
	if err = json.Unmarshal(fresh.data, &fresh.value); err != nil {
		return fresh.value, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.slots == nil {
		m.slots = map[Slot]decoded[T]{}
	}
	m.slots[slot] = fresh
	return fresh.value, nil
}
