package team_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"multichat/test/rig"
)

func TestOneAgentLeadsOthersOverMCP(t *testing.T) {
	w := newTeam(t)
	lead := w.start("own", "--prompt", "hold")
	connect := func(flags ...string) *mcp.ClientSession {
		server := w.Command(append([]string{"exec", lead.ID, "--", "multichat", "mcp"}, flags...)...)
		client, err := mcp.NewClient(&mcp.Implementation{Name: "lead"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
		rig.Must(t, err)
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	client := connect("--allow-commands")
	call := func(tool string, arguments map[string]any) string {
		t.Helper()
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		rig.Must(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			t.Fatalf("%s: %s", tool, text)
		}
		return text
	}
	call("start_session", map[string]any{"agent": "own", "prompt": "ask first"})
	rig.Contains(t, call("wait_agents", map[string]any{"sessions": []string{"ask first"}}), "NEEDS_YOU", "Allow it?")
	rig.Contains(t, call("send_prompt", map[string]any{"session": "ask first", "keys": []string{"y", "enter"}, "wait": true}), "DONE", "did 9 bytes")
	rig.Contains(t, call("send_prompt_to_all", map[string]any{"text": "hold it", "wait": true, "timeoutSeconds": 1}), `"timedOut":true`)
	rig.Equal(t, "the lead's own queue", len(w.await(lead, "WORKING").Agent.Queued), 0)

	tools, err := connect().ListTools(t.Context(), nil)
	rig.Must(t, err)
	for _, tool := range tools.Tools {
		rig.Omits(t, tool.Name, "send_prompt", "wait_agents")
	}
}
