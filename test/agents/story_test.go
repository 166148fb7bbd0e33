//go:build linux

package agents

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"multichat/test/agents/mock"
	"multichat/test/rig"
)

// The first prompt begins like a flag, and has what a shell would act on.
const firstPrompt = "- begin hold:first\nwith \"quotes\", $HOME and `ticks`"

// One session goes through it all, since an agent takes seconds to start.
func TestADayWithEachAgent(t *testing.T) {
	t.Parallel()
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			stage := newStage(t, p)
			// As when another agent starts this one.
			stage.World = stage.With("CLAUDECODE=1")
			// Sessions are not given a backend's key, unless it is also their agent's.
			stage.Set("backends", backendsSharing(stage.settings))
			s := stage.start("--agent", p.name, "--prompt="+firstPrompt)
			for _, part := range []func(*session){
				asksWhetherToTrustTheFolder,
				worksOnTheFirstPrompt,
				asksBeforeEachCommand,
				takesManyLinesAsOnePrompt,
				takesAPromptWhileItStalls,
				takesPromptsThatHideItsInputLine,
				takesQueuedPromptsInTurn,
				worksWhileItsSubagentDoes,
				endsATurnThatFails,
				keepsAHalfTypedLine,
				resumesAfterAKill,
				isNotDoneWhenInterrupted,
				leavesNoTrace,
			} {
				if part(s); t.Failed() {
					return
				}
			}
		})
	}
}

func TestOpenCodeRunsItsOwnCommand(t *testing.T) {
	t.Parallel()
	s := newStage(t, opencode).ready("--agent", "opencode")
	s.ask("the old matter")
	rig.Equal(t, "the state after a command", s.send("/new", "--wait").Agent.State, idle)
	s.ask("a new matter")
	rig.Equal(t, "the conversation", strings.Join(s.heard("a new matter").Prompts, "; "), "a new matter")
}

func backendsSharing(settings mock.Settings) (backends []map[string]string) {
	for name, value := range settings.Env {
		if value == mock.Key {
			backends = append(backends, map[string]string{"name": "paid", "url": "http://127.0.0.1:1", "keyEnv": name})
		}
	}
	return backends
}

func asksWhetherToTrustTheFolder(s *session) {
	if s.trust == nil {
		return
	}
	// Gemini CLI draws an input line first. If it stalls there, its prompt is typed, and must outlast the question.
	r := s.reaches(needsYou, starting, working)
	rig.Contains(s.T, strings.ToLower(r.Agent.Question), "trust")
	s.Run("send", s.ID, "yes").Exits(3)
	rig.Equal(s.T, "the question after a refused text", s.now().Agent.QuestionID, r.Agent.QuestionID)
	s.press(s.trust...)
}

func worksOnTheFirstPrompt(s *session) {
	s.reaches(working, needsYou, starting)
	rig.Equal(s.T, "the key", s.heard(firstPrompt).Key, mock.Key)
	s.Run("wait", s.ID, "--timeout", "1").Exits(3)
	rig.Equal(s.T, "the state while the model is silent", s.now().Agent.State, working)
	s.model.Release("first")
	rig.Contains(s.T, s.Run("wait", s.ID).OK().Stdout, done, mock.Answer(firstPrompt))
	rig.Equal(s.T, "the agent's name", s.reaches(done).Agent.Name, s.name)
}

func asksBeforeEachCommand(s *session) {
	t := s.send("make twice:one,two", "--wait")
	rig.Equal(s.T, "the state", t.Agent.State, needsYou)
	first := s.asks("touch one")
	rig.Equal(s.T, "needsUser", first.NeedsUser, true)
	s.Run("send", s.ID, "yes").Exits(3)
	s.allow(first).OK()

	second := s.asks("touch two")
	s.allow(first).Exits(3)
	rig.Equal(s.T, "the first file is there", s.Exists(s.Workspace+"/one"), true)
	rig.Equal(s.T, "the second file is there", s.Exists(s.Workspace+"/two"), false)
	s.allow(second).OK()
	s.reaches(done, needsYou, working)
	rig.Equal(s.T, "the second file is there", s.Exists(s.Workspace+"/two"), true)
}

func takesManyLinesAsOnePrompt(s *session) {
	prompt := "a long brief\n\n日本語 and é"
	for i := range 40 {
		prompt += fmt.Sprintf("\n  %d. one of many lines", i)
	}
	s.ask(prompt)
	all := s.model.Exchanges()
	if got, want := all[len(all)-1].Prompts, []string{firstPrompt, "make twice:one,two", prompt}; !slices.Equal(got, want) {
		s.T.Errorf("the conversation is %q, want %q", got, want)
	}
}

// On a busy machine an agent finds all that was typed meanwhile in one read.
func takesAPromptWhileItStalls(s *session) {
	const prompt = "Type your message\nwhen you are back"
	s.Stall(s.Workspace, 4*time.Second)
	s.ask(prompt)
	rig.Equal(s.T, "how often it was asked", len(slices.DeleteFunc(slices.Clone(s.heard(prompt).Prompts), func(p string) bool { return p != prompt })), 1)
}

