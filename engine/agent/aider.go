package agent

import (
	"slices"
	"strings"
)

// Aider reads lines at a prompt, and works whenever that is away. It keeps one conversation for each
// repository, which has no ID. This follows its source at 0.86, and has never met the real program.
func aider() *Profile {
	return &Profile{
		Program: "aider",
		Errands: "-m --msg --message -f --message-file --apply --apply-clipboard-edits --commit --lint --test --exit --gui --browser --list-models --models " +
			"--show-repo-map --show-prompts --just-check-update --upgrade --update --install-main-branch --shell-completions",
		Switches: "--restore-chat-history --no-restore-chat-history",
		Once:     "--restore-chat-history --no-restore-chat-history --load",
		Folder:   true, // its bare arguments are files, which a resume keeps too
		Resume:   func(string) []string { return []string{"--restore-chat-history"} },
		SignIn:   variables(anyProvider + " AIDER_*"),
		Watch: func(*Run) func(Screen) Sight {
			var wasReady bool
			return func(s Screen) Sight {
				sight := readAider(s)
				// Until its first prompt it is starting, and once Enter is pressed there it may print nothing for long.
				wasReady = wasReady || sight.Ready
				sight.Busy = wasReady && !sight.Ready && sight.Question == ""
				return sight
			}
		},
	}
}

var (
	aiderPrompt      = pattern(`^([a-z-]+ ?)?(multi)?>( |$)`)
	aiderAsks        = pattern(`\(Y\)es/\(N\)o.*\[\w+\]:\s*\w*$`)
	aiderInterrupted = pattern(`^\^C (again to exit|KeyboardInterrupt)`)
)

func readAider(s Screen) Sight {
	above := s.Lines[:min(s.Row, len(s.Lines))]
	// A long question wraps, and what it is about is printed just before it.
	if wrapped := strings.Join(above[max(len(above)-1, 0):], "") + s.Before; !isBlank(s.Before) && aiderAsks().MatchString(wrapped) {
		return Sight{Question: unframed(s.Lines[max(len(above)-3, lastLine(above, aiderPrompt)+1):])}
	}
	if !aiderPrompt().MatchString(s.Before) {
		return Sight{}
	}
	turn := above[lastLine(above, aiderPrompt)+1:]
	draft := s.Row < len(s.Lines) && !isBlank(aiderPrompt().ReplaceAllString(s.Lines[s.Row], ""))
	return Sight{Ready: true, Resting: true, Draft: draft, Finished: !draft && !slices.ContainsFunc(turn, aiderInterrupted().MatchString)}
}
