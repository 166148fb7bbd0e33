package agent

import (
	"os"
	"slices"
	"strings"
	"testing"

	"multichat/engine/config"
)

func plan(t *testing.T, launch Launch, place Place, prompt string) *Run {
	t.Helper()
	place.Scratch, place.Path = t.TempDir(), os.Args[0]
	run, err := launch.Plan(place, prompt, nil)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// words is the command line, with the scratch files and the title's items left out.
func words(run *Run) string {
	args := slices.Clone(run.Args)
	for i, arg := range args {
		if strings.HasPrefix(arg, run.Scratch) || strings.HasPrefix(arg, "tui.terminal_title") {
			args[i] = "…"
		}
	}
	return strings.Join(args, "|")
}

func named(t *testing.T, line string) Launch {
	t.Helper()
	launch, err := Named(config.Agent{Name: "mine", Command: strings.Split(line, "|")})
	if err != nil {
		t.Fatal(err)
	}
	return launch
}

func TestFirstPrompt(t *testing.T) {
	for _, c := range []struct{ command, prompt, want string }{
		{"claude|--model|x", "-fix it", "claude|--model|x|--settings|…|--|-fix it"},
		{"/opt/Claude.exe|--settings|mine.json", "", "/opt/Claude.exe|--settings|mine.json|--plugin-dir|…"},
		{"claude", "update", "claude|--settings|…"}, // typed, or it would be the command of that name
		{"claude", strings.Repeat("long ", 2000), "claude|--settings|…"},
		{"claude|its own prompt", "fix it", "claude|its own prompt|--settings|…"},
		{"claude|-p|{prompt}", "fix it", "claude|-p|fix it"},
		{"codex|--no-daemon", "fix it", "codex|--no-daemon|-c|…|--|fix it"},
		{"codex|--|{prompt}", "-fix it", "codex|--no-daemon|-c|…|--|-fix it"},
		{"codex|--model|exec", "", "codex|--model|exec|--no-daemon|-c|…"},
		{"codex|exec|{prompt}", "--yolo", "codex|exec| --yolo"},
		{"gemini", "fix it", "gemini"},
		{"env|A=1|codex", "fix it", "codex|--no-daemon|-c|…|--|fix it"},
		{"env|PATH=/opt|codex", "fix it", "env|PATH=/opt|codex"},
		{"claude", "!rm -rf it", "claude|--settings|…"},
		{"gemini|-i|{prompt}", "", "gemini"},
		{"opencode|.", "fix it", "opencode|.|--prompt=fix it"},
		{"mine|--ask={prompt}|-v", "a b", "mine|--ask=a b|-v"},
		{"mine|--ask={prompt}|-v", "", "mine|-v"},
	} {
		run := plan(t, named(t, c.command), Place{}, c.prompt)
		if took := c.prompt != "" && strings.Contains(c.want+"|", c.prompt+"|") && c.want != c.command; words(run) != c.want || run.TookPrompt != took {
			t.Errorf("%s with %.20q is %s, taken: %v; want %s", c.command, c.prompt, words(run), run.TookPrompt, c.want)
		}
	}
}

func TestAResumeGivesNoPromptAgain(t *testing.T) {
	for _, c := range []struct {
		command, conversation string
		shared                bool
		want                  string
	}{
		{"claude|--model|x|delete the branch", "ID", false, "claude|--model|x|--resume|ID|--settings|…"},
		{"claude|--dangerously-skip-permissions|delete it|-r|OLD", "ID", false, "claude|--dangerously-skip-permissions|--resume|ID|--settings|…"},
		{"claude|--add-dir|a|b|--append-system-prompt|be brief|--|-x", "ID", false, "claude|--add-dir|a|b|--append-system-prompt|be brief|--resume|ID|--settings|…"},
		{"claude|-c", "", false, "claude|--continue|--settings|…"},
		{"claude", "", true, "claude|--settings|…"}, // the folder's latest may be another session's
		{"codex|resume|--last|-m|x", "ID", false, "codex|resume|ID|-m|x|--no-daemon|-c|…"},
		{"codex|{prompt}", "ID", true, "codex|resume|ID|--no-daemon|-c|…"},
		{"gemini|-y|-i|do it", "ID", false, "gemini|-y|--resume|ID"},
		{"gemini|-i|{prompt}|-m|x", "", false, "gemini|-m|x|--resume|latest"},
		{"opencode|sub|--prompt=do it", "ID", false, "opencode|sub|--session|ID"},
		{"mine|{prompt}", "", false, "mine|what was queued"}, // it begins anew, and may take a prompt in no other way
	} {
		launch := named(t, c.command)
		launch.Prompted, launch.Conversation = true, c.conversation
		run := plan(t, launch, Place{Shared: c.shared}, "what was queued")
		if forgets := !strings.Contains(c.want, "resume") && !strings.Contains(c.want, "--continue") && !strings.Contains(c.want, "ID"); words(run) != c.want || run.Forgets != forgets {
			t.Errorf("%s resumes as %s, forgetting: %v; want %s", c.command, words(run), run.Forgets, c.want)
		}
	}
}

func TestOnlyAConversationIsAnAgent(t *testing.T) {
	for line, want := range map[string]string{
		"claude": "claude", "codex.cmd|resume": "codex", "claude|fix the mcp server": "claude",
		"claude|-p|hi": "", "claude|mcp|list": "", "codex|-m|x|exec|hi": "", "gemini|--version": "", "opencode|run|hi": "", "vim|claude": "",
	} {
		launch := Hosted(strings.Split(line, "|"))
		if run := plan(t, launch, Place{}, ""); launch.Name != want || want == "" && words(run) != line {
			t.Errorf("%s is the agent %q and runs as %s, want %q", line, launch.Name, words(run), want)
		}
	}
}

func TestAnAgentKeepsOnlyItsOwnKeys(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(home+"/config.toml", []byte("[model_providers.mine]\nenv_key = \"MINE\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	all := []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "MINE", config.TokenVariable}
	for _, name := range all {
		t.Setenv(name, "secret")
	}
	for line, want := range map[string]string{
		"codex": "OPENAI_API_KEY MINE", "codex|exec|hi": "OPENAI_API_KEY MINE", "claude": "ANTHROPIC_API_KEY", "opencode": "OPENAI_API_KEY ANTHROPIC_API_KEY", "vim": "",
	} {
		run := plan(t, Hosted(strings.Split(line, "|")), Place{Env: []string{"CODEX_HOME=" + home, "CLAUDECODE=1"}}, "")
		if kept := strings.Join(slices.DeleteFunc(append(slices.Clone(all), "CLAUDECODE"), func(name string) bool { return run.Getenv(name) == "" }), " "); kept != want {
			t.Errorf("%s has %q, want %q", line, kept, want)
		}
	}
}

func TestTask(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the login page. It hangs.":         "Fix the login page",
		"\n# Add a cart\n\nWith tests":          "Add a cart",
		"## Goal\n\nTidy the cart":              "Tidy the cart",
		"- use token=abc123 here":               "use token=*** here",
		strings.Repeat("日本語", 30):               strings.Repeat("日本語", 20),
		strings.Repeat("seventeen-letters ", 9): strings.TrimSpace(strings.Repeat("seventeen-letters ", 3)),
	} {
		if got := Task(prompt); got != want {
			t.Errorf("the task of %q is %q, want %q", prompt, got, want)
		}
	}
}
