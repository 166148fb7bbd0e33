package proc

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const markPrefix = "MULTICHAT_GROUP_"

// Group is the processes that one owner started. It is plain data, so that the
// owner can record it and whoever finds the owner dead can stop them.
//
// A process that has left both its parent and its Unix session is a daemon and
// no member. Neither are the well-known shared daemons, on any system.
type Group struct {
	// Mark is a NAME=VALUE that members inherit. It is known before any of them
	// starts, so recording it leaves no gap.
	Mark      string   `json:"mark"`
	Leader    Identity `json:"leader,omitzero"`
	OSSession int      `json:"osSession,omitempty"` // 0 means any
	Dir       string   `json:"dir,omitempty"`
	// On Windows these two tell a member that has left the job from those of the
	// owner's other groups: a mark of this leader's own, and its handle of the job.
	LeaderMark string `json:"leaderMark,omitempty"`
	JobHandle  uint32 `json:"jobHandle,omitempty"`

	shell Identity // see Settle
}

// NewGroup is an empty group for children of this process. key, of letters and
// digits, must be unique to the owner.
func NewGroup(key string) Group {
	group := Marked(key)
	group.OSSession = ownOSSession()
	return group
}

// Marked is all that can be known of a group whose record is lost.
func Marked(key string) Group { return Group{Mark: markPrefix + strings.ToUpper(key) + "=1"} }

// Start runs cmd as the group's leader, on the caller's terminal.
func (g *Group) Start(cmd *exec.Cmd) error { return g.start(cmd, false) }

// StartIsolated runs cmd as the group's leader with no terminal, so that nothing
// in it can prompt the user or be hit by their Ctrl-C.
func (g *Group) StartIsolated(cmd *exec.Cmd) error { return g.start(cmd, true) }

// Adopt makes a child that was started by other means, with the mark and in a
// session of its own, the group's leader.
func (g *Group) Adopt(pid int, dir string) error {
	g.lead(pid, dir, true)
	return g.enclose()
}

func (g *Group) start(cmd *exec.Cmd, isolated bool) error {
	cmd.Env = append(cmd.Environ(), g.Mark)
	return g.launch(cmd, isolated)
}

func (g *Group) lead(pid int, dir string, isolated bool) {
	leader, _ := lookup(pid)
	g.Leader, g.Dir = leader.Identity, dir
	g.Leader.PID = pid // it may have finished already
	if isolated {
		g.OSSession = pid
	}
}

// Members lists the group's processes, oldest first.
func (g Group) Members() ([]Process, error) { return Members([]Group{g}) }

// Members lists the processes of several groups, oldest first.
func Members(groups []Group) ([]Process, error) {
	all, err := list()
	if err != nil {
		return nil, err
	}
	var roots []Process
	for _, g := range groups {
		roots = append(roots, g.roots(all)...)
	}
	return withDescendants(roots, all), nil
}

// withDescendants adds what roots started, and drops shared daemons with theirs,
// and this process with its console.
func withDescendants(roots, all []Process) []Process {
	members := descend(roots, all)
	var daemons []Process
	for _, p := range members {
		if p.isSharedDaemon() {
			daemons = append(daemons, p)
		}
	}
	spared, self := descend(daemons, all), os.Getpid()
	members = slices.DeleteFunc(members, func(p Process) bool {
		return p.PID == self || p.parent == self && p.HostsConsole() || slices.Contains(spared, p)
	})
	slices.SortFunc(members, func(a, b Process) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.PID, b.PID))
	})
	return members
}

func descend(roots, all []Process) []Process {
	children := map[int][]Process{}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p)
	}
	var found []Process
	seen := map[int]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if seen[p.PID] {
			continue
		}
		seen[p.PID] = true
		found = append(found, p)
		for _, child := range children[p.PID] {
			// On Windows an orphan keeps the number of its dead parent.
			if child.Start >= p.Start {
				queue = append(queue, child)
			}
		}
	}
	return found
}

// Spawned lists what a leader set going between two moments, with all that has
// come of it since: one command's share of a persistent shell. A zero until
// means up to now.
func (g Group) Spawned(since, until Moment) ([]Process, error) {
	members, err := g.Members()
	members = slices.DeleteFunc(members, func(p Process) bool { return p.Identity == g.Leader || p.Identity == g.shell })
	isMember := map[int]bool{}
	for _, p := range members {
		isMember[p.PID] = true
	}
	var roots []Process
	for _, p := range members {
		if !isMember[p.parent] && since.precedes(p) && (until == Moment{} || !until.precedes(p)) {
			roots = append(roots, p)
		}
	}
	return withDescendants(roots, members), err
}
