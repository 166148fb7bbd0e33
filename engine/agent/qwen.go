package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Qwen Code has its state in its title, and copies its conversation to a file that it is given.
func qwen() *Profile {
	return &Profile{
		Program: "qwen",
		Errands: "-p --prompt -v --acp -l --list-extensions --json-schema auth board channel extensions hooks mcp review sandbox serve sessions update",
		Switches: "-c --continue --fork-session -d --debug -s --sandbox -y --yolo --bare --safe-mode --insecure --chat-recording --telemetry " +
			"--experimental-lsp --openai-logging --screen-reader",
		Once:   "-i --prompt-interactive -c --continue -r --resume --session-id --fork-session --worktree",
		Prompt: func(text string) []string { return []string{"--prompt-interactive=" + text} },
		Resume: func(id string) []string {
			if id == "" {
				return []string{"--continue"}
			}
			return []string{"--resume", id}
		},
		SignIn: variables(anyProvider),
		Nested: "QWEN_CODE QWEN_CODE_SESSION_ID QWEN_CODE_AGENT_ID QWEN_CODE_PROMPT_ID QWEN_CODE_PROJECT_DIR QWEN_CODE_NO_RELAUNCH " +
			"QWEN_CODE_LAUNCHER_PID QWEN_CODE_MESSAGING_SOCKET QWEN_CODE_MESSAGING_TOKEN",
		Prepare: func(r *Run) error {
			if !r.Has("--json-file") && !r.Has("--json-fd") {
				r.Add("--json-file", r.reports())
			}
			return nil
		},
		Watch: func(r *Run) func(Screen) Sight {
			return (&qwenTurns{reports: journal{path: r.reports()}}).read
		},
	}
}

// qwenLag is how far its file may trail its screen. It writes there only when it has nothing else to do.
const qwenLag = 5 * time.Second

type qwenTurns struct {
	reports journal
	latest  EventKind
	awaits  bool // it was at work, and has shown no sign of having been stopped since
}

func (q *qwenTurns) read(s Screen) Sight {
	sight := readQwen(s)
	follow(&q.reports, func(record qwenRecord) {
		if event := record.event(); event.Kind != "" {
			sight.Events, q.latest, q.awaits = append(sight.Events, event), event.Kind, true
		}
	}, `"type":"user"`, `"type":"assistant"`)
	entry := "◆" // a long answer has scrolled its mark away
	if row := lastLine(s.Lines, qwenEntry); row >= 0 {
		entry = strings.TrimSpace(s.Lines[row])
	}
	cancelled := strings.Contains(entry, "Request cancelled")
	switch {
	case sight.Busy || !sight.Ready:
		q.awaits = q.awaits || sight.Busy
	case q.latest == Ended && cancelled: // an answer that was cut short is copied like a whole one
		sight.Events, q.latest = append(sight.Events, Event{Kind: Stopped}), Stopped
	case q.latest == Began:
		// After Esc the answer on the screen is the one before, and the prompt is back on the line. A refused call has a dash.
		q.awaits = q.awaits && !cancelled && !strings.HasPrefix(entry, "-") && !sight.Draft && s.Quiet < qwenLag
		sight.Busy = q.awaits
	}
	return sight
}

type qwenRecord struct {
	Type    string
	Session string `json:"session_id"`
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		Content []struct{ Type, Text string }
	}
}

func (r qwenRecord) event() Event {
	var text []string
	for _, part := range r.Message.Content {
		switch part.Type {
		case "text":
			text = append(text, part.Text)
		case "tool_use": // so the text just before it was no answer
			return Event{Kind: Began, Conversation: r.Session}
		}
	}
	switch {
	case len(text) == 0 || r.Parent != "":
	case r.Type == "user":
		return Event{Kind: Began, Conversation: r.Session}
	case r.Type == "assistant":
		return Event{Kind: Ended, Conversation: r.Session, Reply: strings.Join(text, "")}
	}
	return Event{}
}

var (
	qwenAsks   = pattern(`^\s*\? \S`)
	qwenWaits  = pattern(`Waiting for user confirmation`)
	qwenBusy   = pattern(`esc to cancel\)`)
	qwenHelped = pattern(`\d+ (local agent|workflow)s?($|[, ]($|[^p]))`) // but not "paused"
	qwenEntry  = pattern(`^  ([>◆✕✓-]|●\S* Request cancelled)`)
)

func readQwen(s Screen) Sight {
	s.Lines = slices.Clone(s.Lines)
	for i, line := range s.Lines {
		s.Lines[i] = strings.TrimRight(line, " █│") // its scroll bar
	}
	if blocked := strings.HasPrefix(s.Title, "✳"); blocked || lastLine(s.tail(2), qwenWaits) >= 0 {
		lines := slices.DeleteFunc(s.Lines, qwenWaits().MatchString)
		if s.Lines = lines; s.dialog() == "" && s.Quiet < Silence {
			return Sight{Busy: true} // the title comes before the question, and outlasts it
		} else if top := lastLine(lines, qwenAsks); top >= 0 {
			return Sight{Question: unframed(lines[top:])}
		}
		return Sight{Question: cmp.Or(s.dialog(), unframed(s.tail(8)), s.Title)}
	}
	busy := spinnerTitle().MatchString(s.Title)
	for _, marker := range []string{">", "*", "!"} {
		row, _, found := s.ruledInput(marker)
		if !found {
			continue
		}
		footer := s.Lines[lastLine(s.Lines, ruleLine)+1:]
		if slices.ContainsFunc(footer, func(line string) bool { return strings.Contains(line, "⚠ needs approval") }) {
			return Sight{Question: unframed(footer)}
		}
		busy = busy || lastLine(footer, qwenHelped) >= 0 || lastLine(Screen{Lines: s.Lines[:row]}.tail(3), qwenBusy) >= 0
		// What it suggests for the next prompt looks like typed text, but for the cursor at its start.
		draft := marker == "!" || s.Row == row && !isBlank(strings.TrimPrefix(s.Before, marker)) || s.Row > row && s.Row < len(s.Lines)-len(footer)-1
		// A pasted picture's path leaves the line empty, and would go with the next prompt.
		draft = draft || strings.Contains(strings.Join(footer, " "), "to manage attachments")
		return Sight{Busy: busy, Ready: true, Draft: draft, Resting: !busy && strings.HasPrefix(s.Title, "Qwen")}
	}
	return Sight{Busy: busy, Question: s.dialog()}
}
