package workspace

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Progress is told how far a slow step has come, and then "" as that step ends. A quick step tells it nothing.
type Progress func(text string)

const progressPace = 500 * time.Millisecond

// A meter counts the parts of a step, from any goroutine.
type meter struct {
	done, total atomic.Int64
	stop        func()
}

func (tell Progress) begin(step string) *meter {
	m, ended := &meter{}, make(chan struct{})
	var telling sync.WaitGroup
	m.stop = func() { close(ended); telling.Wait() }
	if tell == nil {
		return m
	}
	telling.Go(func() {
		for told := false; ; told = true {
			select {
			case <-time.After(progressPace):
				if total := m.total.Load(); total > 0 {
					tell(fmt.Sprintf("%s: %d of %d", step, m.done.Load(), total))
				} else {
					tell(step)
				}
			case <-ended:
				if told {
					tell("")
				}
				return
			}
		}
	})
	return m
}
