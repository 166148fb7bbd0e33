package api

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/viper"

	"multichat/test/rig"
)

// Each entry is read as its client reads it, and then started.
func TestEachClientsEntryStartsTheToolsOnThisHome(t *testing.T) {
	w := world(t)
	home := w.Path(rig.OnWindows(`a 'home' & é`, `a "home" \ é`))
	w.Run("--home", home, "room", "create", "here").OK()
	token := strings.TrimSpace(w.Run("mcp", "token").OK().Stdout)
	for name, c := range map[string]struct {
		path      []any
		env, auth string
	}{
		"claude-code": {[]any{"mcpServers", "multichat"}, "env", "Bearer ${MULTICHAT_MCP_TOKEN}"},
		"Cursor":      {[]any{"mcpServers", "multichat"}, "env", "Bearer ${env:MULTICHAT_MCP_TOKEN}"},
		"opencode":    {[]any{"mcp", "servers", "multichat"}, "environment", "Bearer {env:MULTICHAT_MCP_TOKEN}"},
		"opencode-v1": {[]any{"mcp", "multichat"}, "environment", "Bearer {env:MULTICHAT_MCP_TOKEN}"},
		"codex":       {[]any{"mcp_servers", "multichat"}, "env", `"bearer_token_env_var":"MULTICHAT_MCP_TOKEN"`},
	} {
		read := func(flags ...string) value {
			text := w.Run(append([]string{"mcp", "config", name}, flags...)...).OK().Stdout
			if name != "codex" {
				return decode(t, text).at(c.path...)
			}
			toml := viper.New()
			toml.SetConfigType("toml")
			rig.Must(t, toml.ReadConfig(strings.NewReader(text)))
			return value{toml.AllSettings()}.at(c.path...)
		}
		entry := read("--home", home, "--allow-commands")
		var argv []string
		if json.Unmarshal([]byte(entry.get("args")), &argv); argv != nil { //nolint:errcheck // OpenCode has no args
			argv = append([]string{entry.get("command")}, argv...)
		} else {
			rig.Must(t, json.Unmarshal([]byte(entry.get("command")), &argv))
		}
		rig.Equal(t, name+"'s arguments", strings.Join(argv[1:], " "), "mcp --allow-commands")
		cmd := w.Program(argv[0], argv[1:]...)
		for variable, text := range entry.at(c.env).any.(args) {
			cmd.Env = append(cmd.Env, strings.ToUpper(variable)+"="+text.(string)) // viper lowers keys
		}
		rig.Equal(t, name+"'s room", goClient(t, &mcp.CommandTransport{Command: cmd}).call("list_rooms", nil).get("rooms", 0, "name"), "here")

		remote := read("--http")
		rig.Equal(t, name+"'s URL", remote.get("url"), "http://127.0.0.1:4317/mcp")
		rig.Contains(t, remote.get(), c.auth)
		rig.Omits(t, remote.get(), token)
	}
	w.Set("backends", []args{{"name": "paid", "kind": "openai", "url": "http://127.0.0.1:1", "keyEnv": "PAID_KEY"}})
	rig.Contains(t, w.Run("mcp", "config", "codex").OK().Stdout, `env_vars = ["PAID_KEY"]`)
	rig.Contains(t, w.Run("mcp", "config", "codex", "--allow-commands").OK().Stdout, `env_vars = ["MULTICHAT_SESSION_ID",`)
	rig.Contains(t, w.Run("mcp", "config", "codex", "--server", "localhost:9").OK().Stdout, "http://localhost:9/mcp")
	w.Run("mcp", "config", "emacs").Exits(2, "CLIENT_UNKNOWN", "claude-code")
}

func TestTheDashboardCopiesAnEntryAndAnAction(t *testing.T) {
	w := world(t)
	w.Run("room", "create", "review", "--model", "local/alpha").OK()
	term := w.Terminal(80, 24)
	copied := func(command ...string) {
		t.Helper()
		term.AwaitCopy(strings.TrimSpace(w.Run(command...).OK().Stdout))
	}
	term.Await("Sessions")
	term.Press("M")
	term.Await("Set up an MCP client")
	term.Press("Down", "Tab", "Down", "Enter")
	term.Await("Copied the entry", "[mcp_servers.multichat]")
	copied("mcp", "config", "codex", "--allow-commands")

	term.Press("q", "6")
	term.Await("review")
	term.Press("Enter")
	term.Await("Chat 1", "esc chat keys")
	term.Press("Escape")
	term.Await("enter write")
	term.Press("a")
	term.Await("Copied the Action URL of Chat 1", "tools are off")
	copied("room", "chat", "action", "review", "1")
	term.Press("s")
	term.Await("Copied the Action's schema")
	copied("room", "chat", "action", "review", "1", "--schema")
}
