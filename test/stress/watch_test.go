//go:build linux

package stress

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"multichat/test/rig"
)

// watchSlots compares status with what the chats know.
func (s *storm) watchSlots(dice *rand.Rand) {
	s.rest(dice, time.Second)
	var before []*chat
	s.locked(func() {
		for _, promise := range s.sessions {
			if promise.live != nil {
				before = append(before, promise.live)
			}
		}
	})
	dead := slices.DeleteFunc(slices.Clone(before), func(c *chat) bool { return !c.reaped.Load() })
	var status rig.Status
	if !s.try(&status, "status", "--json") {
		return
	}
	for _, c := range before {
		i := slices.IndexFunc(status.Sessions, func(row rig.Row) bool { return row.ID == c.ID })
		switch {
		case !c.going.Load() && (i < 0 || status.Sessions[i].Slot != c.Slot || status.Sessions[i].Port != c.Port) && !c.gaveUp():
			s.breach(1, "%s is alive in CHAT-%d with port %d, and status has it elsewhere or not at all", c.ID, c.Slot, c.Port)
		case slices.Contains(dead, c) && i >= 0 && status.Sessions[i].PID == c.cmd.Process.Pid && status.Sessions[i].State == "FREE":
			s.breach(1, "%s is dead, and status calls it ready", c.ID)
		}
	}
}

// watchRecords reads as any other process may, at any instant.
func (s *storm) watchRecords(dice *rand.Rand) {
	s.rest(dice, 100*time.Millisecond)
	for _, path := range glob(s.state(pick(dice, records))) {
		if data, err := os.ReadFile(path); err == nil && !json.Valid(data) && !s.isDamaged(path) {
			s.breach(4, "%s holds %q", path, data)
		}
	}
}

func (s *storm) isDamaged(path string) (damaged bool) {
	s.locked(func() { damaged = s.damaged[path] })
	return damaged
}

func isWhole(path string) bool {
	data, _ := os.ReadFile(path)
	return json.Valid(data)
}
