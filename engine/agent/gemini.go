package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Gemini CLI has its state in its title. It takes hooks only from the user's
// settings, so its conversation and its reply are read from its own record.
//
// Its first prompt is typed: one in an argument runs before the folder is trusted, and again when
// the answer restarts it.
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
		Prepare:  nameGeminiChat,
		Watch: func(r *Run) func(Screen) Sight {
			chats := &geminiChats{run: r}
			loading := slices.ContainsFunc([]string{"--resume", "-r", "--session-file"}, r.Has)
			var worked time.Time
			var started bool
			return func(s Screen) Sight {
				sight := readGemini(s)
				// It shows its input line before a conversation is back, and a prompt that is typed then goes without that.
				if loading = loading && !hasGeminiLoaded(s, sight); loading {
					sight.Ready, sight.Loading = false, true
				}
				// Its first frame has an input line too, though the next may ask whether to trust the folder.
				if started = started || sight.Busy || sight.Draft || sight.Ready && s.Quiet >= time.Second; !started {
					sight.Ready = false
				}
				if sight.Busy {
					worked = time.Now()
				}
				// A turn can be over between two looks, and then only its record shows it.
				if reply, answered := chats.read(s); answered && chats.asked.After(worked) {
					sight.Events = []Event{{Kind: Began}, reply}
				} else {
					sight.Events = []Event{reply}
				}
				return sight
			}
		},
	}
}

// hasGeminiLoaded reports whether a conversation is back. Its marks may have scrolled away, and then
// only silence at the input line tells. While the banner shows, nothing has scrolled.
func hasGeminiLoaded(s Screen, sight Sight) bool {
	silence := 8 * time.Second
	if lastLine(s.Lines, geminiBanner) >= 0 {
		silence = 40 * time.Second
	}
	return lastLine(s.Lines, geminiHistory) >= 0 || sight.Ready && s.Quiet >= silence
}

var (
	geminiInput     = pattern(`^[│ ] ?[>*!] `)
	geminiEmpty     = pattern(`^[│ ] ?[>*!]   (Type your message|Press '\w+' for \w+ mode)`) // a prompt has one space before it
	geminiBusy      = pattern(`\(esc to cancel`)
	geminiLoading   = pattern(`^ ?([^\s>*!✦] )?(Initializing|Resuming session|Gemini CLI is restarting)`)
	geminiHistory   = pattern(`^ ?(✦ |(\S )?Resuming session)`)
	geminiBanner    = pattern(`Gemini CLI v\d|^Tips for getting started`)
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
	isEmpty := row >= 0 && geminiEmpty().MatchString(s.Lines[row])
	ready := isEmpty || row >= 0 && (s.Row == row || s.Row > row && s.Row < len(s.Lines)-1 && s.Before != "")
	loading := lastLine(s.tail(12), geminiLoading) >= 0
	ready = ready && lastLine(s.Lines[row:], geminiBoxEnd) <= 1 && !loading
	if !ready && lastLine(s.tail(1), geminiBoxEnd) >= 0 && s.dialog() != "" {
		return Sight{Question: s.dialog()}
	}
	resting := strings.HasPrefix(s.Title, "◇")
	sight := Sight{Busy: strings.HasPrefix(s.Title, "✦") || strings.HasPrefix(s.Title, "⏲") || !resting && lastLine(s.tail(10), geminiBusy) >= 0, Resting: resting, Loading: loading}
	if sight.Ready = ready; ready {
		sight.Draft = !isEmpty && len(strings.Fields(strings.Trim(s.Lines[row], "│"))) > 1
		entry := lastLine(s.Lines[:row], geminiEntry)
		sight.Finished = resting && (entry < 0 || !geminiCancelled().MatchString(s.Lines[entry]))
	}
	return sight
}
