package room

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"multichat/locks"
)

func (t *turn) takePlace(ctx context.Context) error {
	if t.place != nil {
		return nil
	}
	backend, _ := t.chat.Model.Split()
	place, limits, err := t.store.takePlace(ctx, backend)
	if err == nil {
		t.place, t.timeout = place, limits.Timeout
	}
	return err
}

func (t *turn) leavePlace() {
	if t.place != nil {
		t.place()
		t.place = nil
	}
}

// takePlace waits until a backend has room for another turn. Its places are lock
// files, so the limit holds across processes and a dead one's place falls free.
func (s *Store) takePlace(ctx context.Context, backend string) (locks.Release, Limits, error) {
	name := fmt.Sprintf("backend-%.8x", sha256.Sum256([]byte(strings.ToLower(backend))))
	// Only the first in line looks for a place, and nobody gets past it.
	leave, err := s.lock(ctx, name)
	if err != nil {
		return nil, Limits{}, err
	}
	defer leave()
	for began := time.Now(); ; {
		limits, err := s.Backends.Limits(backend)
		if err != nil {
			return nil, Limits{}, err
		}
		for place := range limits.Parallel {
			if release, free, err := s.home.TryLock(fmt.Sprintf("%s.%d", name, place)); free || err != nil {
				return release, limits, err
			}
		}
		if err := pause(ctx, began); err != nil {
			return nil, Limits{}, err
		}
	}
}