func takesPromptsThatHideItsInputLine(s *session) {
	s.ask("a ruled one\n" + strings.Repeat("─", 20) + "\nand more")
	// Too short for a placeholder, and too long for the box.
	paragraph := "a paragraph"
	for i := range 175 {
		paragraph += fmt.Sprint(" w", i)
	}
	s.ask(paragraph)
}

func takesQueuedPromptsInTurn(s *session) {
	s.send("be busy hold:busy")
	s.heard("be busy hold:busy")
	rig.Equal(s.T, "the delivery", s.send("then this").Delivery, "queued")
	last := s.Spawn("send", s.ID, "and last this", "--wait")
	rig.Eventually(s.T, "both to be queued", func() bool {
		return slices.Equal(s.now().Agent.Queued, []string{"then this", "and last this"})
	})
	s.model.Release("busy")
	rig.Contains(s.T, last.Wait().OK().Stdout, mock.Answer("and last this"))
	busy, then := s.heard("be busy hold:busy"), s.heard("then this")
	if busy.Ended.IsZero() || then.Began.Before(busy.Ended) {
		s.T.Error("a queued prompt cut into the turn before it")
	}
}

func worksWhileItsSubagentDoes(s *session) {
	s.send("delegate sub:3")
	s.reaches(done, working)
	if sub := s.exchanges(mock.SubagentTask + " slow:3"); len(sub) == 0 || sub[0].Ended.IsZero() {
		s.T.Error("DONE came before the subagent's answer")
	}
}

func endsATurnThatFails(s *session) {
	rig.Contains(s.T, s.send("try fail:400", "--wait").Reply, mock.Refusal)
	s.ask("try again")
}

func keepsAHalfTypedLine(s *session) {
	term := s.Terminal(100, 30, "attach", s.ID)
	s.reaches(idle, done)
	term.Await(mock.Answer("try again"))
	term.Type("half a thought")
	term.Await("half a thought")
	s.Run("send", s.ID, "barging in").Exits(3)
	term.Type(", and more")
	term.Await("half a thought, and more")
	term.Press("C-u")
	term.Until("an empty line", func(screen string) bool { return !strings.Contains(screen, "half a thought") })
	term.Press("C-]")
	term.Wait()
	s.ask("the line is free")
}

func resumesAfterAKill(s *session) {
	s.KillAll()
	s.AwaitSessions(0)
	s.Run("resume", "--all").OK()
	rows := s.AwaitSessions(1)
	s.ID = rows[0].ID
	rig.Equal(s.T, "the slot", rows[0].Slot, s.Slot)
	rig.Equal(s.T, "the port", rows[0].Port, s.Port)
	rig.Equal(s.T, "the workspace", rows[0].Workspace, s.Workspace)
	// Copilot asks this for as long as the system has not reaped the process that was killed.
	if r := s.after(starting); strings.Contains(r.Agent.Question, "Session in use") {
		s.allow(r).OK()
		s.after(needsYou)
	}
	s.ask("carry on")
	prompts := s.heard("carry on").Prompts
	if prompts[0] != firstPrompt || slices.Contains(prompts[1:], firstPrompt) || !slices.Contains(prompts, "try again") {
		s.T.Errorf("the resumed conversation is %q", prompts)
	}
}

func isNotDoneWhenInterrupted(s *session) {
	s.send("go on hold:forever")
	s.heard("go on hold:forever")
	// A busy agent may miss that two keys came in quick succession.
	rig.Eventually(s.T, s.name+" to be interrupted", func() bool {
		for _, key := range s.interrupt {
			s.Run("wait", s.ID, "--timeout", "100ms").Exits(3)
			s.press(key)
		}
		return s.Run("wait", s.ID, "--timeout", "20s").Code == 0
	})
	s.reaches(idle, working)
	// Some agents put the interrupted prompt back on their line. The next must not be joined to it.
	s.ask("something else")
	s.heard("something else")
}

// What Codex adds to its settings by itself.
var codexOwn = regexp.MustCompile(`\n\[(projects\.".*"|tui.*)\]\n(.+ = .*\n)*`)

func leavesNoTrace(s *session) {
	s.Run("close", s.ID, "--yes").OK()
	for path, text := range s.settings.Files {
		if path != ".claude.json" { // Claude Code keeps its own state there
			rig.Equal(s.T, path, codexOwn.ReplaceAllString(s.Read(filepath.Join(s.User, path)), ""), text)
		}
	}
	rig.Must(s.T, filepath.WalkDir(s.User, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains([]string{".json", ".toml", ".js", ".ts"}, filepath.Ext(path)) {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), rig.Binary(s.T)) {
				s.T.Errorf("%s names multichat", path)
			}
		}
		return err
	}))
	rig.Equal(s.T, "the checkout's changes", s.Git(s.repo, "status", "--porcelain", "--ignored"), "")
	rig.Equal(s.T, "the workspace's changes", s.Git(s.Workspace, "status", "--porcelain", "--ignored"), "?? one\n?? two")
}
