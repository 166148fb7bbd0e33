package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"multichat/engine/config"
)

func TestAgentsAreTheUsersThenThoseOnThePath(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"aider", "claude", "codex", "aider.cmd", "claude.cmd", "codex.cmd"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	agents := Agents(config.Settings{Agents: []config.Agent{{Name: "Codex", Command: config.Command{"codex", "--search"}}}})
	if got, want := fmt.Sprint(agents), "[{Codex [codex --search] [] []} {claude [claude] [] []} {aider [aider] [] []} {shell [] [] []}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
