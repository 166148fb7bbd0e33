package agent

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"multichat/engine/environ"
	"multichat/engine/proc"
)

// longestArgument leaves room on a Windows command line. A longer prompt is typed.
const longestArgument = 6000

// A Place is where a launch runs.
type Place struct {
	Dir     string
	Shared  bool   // other sessions may work in Dir too
	Scratch string // a folder of this run's own, which need not exist yet
	Env     []string
	Path    string // where the program was found
}

// A Run is one start of a Launch.
type Run struct {
	Place
	Args []string
	// Conversation is the one that it resumes, if that is known.
	Conversation string
	Began        time.Time
	// TookPrompt is set if the first prompt is among the Args, and need not be typed.
	TookPrompt bool
	// Forgets is set if there was a conversation, and this run cannot continue it.
	Forgets bool

	profile *Profile // nil for any other program
	added   [][]string
	refused []string
}

// Plan works out how to start l. prompt may be empty. refused is the flags that this version of the program was seen not to know.
func (l Launch) Plan(place Place, prompt string, refused []string) (*Run, error) {
	r := &Run{Place: place, Args: l.Args, Began: time.Now(), refused: refused}
	resumes := l.Prompted && len(l.Resume) > 0
	if resumes {
		r.Args = l.Resume
	}
	r.profile = profileOf(r.Args)
	r.Env = withoutNested(slices.Concat(r.Env, l.Env))
	r.keepSignIn(l.Keep)
	if p := r.profile; p != nil && (l.Name == "" || !p.converses(r.Args)) {
		r.profile = nil
	}
	if l.Prompted && !resumes && l.Name != "" {
		r.resume(l.Conversation)
	}
	hasPlace := l.Stays && slices.ContainsFunc(r.Args, holdsPrompt)
	if l.Prompted && !hasPlace || r.profile != nil && AsText(prompt) != prompt {
		prompt = "" // it is typed, once any conversation is back
	}
	if r.profile != nil && r.profile.Prepare != nil {
		if err := os.MkdirAll(r.Scratch, 0o700); err != nil {
			return nil, err
		}
		r.Setenv(ReportsVariable, r.reports())
		if err := r.profile.Prepare(r); err != nil {
			return nil, err
		}
	}
	r.givePrompt(prompt, hasPlace)
	return r, nil
}

func (r *Run) resume(conversation string) {
	var words []string
	if p := r.profile; p != nil {
		r.Args = p.lasting(slices.DeleteFunc(slices.Clone(r.Args), holdsPrompt))
		if conversation != "" || !r.Shared { // or the folder's latest may be another session's
			words = p.Resume(conversation)
		}
	}
	if r.Conversation, r.Forgets = conversation, len(words) == 0; !r.Forgets && !strings.HasPrefix(words[0], "-") {
		r.Args = slices.Concat(r.Args[:1], words, r.Args[1:]) // a command comes before its flags
	} else {
		r.Args = slices.Concat(r.Args, words)
	}
}

func (r *Run) givePrompt(prompt string, hasPlace bool) {
	p := r.profile
	var given []string
	// An agent takes one word for the name of a command, and a leading hyphen for a flag.
	fits := prompt != "" && len(prompt) <= longestArgument && (p == nil || strings.ContainsFunc(prompt, unicode.IsSpace))
	switch {
	case hasPlace:
		fits = prompt != "" && len(prompt) <= longestPlaced()
		given = slices.Clone(r.Args)
		for i, arg := range given {
			if arg == placeholder && strings.HasPrefix(prompt, "-") && !slices.Contains(given[:i], "--") {
				given[i] = " " + prompt
			} else if holdsPrompt(arg) {
				given[i] = strings.TrimSuffix(arg, placeholder) + prompt
			}
		}
		r.Args = r.withoutPlace()
	case p == nil || p.Prompt == nil || slices.ContainsFunc(p.parse(r.Args), p.isOnce):
		return
	default:
		given = slices.Concat(r.Args, p.Prompt(prompt))
	}
	if r.TookPrompt = fits && proc.Command(r.Path, given[1:]...).Err == nil; r.TookPrompt { // a batch file cannot take every text
		r.Args = given
	}
}

