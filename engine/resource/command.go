package resource

import (
	"path"
	"slices"
	"strings"
	"time"

	"multichat/engine/agent"
	"multichat/engine/proc"
)

// A device that only the relay took is given back after so long with no connection, in case its command never ends.
const (
	commandPause = 30 * time.Minute
	// guessPause is for what may be no command at all, such as an agent's MCP server.
	guessPause = 2 * time.Minute
)

// agentStart is how long an agent takes to start its MCP servers.
const agentStart = 15 * time.Second

// A role is what a process does for those that it starts.
type role int

const (
	ordinary  role = iota
	script         // a shell that was given what to run
	prompt         // a shell that runs one command after another
	anAgent        // each child is a tool call
	resident       // began with the agent that is its parent, as an MCP server does
	hostedOne      // the program on the session's terminal, of which nothing more is known
)

// A command is the work that an adb client is a part of, as places in the client's lineage.
type command struct {
	top   int  // the process that lasts as long as the command
	typed bool // top's parent is a prompt, whose line may go on with other programs
	pause time.Duration
}

// commandOf goes up from the client, whose role is the first, to what gives out commands.
func commandOf(roles []role) command {
	for i, r := range roles {
		switch {
		case i == 0 && (r == prompt || r == anAgent), r == hostedOne:
			return command{top: i, pause: guessPause}
		case r == prompt:
			return command{top: i - 1, typed: true, pause: commandPause}
		case r == anAgent && roles[i-1] == resident:
			return command{top: i - 1, pause: guessPause}
		case r == anAgent:
			return command{top: i - 1, pause: commandPause}
		}
	}
	return command{top: len(roles) - 1, pause: commandPause}
}

// roleOf goes by a command line.
func roleOf(args []string) role {
	if len(args) == 0 {
		return ordinary
	}
	name := strings.TrimPrefix(bareName(args[0]), "-") // as a login shell has it
	has := func(words ...string) bool {
		return slices.ContainsFunc(args[1:], func(arg string) bool { return slices.Contains(words, strings.ToLower(arg)) })
	}
	operand := firstOperand(args[1:])
	var takesCommands bool
	switch {
	case slices.Contains(agent.Programs(), name):
		return anAgent
	case name == "node" || name == "bun" || strings.HasPrefix(name, "python"):
		if isAgentScript(operand) {
			return anAgent
		}
		return ordinary
	case name == "cmd":
		takesCommands = !slices.ContainsFunc(args[1:], func(arg string) bool { return strings.HasPrefix(strings.ToLower(arg), "/c") })
	case name == "pwsh" || name == "powershell":
		takesCommands = has("-noexit") || operand == "" || operand == "-"
	case slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "fish", "nu", "tcsh"}, name):
		takesCommands = operand == "" || has("-s")
	default:
		return ordinary
	}
	switch {
	case takesCommands:
		return prompt
	case slices.Contains(agent.Programs(), bareName(operand)) && !has("-c", "-lc", "-command"): // its launcher
		return anAgent
	}
	return script
}

// firstOperand passes over options, and the values of those with which shells are started.
func firstOperand(args []string) string {
	withValue := []string{"-o", "--rcfile", "--init-file", "-executionpolicy", "-ep", "-workingdirectory", "-wd", "-inputformat", "-outputformat"}
	for i := 0; i < len(args); i++ {
		if slices.Contains(withValue, strings.ToLower(args[i])) {
			i++
		} else if !strings.HasPrefix(args[i], "-") || args[i] == "-" {
			return args[i]
		}
	}
	return ""
}

// isAgentScript knows an agent by its script's name, or by that of its npm package.
func isAgentScript(script string) bool {
	_, inPackage, _ := strings.Cut(strings.ReplaceAll(script, `\`, "/"), "node_modules/")
	folders := strings.Split(inPackage, "/")
	return slices.ContainsFunc(agent.Programs(), func(name string) bool {
		return bareName(script) == name || slices.ContainsFunc(folders, func(folder string) bool {
			return folder == name || folder == name+"-code" || folder == name+"-cli" || folder == name+"-ai"
		})
	})
}

func bareName(file string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(file, `\`, "/")))
	name = strings.TrimPrefix(name, ".") // as npm's launchers hide the real program
	return strings.TrimSuffix(name, path.Ext(name))
}

// rolesOf gathers the roles of a lineage. hosted leads the session's terminal.
func rolesOf(lineage []proc.Process, hosted proc.Identity) []role {
	roles := make([]role, len(lineage))
	var above []string
	driven := false
	for i, p := range slices.Backward(lineage) {
		args := p.Args()
		// A launcher, such as Scoop's, passes its arguments on to the real shell.
		driven = p.IsDrivenShell() || driven && len(args) > 0 && len(above) > 0 && slices.Equal(args[1:], above[1:]) && roleOf(args) != ordinary
		isHosted := p.Identity == hosted
		if len(args) > 0 && args[0] == proc.KeeperName && isHosted && i > 0 {
			hosted, isHosted = lineage[i-1].Identity, false
		}
		switch roles[i], above = roleOf(args), args; {
		case driven:
			roles[i] = prompt
		case isHosted && roles[i] == ordinary:
			roles[i] = hostedOne
		case i+1 < len(lineage) && roles[i+1] == anAgent && (roles[i] == ordinary || roles[i] == script) && p.Began().Sub(lineage[i+1].Began()) < agentStart:
			roles[i] = resident
		}
	}
	return roles
}
