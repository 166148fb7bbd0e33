package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
)

// A Launch is what a session hosts. Its record keeps it, so that it can be started again.
type Launch struct {
	// Name is empty for a program that is no agent.
	Name string `json:"name,omitempty"`
	// Args is the program and its arguments, without a prompt. It is empty for the user's shell.
	Args []string `json:"args,omitempty"`
	// Resume and Keep are those of its entry in the agents setting.
	Resume []string `json:"resume,omitempty"`
	Keep   []string `json:"keep,omitempty"`
	// Env is the variables that its command gave by way of env, which is left out of Args so that the profile applies.
	Env []string `json:"env,omitempty"`
	// Stays is set if the session outlives the agent.
	Stays bool `json:"stays,omitempty"`
	// Shell is set if no program was asked for, and Args is the user's shell.
	Shell bool `json:"shell,omitempty"`
	// Piped is set if it ran between a script's pipes, which cannot be had again.
	Piped bool `json:"piped,omitempty"`

	// Prompted is set once it has had a turn, and so has something to resume.
	Prompted bool `json:"prompted,omitempty"`
	// Conversation is the agent's own name for that, if it has told it.
	Conversation string `json:"conversation,omitempty"`
}

// placeholder stands for the first prompt in an agent's command.
const placeholder = "{prompt}"

// Named is the launch of an agent that was asked for by name.
func Named(entry config.Agent) (Launch, error) {
	if len(entry.Command) == 0 {
		return Launch{}, nil
	}
	for i, arg := range entry.Command {
		if strings.Contains(arg, placeholder) && (i == 0 || !holdsPrompt(arg)) {
			return Launch{}, fault.Invalid("AGENT_INVALID", "the command of %s has %s inside %q, where a shell could run the prompt", entry.Name, placeholder, arg).
				Next("Make it a whole argument, or write --flag=%s.", placeholder)
		}
	}
	launch := Hosted(entry.Command)
	launch.Name, launch.Resume, launch.Keep, launch.Stays = entry.Name, entry.Resume, entry.Keep, true
	return launch, nil
}

var assignment = pattern(`^\w+=`)

// Hosted is the launch of any command line. It is an agent's if a profile knows the program.
func Hosted(args []string) Launch {
	launch := Launch{Args: args}
	if len(args) > 2 && programName(args[0]) == "env" {
		program := 1 + slices.IndexFunc(args[1:], func(arg string) bool { return !assignment().MatchString(arg) || strings.HasPrefix(arg, "PATH=") })
		if profileOf(args[program:]) != nil {
			launch.Env, launch.Args = args[1:program], args[program:]
		}
	}
	if p := profileOf(launch.Args); p != nil && p.converses(launch.Args) {
		launch.Name = p.Program
	}
	return launch
}

// Remembers reports whether its next run will have a conversation to go on with.
func (l Launch) Remembers() bool {
	return l.Prompted && (len(l.Resume) > 0 || profileOf(l.Args) != nil)
}

// Words is the command line as people should see it.
func (l Launch) Words() []string {
	if !l.Stays {
		return l.Args
	}
	return slices.DeleteFunc(slices.Clone(l.Args), holdsPrompt)
}

func holdsPrompt(arg string) bool {
	flag, found := strings.CutSuffix(arg, "="+placeholder)
	return arg == placeholder || found && strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, " \t{")
}

func programName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	for _, suffix := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
