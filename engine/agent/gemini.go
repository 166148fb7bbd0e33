package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Gemini CLI has its state in its title. It takes hooks only from the user's
// settings, so its conversation and its reply are read from its own record.
//
// Its first prompt is typed: one in an argument runs before the folder is trusted, and again when
// the answer restarts it. That restart also refuses a --session-id, which is then taken.
func gemini() *Profile {
	return &Profile{
		Program: "gemini",
		Errands: "-p --prompt -v --acp --experimental-acp -l --list-extensions --list-models --list-sessions --delete-session " +
			"mcp extensions extension skills skill hooks hook gemma models",
		Switches: "-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output --accept-raw-output-risk",
		Once:     "-i --prompt-interactive -r --resume --session-id --session-file",
		Resume:   func(id string) []string { return []string{"--resume", cmp.Or(id, "latest")} },
		SignIn:   variables("GEMINI_API_KEY GOOGLE_API_KEY"),
		Nested:   "GEMINI_CLI",
		Watch: func(r *Run) func(Screen) Sight {
			chats := &geminiChats{run: r, id: r.Conversation}
			var wasBusy bool
			var searched time.Time
			return func(s Screen) Sight {
				sight := readGemini(s)
				if ended := wasBusy && !sight.Busy; ended || sight.Busy && time.Since(searched) > time.Second {
					searched, sight.Events = time.Now(), chats.read()
				}
				wasBusy = sight.Busy
				return sight
			}
		},
	}
}

var (
	geminiInput     = pattern(`^[│ ] ?[>*!] `)
	geminiBusy      = pattern(`\(esc to cancel`)
	geminiLoading   = pattern(`^ ?(\S )?(Initializing|Resuming session)|is restarting to`)
	geminiBoxEnd    = pattern(`^ ?╰─`)
	geminiEntry     = pattern(`^ ?[✦ℹ✕>] `)
	geminiCancelled = pattern(`Request cancelled`)
)

func readGemini(s Screen) Sight {
	if strings.HasPrefix(s.Title, "✋") {
		return Sight{Question: cmp.Or(s.dialog(), unframed(s.tail(8)), strings.TrimSpace(s.Title))}
	}
	// Its past prompts begin with the same mark, so only the cursor tells the input line.
	row := lastLine(s.Lines, geminiInput)
	ready := row >= 0 && (s.Row == row || s.Row > row && s.Row < len(s.Lines)-1 && s.Before != "" || strings.Contains(s.Lines[row], "Type your message"))
	ready = ready && lastLine(s.Lines[row:], geminiBoxEnd) <= 1 && lastLine(s.tail(8), geminiLoading) < 0
	if !ready && lastLine(s.tail(1), geminiBoxEnd) >= 0 && s.dialog() != "" {
		return Sight{Question: s.dialog()}
	}
	resting := strings.HasPrefix(s.Title, "◇")
	sight := Sight{Busy: strings.HasPrefix(s.Title, "✦") || strings.HasPrefix(s.Title, "⏲") || !resting && lastLine(s.tail(10), geminiBusy) >= 0, Resting: resting}
	if sight.Ready = ready; ready {
		sight.Draft = !strings.Contains(s.Lines[row], "Type your message") && len(strings.Fields(strings.Trim(s.Lines[row], "│"))) > 1
		entry := lastLine(s.Lines[:row], geminiEntry)
		sight.Finished = resting && (entry < 0 || !geminiCancelled().MatchString(s.Lines[entry]))
	}
	return sight
}

// geminiChats reads the files in which Gemini CLI records the conversations of a folder.
type geminiChats struct {
	run *Run
	id  string
	own journal
}

type geminiRecord struct {
	SessionID, Kind, Type string
	StartTime             time.Time
	Content               json.RawMessage
}

func (c *geminiChats) read() []Event {
	if path, id := c.latest(); path != "" && path != c.own.path {
		c.own, c.id = journal{path: path}, id
	}
	event := Event{Conversation: c.id}
	follow(&c.own, func(record geminiRecord) {
		if event.Reply = ""; record.Type == "gemini" {
			_ = json.Unmarshal(record.Content, &event.Reply) // otherwise the screen has it
		}
	}, `"type":"gemini"`, `"type":"user"`)
	return []Event{event}
}

// latest is the conversation that was written last. In a folder that others share, it must be the only one that could be this run's.
func (c *geminiChats) latest() (path, id string) {
	var at time.Time
	dir := c.folder()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var first geminiRecord
		file := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err != nil || info.ModTime().Before(c.run.Began) || !firstRecord(file, &first) || first.SessionID == "" || first.Kind == "subagent" {
			continue
		}
		switch shared := c.run.Shared; {
		case shared && first.SessionID == c.id:
			return file, c.id
		case shared && (c.id != "" || first.StartTime.Before(c.run.Began) || time.Since(info.ModTime()) > Silence):
		case shared && path != "":
			return "", ""
		case info.ModTime().After(at):
			path, id, at = file, first.SessionID, info.ModTime()
		}
	}
	return path, id
}

func (c *geminiChats) folder() string {
	home := filepath.Join(c.run.home("GEMINI_CLI_HOME"), ".gemini")
	var index struct{ Projects map[string]string }
	firstRecord(filepath.Join(home, "projects.json"), &index)
	here, _ := os.Stat(c.run.Dir)
	for dir, name := range index.Projects {
		if strings.EqualFold(filepath.Base(dir), filepath.Base(c.run.Dir)) {
			if there, err := os.Stat(dir); err == nil && os.SameFile(here, there) {
				return filepath.Join(home, "tmp", name, "chats")
			}
		}
	}
	return ""
}
