package session

import (
	"fmt"
	"slices"
	"strconv"

	"multichat/engine/config"
	"multichat/engine/proc"
)

// PortView is one of a session's ports, as status shows it.
type PortView struct {
	Name      config.PortName `json:"name"` // empty for the main one
	Port      int             `json:"port"`
	Listening bool            `json:"listening"`
	// UsedBy says who listens, if that is not the session itself.
	UsedBy string `json:"usedBy,omitempty"`
}

// Variable is the one that holds it.
func (p PortView) Variable() string {
	if p.Name == "" {
		return "PORT"
	}
	return p.Name.Variable()
}

// URL is where a web server on it is reached from this machine.
func (p PortView) URL() string { return "http://localhost:" + strconv.Itoa(p.Port) }

func (r Record) portViews() []PortView {
	views := append(make([]PortView, 0, 1+len(r.Ports)), PortView{Port: r.Port})
	for _, p := range r.Ports {
		views = append(views, PortView{Name: p.Name, Port: p.Port})
	}
	return views
}

// NoteListeners marks the ports that something listens on, and warns both
// sessions where one listens on another's. It touches no port.
func (s *Store) NoteListeners(views []View) {
	if len(views) == 0 {
		return
	}
	sockets, _ := proc.Listening() // a status without the marks is still worth having
	if len(sockets) == 0 {
		return
	}
	reserved := map[int]portClaim{}
	for _, c := range s.portClaims() {
		// Of several on one port, the others are over. Few ports are listened on, so few are tried.
		if slices.ContainsFunc(sockets, func(socket proc.Socket) bool { return socket.Port() == c.port }) && !hasPort(views, c.port) && s.counts(c) {
			reserved[c.port] = c
		}
	}
	for _, view := range views {
		for _, p := range view.Ports {
			reserved[p.Port] = portClaim{claim: claim{view.Slot, p.Port, view.ID}}
		}
	}
	for _, l := range s.listeners(sockets, reserved) {
		noteListener(views, l, reserved[l.Port].id, s.callSession)
	}
}

func hasPort(views []View, port int) bool {
	return slices.ContainsFunc(views, func(v View) bool {
		return slices.ContainsFunc(v.Ports, func(p PortView) bool { return p.Port == port })
	})
}

// noteListener enters one socket, on a port of owner's. call names a session.
func noteListener(views []View, l listener, owner ID, call func(ID) string) {
	process := fmt.Sprintf("%s (PID %d)", l.Program, l.Process.PID)
	var usedBy, warning string
	switch {
	case l.Session == owner:
	case l.Process.PID == 0:
		usedBy = "another account's process"
	case l.Session == "":
		usedBy = process + ", outside any session"
	default:
		intruder := call(l.Session)
		usedBy = process + " of " + intruder
		warning = fmt.Sprintf("%s listens on port %d, which is reserved for %s: its %s needs a port of its own, from multichat port NAME",
			intruder, l.Port, call(owner), process)
	}
	for i := range views {
		view := &views[i]
		if warning != "" && (view.ID == owner || view.ID == l.Session) && !slices.Contains(view.Warnings, warning) {
			view.Warnings = append(view.Warnings, warning)
		}
		if view.ID != owner || view.Account != "" && l.Process.PID == 0 { // a guest has seen its own processes
			continue
		}
		for j, p := range view.Ports {
			// A port can have a socket for each address. One that is not the session's is the news.
			if p.Port == l.Port && (!p.Listening || usedBy != "") {
				view.Ports[j].Listening, view.Ports[j].UsedBy = true, usedBy
			}
		}
	}
}

// callSession names a session of any of the user's homes.
func (s *Store) callSession(id ID) string {
	occupied, _ := s.occupied() // then it goes by its port's claim
	if i := slices.IndexFunc(occupied, func(c claim) bool { return c.id == id }); i >= 0 {
		return occupied[i].slot.String()
	}
	for _, c := range s.portClaims() {
		if c.id != id || !s.counts(c) {
			continue
		}
		if c.slot >= temporarySlot {
			return "a landing's or a race's check"
		}
		if home, present := s.Home.Neighbour(c.home); present {
			return fmt.Sprintf("%s of the home %s", c.slot, home.Dir)
		}
	}
	return string(id)
}

// PortWarnings are those of the session's row in the status that are about ports.
func (o *Owner) PortWarnings() []string {
	record := o.Record()
	own := []View{{Facts: Facts{ID: record.ID, Slot: record.Slot}, Ports: record.portViews()}}
	o.store.NoteListeners(own)
	return own[0].Warnings
}
