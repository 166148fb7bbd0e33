package llm

import (
	"testing"

	"multichat/engine/room"
)

func TestWhichNamesAreTakenForSlips(t *testing.T) {
	listed := []Listed{{Name: "b/agent_x1", Title: "Reviewer"}}
	for _, name := range []room.ModelName{
		"alpha", "llama3.2:latest", "qwen3:8b", "openai/gpt-4o", "claude-sonnet-4-5-20250929", "models/gemini-2.5-flash", "/srv/tiny-q4.gguf",
	} {
		listed = append(listed, Listed{Name: "b/" + name})
	}
	for typed, want := range map[string]room.ModelName{
		"alpha": "", "llama3.2": "", "openai/gpt-4o:online": "", "claude-sonnet-4-5": "", "claude-sonnet-4-5-latest": "",
		"gemini-2.5-flash": "", "reviewer": "", "my-deployment": "", "default": "", "a": "",

		"alhpa": "b/alpha", "Alpha": "b/alpha", "alph": "b/alpha", "lama3.2": "b/llama3.2:latest", "qwen3": "b/qwen3:8b",
		"gpt-4o": "b/openai/gpt-4o", "claude-sonet-4-5": "b/claude-sonnet-4-5-20250929", "gemini-2.5-flsh": "b/models/gemini-2.5-flash",
		"Reviewre": "b/Reviewer",
	} {
		if got := misspelt(typed, listed); got != want {
			t.Errorf("%s is taken for %q, want %q", typed, got, want)
		}
	}
}
