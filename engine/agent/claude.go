package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Claude Code reports its turns through hooks. They miss Esc and every dialog, which the screen shows.
func claude() *Profile {
	return &Profile{
		Program: "claude",
		Errands: "-p --print -v --bg --background --desktop accept-program agents auth auto-mode config doctor gateway import install logs mcp " +
			"plugin plugins purge respawn rm setup-token stop kill ultrareview update upgrade",
		Switches: "-c --continue --fork-session --dangerously-skip-permissions --allow-dangerously-skip-permissions --verbose --ide --chrome " +
			"--no-chrome --bare --brief --restricted --safe-mode --strict-mcp-config --disable-slash-commands --ax-screen-reader",
		Once:   "-c --continue -r --resume --session-id --fork-session --from-pr --teleport",
		Prompt: func(text string) []string { return []string{"--", text} },
		Resume: func(id string) []string {
			if id == "" {
				return []string{"--continue"}
			}
			return []string{"--resume", id}
		},
		SignIn:  variables("ANTHROPIC_* CLAUDE_CODE_OAUTH_TOKEN AWS_*"),
		Nested:  "CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION CLAUDE_PID CLAUDE_PROJECT_DIR",
		Prepare: addClaudeHooks,
		Watch: func(r *Run) func(Screen) Sight {
			reports := &journal{path: r.reports()}
			return func(s Screen) Sight {
				sight := readClaude(s)
				follow(reports, func(hook claudeHook) { sight.Events = append(sight.Events, hook.event()) })
				return sight
			}
		},
	}
}

// addClaudeHooks adds to the user's own. Only one --settings counts, so beside theirs the hooks come as a plugin.
func addClaudeHooks(r *Run) error {
	var hooks []string
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop", "StopFailure"} {
		hooks = append(hooks, fmt.Sprintf(`%q:[{"hooks":[{"type":"command","command":"multichat %s"}]}]`, event, ReportCommand))
	}
	file := filepath.Join(r.Scratch, "multichat", "hooks", "hooks.json")
	if r.Has("--settings") {
		r.Add("--plugin-dir", filepath.Join(r.Scratch, "multichat"))
	} else {
		r.Add("--settings", file)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(`{"hooks":{`+strings.Join(hooks, ",")+`}}`), 0o600))
}

type claudeHook struct {
	Name    string       `json:"hook_event_name"`
	Session string       `json:"session_id"`
	Source  string       `json:"source"`
	Reply   string       `json:"last_assistant_message"`
	Tasks   []claudeTask `json:"background_tasks"`
}

type claudeTask struct{ Type, Status string }

func (h claudeHook) event() Event {
	// A server that it has left running is no part of the turn.
	helped := slices.ContainsFunc(h.Tasks, func(t claudeTask) bool { return t.Status == "running" && t.Type != "shell" && t.Type != "monitor" })
	switch {
	case h.Name == "SessionStart" && h.Source != "resume": // with no prompt yet, it could not be resumed
		return Event{}
	case h.Name == "UserPromptSubmit", h.Name == "Stop" && helped:
		return Event{Kind: Began, Conversation: h.Session}
	case h.Name == "Stop", h.Name == "StopFailure":
		return Event{Kind: Ended, Conversation: h.Session, Reply: h.Reply}
	}
	return Event{Conversation: h.Session}
}

var (
	claudeSpinner     = pattern(`^[·✢✳✶✻✽*] (\S.*…|Waiting for \d+ background)`)
	claudeInterrupted = pattern(`⎿.*(Interrupted|User (rejected|declined))`)
)

func readClaude(s Screen) Sight {
	busy := spinnerTitle().MatchString(s.Title) || s.Progress
	row, draft, ready := s.ruledInput("❯")
	if !ready {
		_, _, inShellMode := s.ruledInput("!")
		if inShellMode {
			return Sight{Busy: busy, Ready: true, Draft: true}
		}
		return Sight{Busy: busy, Question: s.dialog()}
	}
	if pointedChoice().MatchString(s.Lines[row]) && lastLine(s.tail(2), dialogKeys) >= 0 {
		return Sight{Question: cmp.Or(s.dialogAt(row-1), s.dialog())}
	}
	calm, above := strings.HasPrefix(s.Title, "✳"), Screen{Lines: s.Lines[:row]}.tail(3)
	if !calm {
		busy = busy || lastLine(s.Lines[row+1:], workingLine) >= 0 || s.Quiet < Silence && lastLine(above, claudeSpinner) >= 0
	}
	// It looks the same while it holds a question back from someone who has just typed. Esc leaves a word, or the prompt on its line.
	return Sight{Busy: busy, Ready: true, Draft: draft, Resting: calm && (draft || lastLine(above, claudeInterrupted) >= 0)}
}
