package ops

import (
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/proc"
)

// Agents lists the programs to offer: the user's own, the well-known ones that
// are on the PATH, and last the user's shell, which has no command.
func Agents(settings config.Settings) []config.Agent {
	agents := slices.Clone(settings.Agents)
	for _, name := range agent.Programs() {
		listed := slices.ContainsFunc(agents, func(entry config.Agent) bool {
			return strings.EqualFold(entry.Name, name) || slices.Equal(entry.Command, config.Command{name})
		})
		if _, err := proc.Find("", name); err == nil && !listed {
			agents = append(agents, config.Agent{Name: name, Command: config.Command{name}})
		}
	}
	return append(agents, config.Agent{Name: "shell"})
}

func namedAgent(settings config.Settings, name string) (agent.Launch, error) {
	var names []string
	for _, entry := range Agents(settings) {
		if names = append(names, entry.Name); strings.EqualFold(entry.Name, name) {
			return agent.Named(entry)
		}
	}
	return agent.Launch{}, fault.Invalid("AGENT_NOT_FOUND", "there is no agent %q", name).Next("Name one of: %s. The agents setting adds your own.", strings.Join(names, ", "))
}
