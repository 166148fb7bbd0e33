package agent

import (
	"os"
	"strings"
	"testing"
)

// still is a screen from its text, in which ‸ is the cursor and a line of ─ is a rule.
func still(title, text string) Screen {
	s := Screen{Title: title, Pastes: true}
	s.Lines = strings.Split(strings.ReplaceAll(strings.Trim(text, "\n"), "\n─\n", "\n"+strings.Repeat("─", 80)+"\n"), "\n")
	s.Row = len(s.Lines)
	for i, line := range s.Lines {
		if before, after, found := strings.Cut(line, "‸"); found {
			s.Lines[i], s.Row, s.Before = strings.TrimRight(before+after, " "), i, before
		}
	}
	s.Bright = s.Lines
	return s
}

// gist is a Sight in words.
func gist(s Sight) string {
	var words []string
	for i, set := range []bool{s.Busy, s.Ready, s.Draft, s.Resting, s.Finished} {
		if set {
			words = append(words, []string{"busy", "ready", "draft", "resting", "finished"}[i])
		}
	}
	if s.Question != "" {
		words = append(words, "asks: "+s.Question)
	}
	for _, e := range s.Events {
		words = append(words, "("+strings.Join(strings.Fields(string(e.Kind)+" "+e.Conversation+" "+e.Reply), " ")+")")
	}
	return strings.Join(words, " ")
}

func wantSight(t *testing.T, what string, got Sight, want string) {
	t.Helper()
	if gist(got) != want {
		t.Errorf("%s is read as %q, want %q", what, gist(got), want)
	}
}

func appendRecords(t *testing.T, path string, records ...string) {
	t.Helper()
	before, _ := os.ReadFile(path) // there may be none yet
	if err := os.WriteFile(path, append(before, strings.Join(records, "\n")+"\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
}
