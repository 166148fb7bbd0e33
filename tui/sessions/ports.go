package sessions

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/session"
	"multichat/tui/kit"
)

// marked is text about a port. While something listens there it is a link, with a
// mark that is hollow if that is not the session's own.
func marked(p session.PortView, text string) kit.Line {
	switch {
	case !p.Listening:
		return kit.Muted.Of(text)
	case p.UsedBy != "":
		return kit.Warn.Of("○" + text).Linked(p.URL())
	}
	return kit.Good.Of("●" + text).Linked(p.URL())
}

func markedNumber(p session.PortView) kit.Line { return marked(p, strconv.Itoa(p.Port)) }

func (r row) listening() []session.PortView {
	return slices.DeleteFunc(slices.Clone(r.Ports), func(p session.PortView) bool { return !p.Listening })
}

func portCell(r row) kit.Line {
	if r.end != nil {
		return kit.Muted.Of("-")
	}
	return portList(r.Ports, 0)
}

// briefPortCell keeps those that listen for as long as it can, and counts the rest.
func briefPortCell(r row, width int) kit.Line {
	shown := r.listening()
	if len(shown) == 0 {
		shown = r.Ports[:min(len(r.Ports), 1)]
	}
	for len(shown) > 1 && portList(shown, len(r.Ports)-len(shown)).Width() > width {
		shown = shown[:len(shown)-1]
	}
	return portList(shown, len(r.Ports)-len(shown))
}

func portList(ports []session.PortView, more int) (l kit.Line) {
	for _, p := range ports {
		l = kit.Join(l, kit.Gap(min(len(l), 1)), markedNumber(p))
	}
	if more > 0 {
		l = kit.Join(l, kit.Muted.F(" +%d", more))
	}
	return l
}

// portSummary has their names too.
func (r row) portSummary() kit.Line {
	l := kit.Muted.Of("port ")
	for _, p := range r.Ports {
		if p.Name != "" {
			l = kit.Join(l, kit.Muted.F(", %s ", p.Name))
		}
		l = kit.Join(l, markedNumber(p))
	}
	return l
}

func (r row) portFacts() (facts []kit.Fact) {
	if len(r.Ports) == 0 {
		return []kit.Fact{{Label: "Port", Value: kit.Text.F("%d", r.Port)}}
	}
	for _, p := range r.Ports {
		facts = append(facts, kit.Fact{Value: portLine(p)})
		if p.UsedBy != "" {
			facts = append(facts, kit.Fact{Value: kit.Warn.Of("  by " + p.UsedBy)})
		}
	}
	facts[0].Label = "Port"
	return facts
}

func portLine(p session.PortView) kit.Line {
	l := kit.Text.F("%d", p.Port)
	if p.Listening {
		l = marked(p, " "+p.URL())
	}
	if p.Name != "" {
		l = kit.Join(l, kit.Muted.Of(" "+p.Variable()))
	}
	return l
}

// linkAction copies, since the user's browser may be at the other end of an SSH login.
func (c *controls) linkAction(r row) kit.Action {
	ports := r.listening()
	return kit.Bind("L", "copy link", "Copy the link to its server", func() tea.Cmd {
		copyLink := func(p session.PortView) tea.Cmd { return c.CopyShort("the link", p.URL()) }
		if len(ports) == 1 {
			return copyLink(ports[0])
		}
		const mostButtons = 6
		g := c.NewDialog("Copy which link?")
		var lines []kit.Line
		for i, p := range ports {
			lines = append(lines, portLine(p).Clickable(func() tea.Cmd { g.Dismiss(); return copyLink(p) }))
			if i < mostButtons {
				g.Buttons = append(g.Buttons, kit.Button{Label: strconv.Itoa(p.Port), Run: func() tea.Cmd { return copyLink(p) }})
			}
		}
		g.Buttons = append(g.Buttons, kit.Button{Label: "Cancel", Keys: "esc q"})
		return c.Ask(g.Saying(lines...))
	}).When(len(ports) > 0)
}
