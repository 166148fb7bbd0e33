package agent

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A film plays screens to a tracker on a clock of its own.
type film struct {
	t *testing.T
	*Tracker
	run    *Run
	now    time.Time
	screen Screen
	seen   []State
}

func newFilm(t *testing.T, program string, env ...string) *film {
	run := plan(t, named(t, program), Place{Dir: t.TempDir(), Env: env}, "")
	return &film{t: t, Tracker: run.Track(), run: run, now: run.Began}
}

// show draws text, in which ▮ is the cursor, and lets a time pass in silence.
func (f *film) show(title, text string, lasts time.Duration) {
	f.screen = Screen{Title: title, Pastes: true, Lines: strings.Split(text, "\n")}
	f.screen.Row = len(f.screen.Lines)
	for i, line := range f.screen.Lines {
		if before, _, found := strings.Cut(line, "▮"); found {
			f.screen.Row, f.screen.Before, f.screen.Lines[i] = i, before, strings.TrimRight(strings.Replace(line, "▮", "", 1), " ")
		}
	}
	f.screen.Bright = f.screen.Lines
	f.pass(lasts)
}

func (f *film) pass(length time.Duration) {
	for end := f.now.Add(length); f.now.Before(end); f.screen.Quiet += 100 * time.Millisecond {
		f.now = f.now.Add(100 * time.Millisecond)
		f.Look(f.screen, f.now)
		f.seen = slices.Compact(append(f.seen, f.State))
	}
}

func (f *film) append(path, line string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		f.t.Fatal(err)
	}
	defer file.Close()
	_, _ = file.WriteString(line + "\n")
}

func (f *film) hook(name, rest string) {
	f.append(f.run.reports(), `{"session_id":"ID","hook_event_name":"`+name+`"`+rest+`}`)
}

func (f *film) saw(want ...State) {
	f.t.Helper()
	if !slices.Equal(f.seen, want) {
		f.t.Errorf("the states were %v, want %v", f.seen, want)
	}
	f.seen = nil
}

const (
	rule        = "────────────────────\n"
	claudeInput = "● Earlier words\n❯ 1. a list that the user typed\n" + rule + "❯ ▮\n" + rule + "  ? for shortcuts"
	claudeAsks  = "❯ do it\n" + rule + " Bash command\n touch a\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel"
	second      = time.Second
)

func restingClaude(t *testing.T) *film {
	f := newFilm(t, "claude")
	f.show("✳ Claude", claudeInput, second)
	f.saw(Starting, Idle)
	return f
}

func TestNoDoneWhileASubagentRuns(t *testing.T) {
	f := restingClaude(t)
	f.hook("UserPromptSubmit", "")
	f.show("◐ Claude", claudeInput, second)
	f.hook("Stop", `,"background_tasks":[{"type":"subagent","status":"running"}]`)
	f.show("◐ Claude", claudeInput, time.Minute)
	f.saw(Working)
	f.hook("Stop", `,"last_assistant_message":"All done","background_tasks":[{"type":"shell","status":"running"}]`)
	f.show("✳ Claude", claudeInput, second)
	if f.saw(Working, Done); f.Reply != "All done" || f.Conversation != "ID" {
		t.Errorf("the reply is %q, and the conversation %q", f.Reply, f.Conversation)
	}
}

