package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Copilot CLI shows progress only to terminals that it knows by name, so its state is read from its
// last line. A hook names its conversation, and its own record of that has the turns.
func copilot() *Profile {
	return &Profile{
		Program: "copilot",
		Errands: "-p --prompt -v --acp --environment-host app login help init config update version workflow sessions memories plugin mcp " +
			"skill instruction lsp sandbox completion",
		Switches: "--continue --fleet --allow-all --allow-all-tools --allow-all-paths --allow-all-urls --yolo --autopilot --plan --banner " +
			"--experimental --screen-reader --remote --no-color --no-mouse --no-ask-user --no-auto-update --no-custom-instructions",
		Once:   "-i --interactive --fleet -r --resume --continue --session-id --connect -n --name",
		Prompt: func(text string) []string { return []string{"--interactive=" + text} },
		Resume: func(id string) []string {
			if id == "" { // --continue may take another worktree's
				return nil
			}
			return []string{"--session-id=" + id}
		},
		SignIn:  variables("COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN COPILOT_PROVIDER_*"),
		Nested:  "COPILOT_CLI COPILOT_AGENT_SESSION_ID COPILOT_LOADER_PID COPILOT_CLI_RESOLVED_DIST_DIR COPILOT_CLI_BINARY_VERSION",
		Prepare: addCopilotHook,
		Watch: func(r *Run) func(Screen) Sight {
			turns := &copilotTurns{hooks: journal{path: r.reports()}, dir: filepath.Join(r.home("COPILOT_HOME", ".copilot"), "session-state"), last: r.Began}
			return func(s Screen) Sight {
				sight := readCopilot(s)
				sight.Events = turns.read()
				return sight
			}
		},
	}
}

func addCopilotHook(r *Run) error {
	dir := filepath.Join(r.Scratch, "multichat")
	r.Add("--plugin-dir", dir)
	hooks := `{"version":1,"hooks":{"userPromptSubmitted":[{"type":"command","command":"multichat ` + ReportCommand + `"}]}}`
	return errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "plugin.json"), []byte(`{"name":"multichat"}`), 0o600),
		os.WriteFile(filepath.Join(dir, "hooks.json"), []byte(hooks), 0o600))
}

// copilotTurns follows the record of the conversation that was last prompted.
type copilotTurns struct {
	hooks, record journal
	dir, id       string
	// last is the time of the latest event. A resumed record has older ones, and it is written afresh when a prompt is taken back.
	last time.Time
}

func (c *copilotTurns) read() (events []Event) {
	follow(&c.hooks, func(hook struct{ SessionID, AgentID string }) {
		if hook.AgentID == "" && hook.SessionID != c.id && filepath.IsLocal(hook.SessionID) {
			c.id, c.record = hook.SessionID, journal{path: filepath.Join(c.dir, hook.SessionID, "events.jsonl")}
		}
	})
	follow(&c.record, func(record copilotRecord) {
		if event := record.event(); event.Kind != "" && record.Timestamp.After(c.last) {
			event.Conversation, c.last = c.id, record.Timestamp
			events = append(events, event)
		}
	}, `"user.message"`, `"assistant.message"`, `"session.error"`, `"abort"`)
	return events
}

type copilotRecord struct {
	Type, AgentID string
	Timestamp     time.Time
	Data          struct {
		Content, Message string
		ToolRequests     []struct{}
	}
}

func (r copilotRecord) event() Event {
	switch {
	case r.AgentID != "": // a subagent's
	case r.Type == "user.message", r.Type == "assistant.message" && len(r.Data.ToolRequests) > 0:
		return Event{Kind: Began}
	case r.Type == "assistant.message", r.Type == "session.error":
		return Event{Kind: Ended, Reply: cmp.Or(r.Data.Content, r.Data.Message)}
	case r.Type == "abort":
		return Event{Kind: Stopped}
	}
	return Event{}
}

var (
	copilotBusy  = pattern(`^ [○◎◉●] .*\besc (esc|again to|cancel|interrupt)|Waiting for background agents`)
	copilotRests = pattern(`/ commands|\? help|@ files`)
)

func readCopilot(s Screen) Sight {
	busy := s.Progress || strings.Contains(s.Title, "Waiting for background agents")
	_, draft, ready := s.ruledInput("❯")
	if !ready {
		if _, _, inShellMode := s.ruledInput("!"); inShellMode {
			return Sight{Busy: busy, Ready: true, Draft: true}
		}
		return Sight{Busy: busy, Question: s.dialog()}
	}
	footer := s.Lines[lastLine(s.Lines, ruleLine)+1:]
	// A server that it has left running is no part of the turn.
	serves := strings.Contains(strings.Join(footer, " "), "Waiting for background shells")
	busy = !serves && (busy || lastLine(footer, copilotBusy) >= 0)
	return Sight{Busy: busy, Ready: true, Draft: draft, Resting: !busy && (serves || lastLine(footer, copilotRests) >= 0)}
}
