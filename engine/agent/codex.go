package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Codex's hooks need the user's review, so none is added. Its title has its
// state and its conversation, and its own record of that has the turns.
func codex() *Profile {
	return &Profile{
		Program: "codex",
		Errands: "-V exec e review login logout mcp mcp-server plugin app app-server remote-control completion update doctor sandbox debug apply a cloud " +
			"agents queue archive unarchive delete migrate-rollouts migrate-nfs-db exec-server features help",
		Switches: "--oss --search --no-alt-screen --no-daemon --strict-config --approve-for-me --full-auto --yolo --worktree --cloud --last --all " +
			"--dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust",
		Once:   "--last --all -i --image --worktree",
		Prompt: func(text string) []string { return []string{"--", text} },
		// With no ID it asks the user which.
		Resume: func(id string) []string { return strings.Fields("resume " + id) },
		SignIn: codexKeys,
		Nested: "CODEX_THREAD_ID CODEX_SESSION_ID CODEX_CI",
		Prepare: func(r *Run) error {
			// Its shared server would give every session the first one's variables, and end with that one.
			if !r.Has("--remote") {
				r.Add(noDaemon)
			}
			r.Add("-c", "tui.terminal_title=['activity','run-state','thread-id']")
			return nil
		},
		Watch: func(r *Run) func(Screen) Sight {
			threads := &codexThreads{dir: filepath.Join(r.home("CODEX_HOME", ".codex"), "sessions"), began: r.Began}
			return func(s Screen) Sight {
				sight := readCodex(s)
				sight.Events = threads.read(codexThreadID().FindString(s.Title), sight.Busy)
				return sight
			}
		},
	}
}

var (
	codexKey      = pattern(`(?m)\benv_key\s*=\s*["'](\w+)["']`)
	codexThreadID = pattern(`\b[0-9a-f]{8}-[0-9a-f-]{14,27}`) // the title cuts it short
	codexTitleEnd = pattern(` \| [0-9a-f]{8}-[0-9a-f-]{14,27}\.*$`)
	codexInput    = pattern(`^[›!]( |$)`)
)

// Title is an agent's title without what was put there only to be read here.
func Title(title string) string {
	return codexTitleEnd().ReplaceAllString(strings.TrimSpace(title), "")
}

// codexKeys has those of the providers in its settings too.
func codexKeys(r *Run) []string {
	names := []string{"OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"}
	files, _ := filepath.Glob(filepath.Join(r.home("CODEX_HOME", ".codex"), "*config.toml"))
	for _, file := range files {
		text, _ := os.ReadFile(file) // Codex reports what is wrong with it
		for _, match := range codexKey().FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

func readCodex(s Screen) Sight {
	row := lastLine(s.Lines, codexInput)
	blocked := strings.Contains(s.Title, "Action Required")
	if blocked || row < 0 || lastLine(s.tail(2), dialogKeys) >= 0 || pointedChoice().MatchString(s.Lines[row]) && s.Row != row {
		if question := s.dialog(); question != "" || blocked {
			return Sight{Question: cmp.Or(question, unframed(s.tail(8)), s.Title)}
		}
	}
	starting, resting := strings.Contains(s.Title, "Starting"), strings.HasPrefix(s.Title, "Ready")
	sight := Sight{Busy: !starting && (spinnerTitle().MatchString(s.Title) || !resting && lastLine(s.tail(8), workingLine) >= 0), Resting: resting}
	// Its past prompts begin with the same mark, so only the cursor tells the input line. Its title is set once it has started.
	if sight.Ready = row >= 0 && s.Row >= row && s.Row < len(s.Lines)-1 && !starting && (s.Title != "" || s.Quiet >= Silence); sight.Ready {
		sight.Draft = s.Row > row || strings.TrimSpace(s.Bright[row]) != "›"
	}
	return sight
}
