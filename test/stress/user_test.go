//go:build linux

package stress

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// tidy is a user who reviews finished sessions.
func (s *storm) tidy(dice *rand.Rand) {
	s.rest(dice, 300*time.Millisecond)
	id := s.someSession(dice)
	if id == "" {
		return
	}
	for _, args := range pick(dice, [][][]string{
		{{"merge", id}, {"cleanup", "--apply", id}},
		{{"merge", id, "--squash"}, {"cleanup", "--apply", id}},
		{{"cleanup", "--apply", id}},
		{{"discard", id, "--yes"}},
		{{"discard", id, "--yes"}, {"restore", id}},
		{{"restore", id}},
		{{"history"}, {"trash", "list"}},
	}) {
		var committed int
		s.locked(func() { committed = len(s.sessions[id].inGit) })
		if s.try(nil, args...) && args[0] == "merge" {
			s.locked(func() { s.sessions[id].merged = max(s.sessions[id].merged, committed) })
		}
	}
}

func (s *storm) resize(dice *rand.Rand) {
	s.rest(dice, 4*time.Second)
	s.try(nil, "capacity", strconv.Itoa(min(chats, chats-4+dice.IntN(10))))
}

func (s *storm) prompt(dice *rand.Rand) {
	s.rest(dice, 2*time.Second)
	if text := fmt.Sprint("prompt ", dice.Uint64()); s.try(nil, "room", "broadcast", "r", text) {
		s.locked(func() { s.prompts = append(s.prompts, text) })
	}
	if dice.IntN(4) == 0 {
		s.try(nil, "room", "retry", "r")
	}
}

// leaseMark and a session's ID are in the environment of all that runs under its leases.
const leaseMark = "STORM_LEASE="

// closeLeases is a user who closes a dead runner's lease, once its executor has ended too.
func (s *storm) closeLeases(dice *rand.Rand) {
	s.rest(dice, time.Second)
	var leases []struct{ ID, Session, State string }
	s.try(&leases, "lease", "list", "--json")
	for _, l := range leases {
		if l.State != "ACTIVE" && !slices.ContainsFunc(s.processes(), func(p process) bool { return p.has(leaseMark + l.Session) }) {
			s.try(nil, "lease", "close", l.ID)
		}
	}
}