func TestALostSignalGivesNoFalseDone(t *testing.T) {
	t.Run("no hooks", func(t *testing.T) {
		f := restingClaude(t)
		f.show("◐ Claude", claudeInput, second)
		f.show("✳ Claude", claudeInput, time.Minute)
		f.saw(Working, Idle)
	})
	t.Run("no title", func(t *testing.T) {
		f := restingClaude(t)
		f.hook("UserPromptSubmit", "")
		f.show("", claudeInput+" · esc to interrupt", time.Minute)
		f.hook("Stop", "")
		f.show("", claudeInput, second)
		f.saw(Working, Done)
	})
	t.Run("a dialog of a new shape", func(t *testing.T) {
		f := restingClaude(t)
		f.show("◐ Claude", claudeInput, second)
		f.hook("Stop", "")
		f.show("✳ Claude", "Send us your code\n[ Agree ]  [ Later ]", 5*second)
		if f.saw(Working, NeedsYou); !strings.Contains(f.Question, "Send us your code") {
			t.Errorf("the question is %q", f.Question)
		}
	})
	t.Run("Codex with no record", func(t *testing.T) {
		f := newFilm(t, "codex", "CODEX_HOME="+t.TempDir())
		f.show("⠙ Working | 01a2d5ba-bb1e-7e83-855a-a17fd...", "› do it\n› ▮\n  status", second)
		f.show("Ready | 01a2d5ba-bb1e-7e83-855a-a17fd...", "• An answer\n› ▮\n  status", time.Minute)
		f.saw(Working, Idle)
	})
	t.Run("a full screen that falls silent", func(t *testing.T) {
		f := newFilm(t, "mine")
		f.show("", "Hello\n> ▮\nstatus", 3*second)
		f.Submitted(f.now, "do it")
		f.show("", "Thinking\n> ▮\nstatus", time.Minute)
		f.saw(Starting, Idle, Working, Idle)
	})
}

func TestCodexIsDoneWithItsLastSubagent(t *testing.T) {
	home := t.TempDir()
	f := newFilm(t, "codex", "CODEX_HOME="+home)
	const id = "01a2d5ba-bb1e-7e83-855a-a17fd71620d1"
	record := func(day time.Time, name, line string) {
		f.append(filepath.Join(home, "sessions", day.Format("2006/01/02"), "rollout-"+name+".jsonl"), line)
	}
	event := func(kind string) string {
		return `{"timestamp":"` + f.run.Began.Add(second).Format(time.RFC3339Nano) + `","type":"event_msg","payload":{"type":"` + kind + `","last_agent_message":"Mine"}}`
	}
	record(uuidTime(id), id, `{"payload":{"id":"`+id+`"}}`+"\n"+`{"timestamp":"2020-01-01T00:00:00Z","type":"event_msg","payload":{"type":"task_started"}}`)
	f.show("Ready | "+id[:29]+"...", "› ▮\n  status", second)
	f.saw(Starting, Idle) // the turn that a crash cut short is over

	record(uuidTime(id), id, event("task_started"))
	f.show("⠙ Working | "+id[:29]+"...", "› ▮\n  status", second)
	record(time.Now(), "other", `{"payload":{"id":"other","session_id":"other"}}`+"\n"+event("task_started"))
	record(time.Now(), "helper", `{"payload":{"id":"helper","session_id":"`+id+`"}}`+"\n"+event("task_started"))
	for _, path := range (&codexThreads{dir: filepath.Join(home, "sessions")}).files(time.Now(), time.Now()) {
		_ = os.Chtimes(path, f.now, f.now) // a file's clock is coarser than the run's
	}
	record(uuidTime(id), id, event("task_complete"))
	f.show("Ready | "+id[:29]+"...", "› ▮\n  status", time.Minute)
	f.saw(Working)
	record(time.Now(), "helper", event("task_complete"))
	f.pass(second)
	if f.saw(Working, Done); f.Conversation != id || f.Reply != "Mine" {
		t.Errorf("the conversation is %q, and the reply %q", f.Conversation, f.Reply)
	}
}

