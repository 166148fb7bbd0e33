package restricted

import (
	"encoding/json"
	"slices"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// snapshot is the account's word on its sessions and on what they hold.
type snapshot struct {
	Problem  *fault.Packed     `json:"problem,omitempty"`
	Views    []json.RawMessage `json:"views"`
	Standing []resource.Loan   `json:"standing"`
}

// table is a snapshot once it has been checked. The lender publishes it in the
// user's state, so that a status costs no process of the account's.
type table struct {
	Views    []session.View  `json:"views"`
	Standing []resource.Loan `json:"standing"`
	Emptied  time.Time       `json:"emptied,omitzero"` // when the last session went
}

const (
	tableFile   = "table.json"
	maxViewSize = 32 << 10
	maxStanding = 256
)

// published is empty unless a lender lives, since nothing of the account does then.
func (r *Remote) published() (t table) {
	if lending, _ := locks.Held(r.lenderLock()); lending {
		_ = state.Read(r.path(tableFile), &t) // a lender that is starting has none yet
	}
	return t
}

// check keeps the rows that can be shown. None may pass for a session of the
// user's, or name a process.
func (s snapshot) check(account string, isUsers func(session.ID) bool) table {
	t := table{Standing: s.Standing[:min(len(s.Standing), maxStanding)]}
	for _, raw := range s.Views[:min(len(s.Views), config.MaxSlots)] {
		var v session.View
		if len(raw) > maxViewSize || json.Unmarshal(raw, &v) != nil {
			continue
		}
		if _, whole := session.ParseID(string(v.ID)); whole && !isUsers(v.ID) && !t.has(v.ID) && v.Slot >= 1 && v.Slot <= config.MaxSlots {
			t.Views = append(t.Views, guestView(v, account))
		}
	}
	return t
}

func guestView(v session.View, account string) session.View {
	v.Account, v.PID = account, 0
	v.Jobs, v.Warnings = append([]string{}, v.Jobs...), append([]string{}, v.Warnings...)
	if v.Ports = v.Ports[:min(len(v.Ports), 1+config.MaxPorts)]; len(v.Ports) == 0 {
		v.Ports = []session.PortView{{Port: v.Port}}
	}
	v.Resources = []locks.Resource{} // the user's own queue says what it holds
	return v
}

func (t table) has(id session.ID) bool {
	return slices.ContainsFunc(t.Views, func(v session.View) bool { return v.ID == id })
}
