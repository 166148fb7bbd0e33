package api

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
)

// A Client is an MCP client whose configuration is known.
type Client struct {
	Name, Title string
	File        string // where its entry goes
	write       func(connection) string
}

// Clients lists them.
func Clients() []Client {
	return []Client{
		{"claude-code", "Claude Code", ".mcp.json in a project", claudeCode},
		{"codex", "Codex", "~/.codex/config.toml", codex},
		{"cursor", "Cursor", "~/.cursor/mcp.json, or .cursor/mcp.json in a project", cursor},
		{"opencode", "OpenCode", openCodeFile, func(c connection) string { return asText(object{"mcp": object{"servers": openCode(c)}}) }},
		{"opencode-v1", "OpenCode 1", openCodeFile, func(c connection) string { return asText(object{"mcp": openCode(c)}) }},
	}
}

const openCodeFile = "~/.config/opencode/opencode.json, or opencode.json in a project"

// FindClient takes a name in any letter case.
func FindClient(name string) (Client, error) {
	var names []string
	for _, client := range Clients() {
		if strings.EqualFold(name, client.Name) || strings.EqualFold(name, client.Title) {
			return client, nil
		}
		names = append(names, client.Name)
	}
	return Client{}, fault.Invalid("CLIENT_UNKNOWN", "there is no entry for %q", name).Next("Name one of: %s.", strings.Join(names, ", "))
}

// A connection is how a client reaches the tools: at url, or else by a command.
type connection struct {
	url     string
	command string
	args    []string
	env     map[string]string
	keys    []string // the variables that hold backends' keys
}

// StdioEntry makes the client start this executable, on this home.
func (c Client) StdioEntry(home *ops.Home, allowCommands bool) (string, error) {
	executable, err := os.Executable()
	to := connection{command: executable, args: []string{"mcp"}, env: map[string]string{}}
	if allowCommands {
		to.args = append(to.args, "--allow-commands")
	}
	for _, pair := range home.Env() {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			to.env[name] = value
		}
	}
	for _, name := range home.Settings().KeyVariables() {
		if !slices.Contains(to.keys, name) {
			to.keys = append(to.keys, name)
		}
	}
	return c.write(to), err
}

// HTTPEntry points the client at the server at address. It names the token's
// variable and not the token, since such files get committed.
func (c Client) HTTPEntry(address string) (string, error) {
	_, err := hostOf(address)
	return c.write(connection{url: "http://" + address + "/mcp"}), err
}

func asText(entry object) string { return string(encode(entry, "  ")) }

// bearing is the header, given how the client spells a variable.
func bearing(spelling string) object {
	return object{"Authorization": "Bearer " + fmt.Sprintf(spelling, config.TokenVariable)}
}

func claudeCode(c connection) string {
	return mcpServers(c, object{"type": "http", "url": c.url, "headers": bearing("${%s}")})
}

func cursor(c connection) string {
	return mcpServers(c, object{"url": c.url, "headers": bearing("${env:%s}")})
}

func mcpServers(c connection, entry object) string {
	if c.url == "" {
		entry = object{"type": "stdio", "command": c.command, "args": c.args, "env": c.env}
	}
	return asText(object{"mcpServers": object{"multichat": entry}})
}

func openCode(c connection) object {
	if c.url != "" {
		return object{"multichat": object{"type": "remote", "url": c.url, "oauth": false, "headers": bearing("{env:%s}")}}
	}
	return object{"multichat": object{"type": "local", "command": append([]string{c.command}, c.args...), "environment": c.env}}
}

// codex writes TOML, in which JSON's strings and lists are valid.
func codex(c connection) string {
	lines := []string{"[mcp_servers.multichat]"}
	set := func(key string, value any) { lines = append(lines, key+" = "+string(encode(value, ""))) }
	if c.url != "" {
		set("url", c.url)
		set("bearer_token_env_var", config.TokenVariable)
		return strings.Join(lines, "\n")
	}
	set("command", c.command)
	set("args", c.args)
	passed := c.keys // Codex passes on only the variables that are listed
	if slices.Contains(c.args, "--allow-commands") {
		passed = append([]string{"MULTICHAT_SESSION_ID"}, passed...) // or a prompt to all would go to the caller too
	}
	if len(passed) > 0 {
		set("env_vars", passed)
	}
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		set("env."+name, c.env[name])
	}
	return strings.Join(lines, "\n")
}