// longestPlaced is what one argument can hold on this system.
func longestPlaced() int {
	if runtime.GOOS == "windows" {
		return 4 * longestArgument
	}
	return 20 * longestArgument
}

// withoutPlace drops the prompt's placeholder, and a flag that is known to be there only for it.
func (r *Run) withoutPlace() (args []string) {
	for _, arg := range r.Args {
		if last := len(args) - 1; !holdsPrompt(arg) {
			args = append(args, arg)
		} else if p := r.profile; arg == placeholder && p != nil && among(p.Once, args[last]) && !among(p.Switches, args[last]) {
			args = args[:last]
		}
	}
	return args
}

// Add gives the program one flag, with its value if it has one.
func (r *Run) Add(words ...string) {
	if slices.Contains(r.refused, words[0]) || len(words) == 1 && r.Has(words[0]) {
		return
	}
	end := len(r.Args)
	if dashes := slices.Index(r.Args, "--"); dashes > 0 {
		end = dashes
	}
	r.Args, r.added = slices.Concat(r.Args[:end], words, r.Args[end:]), append(r.added, words)
}

// HasProfile reports whether it is one of the agents that are known.
func (r *Run) HasProfile() bool { return r.profile != nil }

// Has reports whether the command line has a flag.
func (r *Run) Has(flag string) bool {
	return slices.ContainsFunc(r.Args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
}

// Refused is a flag that was added, and that the program says it does not know, as an older or a newer version may.
func (r *Run) Refused(last Screen) (flag string) {
	for _, line := range last.Lines {
		for _, words := range r.added {
			if strings.Contains(line, "unexpected argument '"+words[0]+"'") || strings.Contains(line, "unknown option '"+words[0]+"'") {
				return words[0]
			}
			// Gemini CLI restarts itself when a folder is trusted, and finds its own ID taken. A new one will do, once.
			if taken := words[0] + " taken"; strings.Contains(line, "Error starting session: Session ID") && words[0] == "--session-id" && !slices.Contains(r.refused, taken) {
				return taken
			}
		}
	}
	return ""
}

var lostConversation = pattern(`No conversation found|No saved session found|Invalid session identifier|No previous sessions found|Session not found`)

// Lost reports whether the program has said that it no longer has the conversation.
func (r *Run) Lost(last Screen) bool {
	return lastLine(last.tail(longestQuestion), lostConversation) >= 0
}

// Getenv is a variable as the program will have it.
func (r *Run) Getenv(name string) string { return environ.Get(r.Env, name) }

// Setenv gives the program a variable.
func (r *Run) Setenv(name, value string) { r.Env = environ.With(slices.Clone(r.Env), name, value) }

// home is the folder in which the agent keeps its own files: what variable names, or else the user's own.
func (r *Run) home(variable string, usual ...string) string {
	if dir := r.Getenv(variable); dir != "" {
		return dir
	}
	dir, _ := os.UserHomeDir() // without one, nothing is found there
	return filepath.Join(append([]string{dir}, usual...)...)
}

// withoutNested takes away the signs of an agent that started this session, since they make another refuse to start.
func withoutNested(env []string) []string {
	signs := []string{ReportsVariable}
	for _, p := range profiles() {
		signs = append(signs, strings.Fields(p.Nested)...)
	}
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(signs, name)
	})
}

// keepSignIn gives back what a session's processes lose because a model backend names it too.
func (r *Run) keepSignIn(patterns []string) {
	if r.profile != nil {
		patterns = slices.Concat(patterns, r.profile.SignIn(r))
	}
	for _, pair := range environ.Starters() {
		name, value, _ := strings.Cut(pair, "=")
		matches := func(pattern string) bool {
			match, _ := path.Match(strings.ToUpper(pattern), strings.ToUpper(name))
			return match
		}
		if _, has := environ.Lookup(r.Env)(name); !has && !strings.HasPrefix(name, "MULTICHAT_") && slices.ContainsFunc(patterns, matches) {
			r.Setenv(name, value)
		}
	}
}