func TestAQuestionKeepsItsIDUntilItIsAnswered(t *testing.T) {
	f := restingClaude(t)
	f.show("✳ Claude", claudeAsks, second)
	first, since := f.QuestionID, f.Since
	if gist := (Status{Question: f.Question}).Gist(); gist != "touch a · Do you want to proceed?" {
		t.Errorf("the gist is %q", gist)
	}
	f.show("✳ Claude", strings.NewReplacer("❯ 1", "  1", "  2", "❯ 2", "to proceed", "to\n proceed", "esc to", "tab to amend · esc to").Replace(claudeAsks), second)
	if f.QuestionID != first || !f.Since.Equal(since) {
		t.Error("a moved pointer or a resize made it another question")
	}
	f.Answered(f.now, true)
	f.show("✳ Claude", claudeAsks, 2*second)
	again := f.QuestionID
	f.show("✳ Claude", strings.Replace(claudeAsks, "touch a", "rm -rf a", 1), 100*time.Millisecond)
	if again == first || f.QuestionID == again {
		t.Errorf("three questions have the IDs %s, %s and %s", first, again, f.QuestionID)
	}
}

func TestAnOwnAgentsScreens(t *testing.T) {
	for text, want := range map[string]State{
		"> ▮": Idle, "You: ▮": Idle, "my-agent (main) ❯ ▮": Idle, "Is it raining? No.\n> ▮": Idle, "❯ 1. My own list\nanswer\nanswer\n> ▮": Idle,
		"Trust this folder? ▮": NeedsYou, "Run it (y/n): ▮": NeedsYou, "Password: ▮": NeedsYou, "Continue? [Y/n]\n▮": NeedsYou,
		"Pick one\n❯ 1. Yes\n  2. No\n▮": NeedsYou, "Edit it? (Y)es/(N)o [Yes]: ▮": NeedsYou, "Thinking (esc to interrupt)\n> ▮": Starting,
	} {
		f := newFilm(t, "mine")
		if f.show("", text, 3*second); f.State != want {
			t.Errorf("%q is %s, want %s", text, f.State, want)
		}
	}
}

// Whatever Claude Code's screen and title do, DONE comes only after a Stop, and never with a question in sight.
func TestDoneNeedsAReportedEnd(t *testing.T) {
	dones := 0
	for seed := range uint64(60) {
		random, f, ended := rand.New(rand.NewPCG(seed, 1)), restingClaude(t), false
		for range 40 {
			if hook := []string{"UserPromptSubmit", "Stop", "Renamed", ""}[random.IntN(4)]; hook != "" {
				f.hook(hook, "")
				ended = hook == "Stop" || ended && hook != "UserPromptSubmit"
			}
			text := []string{claudeInput, claudeInput, claudeAsks, "", "strange"}[random.IntN(5)]
			f.show([]string{"✳ a", "◐ a", "", "new"}[random.IntN(4)], text, time.Duration(1+random.IntN(4))*second)
			if f.State == Done {
				if dones++; !ended || text == claudeAsks {
					t.Fatalf("seed %d: DONE at %q, with an end reported: %v", seed, text, ended)
				}
			}
		}
	}
	if dones == 0 {
		t.Error("it was never DONE")
	}
}

func TestASlowStartOfATurnIsNotItsEnd(t *testing.T) {
	const input = "✦ The answer before\n > ▮  Type your message\n status"
	f := newFilm(t, "gemini")
	f.show("◇  Ready", input, second)
	f.saw(Starting)
	f.pass(second)
	f.saw(Starting, Idle)
	f.Submitted(f.now, "do it")
	f.pass(200 * time.Millisecond)
	f.show("◇  Ready", input, 5*second)
	f.show("✦  Working", input, second)
	f.saw(Working)
	f.show("◇  Ready", input, second)
	f.saw(Working, Done)
	f.Submitted(f.now, "/about")
	f.pass(200 * time.Millisecond)
	f.show("◇  Ready", input, 3*second)
	f.saw(Working, Idle)
}

func TestGeminiIsStartingUntilItsConversationIsBack(t *testing.T) {
	const input = " > ▮  Type your message\n status"
	for back, wait := range map[string]time.Duration{"✦ The answer before\n": 2 * second, "the end of a long answer\n": 9 * second} {
		f := newFilm(t, "gemini")
		f.run.Add("--resume", "latest")
		f.Tracker = f.run.Track()
		f.show("", "", 9*second)
		f.show("◇  Ready", " Gemini CLI v0.72.0\n"+input, 20*second)
		f.saw(Starting)
		f.show("◇  Ready", back+input, wait)
		f.saw(Starting, Idle)
	}
}

