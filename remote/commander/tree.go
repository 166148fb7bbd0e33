package commander

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"multichat/engine/proc"
)

const (
	// deviceGrace is Desktop Commander's time to tell its server that it is going.
	// It gives up by itself after 5 s.
	deviceGrace = 6 * time.Second
	// stopGrace is what the rest of the tree has, and lets sessions record their end.
	stopGrace = 2 * time.Second
)

// Tree is the processes of one run of Desktop Commander. But for the key, it is
// as the guard reported it: never signal or spare what another account names.
type Tree struct {
	Key   string     `json:"key"` // recorded before anything starts
	Group proc.Group `json:"group,omitzero"`
	// Browser was opened for the sign-in. It is the user's, and no member.
	Browser []proc.Identity `json:"browser,omitempty"`
}

// all goes by the mark too, since a command that made itself a daemon has left
// the group and is still the chat's.
func (t Tree) all() ([]proc.Process, error) {
	groups := []proc.Group{proc.Marked(t.Key)}
	if t.Group.Mark != "" {
		groups = append(groups, t.Group)
	}
	return proc.Members(groups)
}

func (t Tree) members() ([]proc.Process, error) { return proc.Except(t.all, t.inBrowser)() }

func (t Tree) inBrowser(p proc.Process) bool { return slices.Contains(t.Browser, p.Identity) }

var remoteMode = regexp.MustCompile(`desktop-commander.*\bremote\W*$`)

// runsRemoteMode is true of the device, and of npx and the shells that lead to it.
func runsRemoteMode(p proc.Process) bool { return remoteMode.MatchString(strings.Join(p.Args(), " ")) }

// servesChats is true of the device's local server, which starts whatever a chat does.
func servesChats(p proc.Process) bool { return p.Getenv("DC_REMOTE_DEVICE") != "" }

// device finds the process that is connected to the server.
func (t Tree) device() []proc.Process {
	line, _ := proc.Except(t.members, servesChats)()
	line = slices.DeleteFunc(line, func(p proc.Process) bool { return !runsRemoteMode(p) })
	return slices.DeleteFunc(slices.Clone(line), func(p proc.Process) bool {
		return slices.ContainsFunc(line, func(other proc.Process) bool { return other.ChildOf(p) })
	})
}

// stop ends the tree in good order. The device is asked first, alone and once:
// it takes a second request, such as the one that npx would pass on, for "quit
// now", and its server would go on showing it as online.
func (t Tree) stop(asked proc.Ledger) error {
	known, _ := t.members() // the device's end cuts some lines of descent
	none := func() ([]proc.Process, error) { return nil, nil }
	// One that is left is named with the rest.
	_, _ = proc.Stopper{Grace: deviceGrace, Ledger: asked, Bystanders: t.all}.Stop(proc.Including(t.device(), none))
	now, _ := t.members()
	lost := slices.DeleteFunc(known, func(p proc.Process) bool {
		return slices.ContainsFunc(now, func(member proc.Process) bool { return member.Identity == p.Identity })
	})
	return stopRest(proc.Including(lost, t.members))
}
