package agent

import (
	"slices"
	"strings"
)

// A Profile is all that is particular to one agent's program.
type Profile struct {
	Program string // its name on the PATH

	// What is known of its command line. Each is words with spaces between them.
	Errands  string // the commands and flags with which it holds no conversation on a screen
	Switches string // the flags that take no value
	Once     string // the flags that give a prompt or choose a conversation, which a resume leaves out
	// Folder is set if a bare argument names a folder. Otherwise it is a prompt, or a command such as resume.
	Folder bool
	// Picks is set if it runs a command such as /new only from its list of completions.
	Picks bool

	// Prompt is the arguments that give a first prompt. If it is nil, the prompt is typed.
	Prompt func(text string) []string
	// Resume is the arguments that continue a conversation. If its ID was never told, id is
	// empty, and they may continue the folder's latest. With none, a new one begins.
	Resume func(id string) []string
	// SignIn is the variables that it signs in with, as patterns for path.Match.
	SignIn func(*Run) []string
	// Nested is the variables by which it tells its own children that they are inside it.
	Nested string

	// Prepare, if set, adds what keeps sessions apart and what makes it report its state.
	Prepare func(*Run) error
	// Watch returns what reads one run's state. It is called a few times a second while the agent is busy or prints.
	Watch func(*Run) func(Screen) Sight
}

func profiles() []*Profile {
	return []*Profile{claude(), codex(), gemini(), opencode(), aider(), copilot(), qwen()}
}

// Programs lists the agents to look for on the PATH: those with a profile, and then other well-known ones.
func Programs() (names []string) {
	for _, p := range profiles() {
		names = append(names, p.Program)
	}
	return append(names, "cursor-agent", "amp", "goose", "crush")
}

func profileOf(args []string) *Profile {
	for _, p := range profiles() {
		if len(args) > 0 && programName(args[0]) == p.Program {
			return p
		}
	}
	return nil
}

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func variables(words string) func(*Run) []string {
	return func(*Run) []string { return strings.Fields(words) }
}

// anyProvider is the variables of an agent that works with every maker's models.
const anyProvider = "*_API_KEY *_API_TOKEN *_AUTH_TOKEN HF_TOKEN GITHUB_TOKEN AWS_*"

// An argument is a flag with its value, or a bare word.
type argument struct {
	flag  string // empty for a bare word
	words []string
}

// parse takes an unknown flag to have a value, since a value that is dropped does more harm than a word that is kept.
func (p *Profile) parse(args []string) (all []argument) {
	for i := 1; i < len(args); i++ {
		word, last := args[i], len(all)-1
		flag, _, joined := strings.Cut(word, "=")
		isValue := func(next int) bool { return next < len(args) && !strings.HasPrefix(args[next], "-") }
		switch {
		case word == "--":
			return append(all, argument{words: args[i:]})
		case !strings.HasPrefix(word, "-") && last >= 0 && among(listFlags, all[last].flag) && len(all[last].words) > 1:
			all[last].words = append(slices.Clone(all[last].words), word)
		case !strings.HasPrefix(word, "-"):
			all = append(all, argument{words: args[i : i+1]})
		case joined || among(p.Switches, flag) || !isValue(i+1):
			all = append(all, argument{flag, args[i : i+1]})
		default:
			all = append(all, argument{flag, args[i : i+2]})
			i++
		}
	}
	return all
}

// listFlags take every word up to the next flag.
const listFlags = "--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --betas --mcp-config --include-directories --extensions --allowed-mcp-server-names"

func (p *Profile) converses(args []string) bool {
	all := p.parse(args)
	first := slices.IndexFunc(all, func(a argument) bool { return a.flag == "" })
	return (first < 0 || !among(p.Errands, all[first].words[0])) &&
		!slices.ContainsFunc(all, func(a argument) bool { return among(p.Errands+" --help -h --version", a.flag) })
}

func (p *Profile) isOnce(a argument) bool { return among(p.Once, a.flag) || a.flag == "" && !p.Folder }

// lasting is the command line without what would give a prompt again, or choose another conversation.
func (p *Profile) lasting(args []string) []string {
	kept := args[:1:1]
	for _, a := range slices.DeleteFunc(p.parse(args), p.isOnce) {
		kept = append(kept, a.words...)
	}
	return kept
}