func TestOnlyItsOwnPromptEndsAnOwnAgentsTurn(t *testing.T) {
	for after, want := range map[string]State{
		"ok\nyou ❯ ▮": Done, "ok\nyou (12k) ❯ ▮": Done, "Shall I go on?\nyou ❯ ▮": Done,
		"<div>▮": Working, "Why does it fail?\n▮": Working, "I will do this:\n▮": Working,
		"Overwrite main.go?\n> ▮": NeedsYou, "Allow it?\n  [a] allow   [d] deny\n▮": NeedsYou, "File name: ▮": NeedsYou,
	} {
		f := newFilm(t, "mine")
		f.show("", "you ❯ ▮", second)
		f.Submitted(f.now, "is it so?")
		f.pass(200 * time.Millisecond)
		if f.show("", "you ❯ is it so?\n"+after, 6*second); f.State != want {
			t.Errorf("%q is %s, want %s", after, f.State, want)
		}
	}
}

func TestAnOwnAgentThatLoadsSlowly(t *testing.T) {
	for _, first := range []string{"Loading model...\n▮", "Connecting: ▮"} {
		f := newFilm(t, "mine")
		f.show("", first, 30*second)
		f.saw(Starting)
	}
	// Typed on the strength of silence, a prompt may have been thrown away.
	f := newFilm(t, "mine")
	f.show("", "My agent\n▮", 6*second)
	f.Submitted(f.now, "do it")
	f.pass(200 * time.Millisecond)
	f.show("", "My agent\ndo it\n❯ ▮", 3*second)
	f.saw(Starting, Idle, Working, Idle)
}

func TestACommandLikeTextStaysText(t *testing.T) {
	for text, marked := range map[string]bool{"!rm it": true, "/": true, "![shot](a.png)": true, "/tmp/x is broken": false, "/compact now": false, "a !b": false} {
		if got := AsText(text); got != text != marked || !strings.HasSuffix(got, text) {
			t.Errorf("%q is typed as %q", text, got)
		}
	}
}

func TestGeminisOwnWordsAreToldFromAPrompt(t *testing.T) {
	for line, want := range map[string]string{
		" > ‸  Type your message or @path/to/file":                                             "ready",
		" > ‸  Press 'Esc' for NORMAL mode.":                                                   "ready",
		" > ‸  Press 'i' for INSERT mode.":                                                     "ready",
		" > Initializing fails, and Gemini CLI is restarting to fix it‸":                       "ready draft",
		"✦ Initializing it\n  the server is restarting to apply that\n > ‸  Type your message": "ready",
		" ⠋ Initializing...\n > ‸  Type your message":                                          "",
		" > ‸  Type your message\n Gemini CLI is restarting to apply the trust changes...":     "",
		" > Type your message here‸":                                                           "ready draft",
	} {
		wantSight(t, line, readGemini(still("", line+"\n status")), want)
	}
}

func TestOnlyAPromptInSightIsTakenForItsOwn(t *testing.T) {
	for line, want := range map[string]bool{
		"❯ the second line▮": true, "› ▮/foo bar": true, "❯ [Pasted text #1]▮": true, "┃  ▮\u200b": false, "❯ someone's words▮": false, "❯ ▮": false,
		" > /foo bar\n   the second line\n   ▮": true, "┃  the second line\n┃\n┃  ▮": true, "the second line\n❯ ▮": false, "❯ someone's words\n  ▮": false,
	} {
		f := newFilm(t, "mine")
		if f.show("", line, 0); f.screen.Holds("/foo bar\nthe second line") != want {
			t.Errorf("%q holds the prompt: %v", line, !want)
		}
	}
}
