package session

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/locks"
)

// NamedPort is one of a session's further ports.
type NamedPort struct {
	Name config.PortName `json:"name"`
	Port int             `json:"port"`
	// Asked is set if it came of multichat port, and not of the project's settings.
	Asked bool `json:"asked,omitempty"`
}

// Assignment is its variable with its value.
func (p NamedPort) Assignment() string { return p.Name.Variable() + "=" + strconv.Itoa(p.Port) }

func findPort(ports []NamedPort, name config.PortName) (NamedPort, bool) {
	if i := slices.IndexFunc(ports, func(p NamedPort) bool { return p.Name.Variable() == name.Variable() }); i >= 0 {
		return ports[i], true
	}
	return NamedPort{}, false
}

// PortNumbers is all of a session's ports, the main one first.
func (r Record) PortNumbers() []int {
	numbers := []int{r.Port}
	for _, p := range r.Ports {
		numbers = append(numbers, p.Port)
	}
	return numbers
}

// withPorts is env with these further ports.
func withPorts(env []string, ports []NamedPort) []string {
	for _, p := range ports {
		env = environ.NoteAdded(environ.With(env, p.Name.Variable(), strconv.Itoa(p.Port)), p.Name.Variable())
	}
	return env
}

// wishedPorts is what a new owner needs: the project's names, and those that the
// session has asked for. Each has the number that it had, if it had one.
func wishedPorts(names []config.PortName, had []NamedPort) (wishes []NamedPort) {
	for _, name := range names {
		before, _ := findPort(had, name)
		wishes = append(wishes, NamedPort{name, before.Port, before.Asked})
	}
	for _, before := range had {
		if _, named := findPort(wishes, before.Name); before.Asked && !named {
			wishes = append(wishes, before)
		}
	}
	return wishes
}

// reserveAtStart gives a starting session its further ports, and adds their release to own. listed is as for allocate.
func (s *Store) reserveAtStart(ctx context.Context, record *Record, c claim, own *locks.Release) (listed func(), err error) {
	wishes := wishedPorts(s.Project(*record).Ports, record.Ports)
	if record.Ports = nil; len(wishes) == 0 {
		return func() {}, nil
	}
	return s.reserve(ctx, c, wishes, func(ports []NamedPort, release locks.Release) error {
		slot := *own
		record.Ports, *own = ports, func() { release(); slot() }
		return nil
	})
}

// portNotes tells a starting session of its further ports, and of those that have moved.
func portNotes(before, now []NamedPort) (notes []string) {
	var assignments []string
	for _, p := range now {
		if was, had := findPort(before, p.Name); had && was.Port != p.Port {
			notes = append(notes, fmt.Sprintf("Port %d was not free, so %s is now %d.", was.Port, p.Name.Variable(), p.Port))
		}
		assignments = append(assignments, p.Assignment())
	}
	if len(now) == 0 {
		return nil
	}
	return append(notes, "Further reserved ports: "+strings.Join(assignments, ", "))
}
