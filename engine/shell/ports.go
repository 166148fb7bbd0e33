package shell

import (
	"slices"
	"sync"
	"time"
)

// portWatch is what a chat has been told of trespasses.
type portWatch struct {
	sync.Mutex
	looked time.Time
	told   []string
}

// tellOfPorts says each trespass once, on the session's ports or by its programs.
func (r *runner) tellOfPorts() {
	const pause = 250 * time.Millisecond // so that a run of quick commands does not pay for each
	w := &r.ports
	w.Lock()
	defer w.Unlock()
	if time.Since(w.looked) < pause {
		return
	}
	warnings := r.owner.PortWarnings()
	for _, warning := range warnings {
		if !slices.Contains(w.told, warning) {
			r.out.note("%s.", warning)
		}
	}
	w.looked, w.told = time.Now(), warnings
}
