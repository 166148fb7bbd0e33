package ops

import (
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/proc"
)

// Agents lists the programs to offer: the user's own, the well-known ones that
// are on the PATH, and last the user's shell, which has no command.
func Agents(settings config.Settings) []config.Agent {
	agents := slices.Clone(settings.Agents)
	for _, name := range []string{"claude", "codex", "gemini", "opencode", "aider", "copilot", "cursor-agent", "amp", "goose", "crush", "qwen"} {
		listed := slices.ContainsFunc(agents, func(agent config.Agent) bool {
			return strings.EqualFold(agent.Name, name) || slices.Equal(agent.Command, config.Command{name})
		})
		if _, err := proc.Find("", name); err == nil && !listed {
			agents = append(agents, config.Agent{Name: name, Command: config.Command{name}})
		}
	}
	return append(agents, config.Agent{Name: "shell"})
}

func agentCommand(settings config.Settings, name string) (config.Command, error) {
	var names []string
	for _, agent := range Agents(settings) {
		if names = append(names, agent.Name); strings.EqualFold(agent.Name, name) {
			return agent.Command, nil
		}
	}
	return nil, fault.Invalid("AGENT_NOT_FOUND", "there is no agent %q", name).Next("Name one of: %s. The agents setting adds your own.", strings.Join(names, ", "))
}
