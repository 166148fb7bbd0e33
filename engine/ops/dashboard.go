package ops

import (
	"context"
	"slices"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
)

// Inbox is the sessions that want the user, oldest first.
func Inbox(views []session.View) []session.View { return session.Inbox(views) }

// TaskOf is the task of a session that is started with this prompt alone.
func TaskOf(prompt string) string { return agent.Task(prompt) }

// UsualAgent is an agent's name or command line, as it was typed in the start form.
type UsualAgent struct {
	Typed string `json:"agent"`
}

func usualAgentPath(e *engine.Engine) string { return e.Home.Path("usual-agent.json") }

// RememberAgent keeps it for every dashboard of this home.
var RememberAgent = Define(Spec{}, func(_ context.Context, e *engine.Engine, in UsualAgent) (Nothing, error) {
	return Nothing{}, state.Write(usualAgentPath(e), in)
})

// AgentChoice is what the start form offers.
type AgentChoice struct {
	Agents []config.Agent
	Usual  string // the last that was started if it still can be, or else the first
}

// OfferAgents searches the PATH.
var OfferAgents = Define(Spec{}, func(_ context.Context, e *engine.Engine, _ Nothing) (AgentChoice, error) {
	choice := AgentChoice{Agents: Agents(e.Settings.Current())}
	choice.Usual = choice.Agents[0].Name
	var last UsualAgent
	_ = state.Read(usualAgentPath(e), &last) // without it, the first will do
	if choice.Has(last.Typed) || canRun(last.Typed) {
		choice.Usual = last.Typed
	}
	return choice, nil
})

// Has reports whether an agent has that name.
func (c AgentChoice) Has(name string) bool {
	return slices.ContainsFunc(c.Agents, func(a config.Agent) bool { return a.Name == name })
}

func canRun(line string) bool {
	command, err := config.ParseCommand(line)
	if err != nil || len(command) == 0 {
		return false
	}
	_, err = proc.Find("", command[0])
	return err == nil
}
