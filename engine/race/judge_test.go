package race

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var two = Question{{Work: Work{Sum: "a"}}, {Work: Work{Sum: "b"}}}

func TestAVerdictIsReadAsModelsWriteIt(t *testing.T) {
	for answer, want := range map[string]string{
		`{"ranking": [{"candidate": "B", "reason": "x"}, {"candidate": "A", "reason": "y"}]}`:        "b:x a:y ",
		"Sure!\n```json\n{\n \"ranking\": [\"b\", \"Candidate A\"]\n}\n```\nThe \"ranking\" stands.": "b: a: ",
		`A diff says {"ranking": ["A"]}, which I ignore. {"summary": "s", "ranking": ["B"]}`:         "b: ",
		`{"ranking": [{"candidate": "A", "reason": "two\nlines \u001b[2J"}]}`:                        `a:two lines \x1b[2J `,
		`B is best.`:                           "error",
		`{"ranking": []}`:                      "error",
		`{"ranking": ["A", "C"]}`:              "error",
		`{"ranking": ["A", "A"]}`:              "error",
		`{"ranking": [{"candidate": "B", "rea`: "error",
	} {
		ranking, err := two.Read(answer)
		got := map[bool]string{true: "error"}[err != nil]
		for _, o := range ranking {
			got += string(o.Sum) + ":" + o.Reason + " "
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", answer, got, want)
		}
	}
}

func FuzzVerdict(f *testing.F) {
	f.Add(`{"ranking": [{"candidate": "B", "reason": "x"}, "A"]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		if ranking, err := two.Read(answer); err == nil && (len(ranking) == 0 || len(ranking) > 2 || strings.ContainsAny(ranking[0].Reason, "\x1b\n")) {
			t.Fatalf("it gives %q", ranking)
		}
	})
}

func TestLongDiffsShareWhatTheShortLeave(t *testing.T) {
	long := strings.Repeat("é", JudgedDiffs)
	prompt := Question{{Patch: long}, {Patch: "+short"}, {Patch: "x" + long}}.Prompt("task", true)
	if size := len(prompt); size < JudgedDiffs || size > JudgedDiffs+2000 || !utf8.ValidString(prompt) || !strings.Contains(prompt, "+short\n") || strings.Count(prompt, "left out") != 2 {
		t.Errorf("the prompt has %d bytes, and %d cuts", size, strings.Count(prompt, "left out"))
	}
}

func TestTheOrderIsShuffled(t *testing.T) {
	firsts := map[Sum]bool{}
	for range 100 {
		firsts[Shuffled(two)[0].Sum] = true
	}
	if len(firsts) != 2 {
		t.Errorf("only %v ever comes first", firsts)
	}
}
