package shell

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// finished is what Desktop Commander takes for the end of a process.
const finished = "Process finished"

// promptFor ends in the one form that every Desktop Commander knows as a prompt.
func promptFor(name string) string { return name + ">>> " }

func banner(record session.Record) []string {
	w := record.Workspace
	title := fmt.Sprintf("[%s] ACTIVE | %s", record.Slot, w.Name())
	if record.Task != "" {
		title += " | " + record.Task
	}
	base := string(w.Base.SHA)
	if w.Base.Name != base {
		base = w.Base.Name + " @ " + base
	}
	runs := fmt.Sprintf("Shell: %s (%s lists the session's own commands)", record.Program, verbHelp)
	if record.Kind == session.KindRoom {
		runs = "Model: " + record.Program
	}
	return []string{
		title,
		"Session: " + string(record.ID),
		"Workspace: " + w.Path,
		"Branch: " + cmp.Or(string(w.Branch), "none"),
		"Base: " + cmp.Or(base, "none"),
		"Canonical ref: " + cmp.Or(string(w.CanonicalRef), "none"),
		fmt.Sprintf("Reserved port: %d", record.Port),
		runs,
	}
}

// name is the slot, or CHAT-0 for a start that has none yet.
func (c *conversation) name() string { return session.Slot(c.slot.Load()).String() }

func (c *conversation) paint(text string) string {
	if !c.live || c.runner == nil || c.Paint == nil {
		return text
	}
	return c.Paint(c.runner.record.Slot, text)
}

func (c *conversation) statusLine(fields ...string) string {
	project := "starting"
	if c.runner != nil {
		project = c.runner.record.Workspace.Name()
	}
	return c.paint("["+c.name()+"]") + " " + plain.Line(strings.Join(append([]string{project}, fields...), " | "))
}

func (c *conversation) readyLine(res result) string {
	if res.hasCode {
		return c.statusLine("READY", fmt.Sprintf("exit %d", res.code), c.dir)
	}
	return c.statusLine("READY", c.dir)
}

func (c *conversation) moreLine() string {
	return c.statusLine("MORE", "the command is unfinished", "send the rest or :cancel")
}

func (c *conversation) busyLine() string {
	state, advice := "RUNNING START", ":wait or :interrupt"
	if step, _ := c.step.Load().(string); step != "" {
		advice = step + " | " + advice
	}
	if c.runner != nil {
		switch doing, waiting := c.runner.doing(), c.runner.waiting(c.current.since); {
		case waiting != "":
			state = "WAIT " + waiting
		case c.started && doing.Class == classify.Ready: // between the steps of a task
			state = "RUNNING " + string(classify.Run)
		case c.started:
			state = "RUNNING " + string(doing.Class)
		}
	}
	if c.asking() {
		advice = "it waits for keys; :answer TEXT or :interrupt"
	} else if c.feed != nil && c.feed == c.current.feed {
		advice = "lines go to the program; :eof, :wait or :interrupt"
	}
	return c.statusLine(state, plain.Duration(time.Since(c.current.since)), advice)
}

const mostListed = 10

// list names tasks for a sentence.
func list(tasks []task) string { return listSome(tasks, len(tasks)) }

// listSome names count tasks by the first of them.
func listSome(first []task, count int) string {
	var names []string
	for _, t := range first[:min(len(first), mostListed)] {
		names = append(names, "`"+brief(t.String())+"`")
	}
	if count > len(names) {
		names = append(names, fmt.Sprintf("and %d more", count-len(names)))
	}
	return strings.Join(names, ", ")
}
