package agent

import (
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed opencode.ts
var opencodePlugin []byte

// OpenCode reports its turns through a plugin. Its questions are on its screen.
func opencode() *Profile {
	return &Profile{
		Program:  "opencode",
		Errands:  "-v completion acp mcp attach run debug providers auth agent upgrade uninstall serve web models stats export import github pr session plugin plug db",
		Switches: "-c --continue --fork --print-logs --pure --mdns --auto --mini --no-replay",
		Once:     "-c --continue -s --session --fork --prompt",
		Picks:    true,
		Folder:   true,
		Prompt:   func(text string) []string { return []string{"--prompt=" + text} },
		Resume: func(id string) []string {
			if id == "" { // --continue may take another worktree's
				return nil
			}
			return []string{"--session", id}
		},
		SignIn:  variables(anyProvider),
		Nested:  "OPENCODE OPENCODE_PID",
		Prepare: addOpencodePlugin,
		Watch: func(r *Run) func(Screen) Sight {
			reports := &journal{path: r.reports()}
			return func(s Screen) Sight {
				sight := readOpencode(s)
				follow(reports, func(event Event) { sight.Events = append(sight.Events, event) })
				return sight
			}
		},
	}
}

// addOpencodePlugin names the plugin in a layer of settings that the user has left free. The layers' plugins add up.
func addOpencodePlugin(r *Run) error {
	plugin, file := filepath.Join(r.Scratch, "multichat.ts"), filepath.Join(r.Scratch, "opencode.json")
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(plugin), "/")}
	settings, _ := json.Marshal(map[string][]string{"plugin": {address.String()}}) // strings always can be
	var added []string
	add := func(name, value string) bool {
		if r.Getenv(name) != "" {
			return false
		}
		r.Setenv(name, value)
		added = append(added, name)
		return true
	}
	if add("OPENCODE_CONFIG", file) || add("OPENCODE_CONFIG_CONTENT", string(settings)) {
		// With any plugin it first waits for a download, which offline it would retry for over a minute.
		add("npm_config_fetch_retries", "0")
	}
	r.Setenv("MULTICHAT_AGENT_ADDED", strings.Join(added, " "))
	return errors.Join(os.WriteFile(plugin, opencodePlugin, 0o600), os.WriteFile(file, settings, 0o600))
}

var (
	opencodeInputEnd = pattern(`^\s*╹`)
	opencodeBar      = pattern(`^\s*┃`)
	opencodeAsks     = pattern(`┃.*(Allow once\s|[⇆↑↓] ?select|\benter (confirm|submit|toggle)|\besc (dismiss|cancel))`)
	opencodeBusy     = pattern(`\besc (again to )?interrupt`)
)

func readOpencode(s Screen) Sight {
	// Its input and its questions are each a block of lines with a bar at their left.
	blockAbove := func(row int) int {
		for row > 0 && opencodeBar().MatchString(s.Lines[row-1]) {
			row--
		}
		return row
	}
	end := lastLine(s.Lines, opencodeInputEnd)
	if keys := lastLine(s.Lines, opencodeAsks); end < 0 && keys >= 0 {
		return Sight{Question: unframed(s.Lines[blockAbove(keys) : keys+1])}
	} else if end < 0 {
		return Sight{}
	}
	top := blockAbove(end)
	// A dialog over the screen takes the cursor away from the input.
	sight := Sight{Busy: lastLine(s.Lines[end:], opencodeBusy) >= 0, Ready: s.Row > top && s.Row < end}
	if sight.Ready {
		_, typed, _ := strings.Cut(s.Before, "┃")
		inShellMode := strings.Contains(s.Lines[end-1], "┃  Shell")
		sight.Draft = inShellMode || !isBlank(typed) || slices.ContainsFunc(s.Lines[top:end-1], func(line string) bool {
			_, text, _ := strings.Cut(line, "┃  ")
			first, _, _ := strings.Cut(text, "  ") // further on may be its side bar
			return !isBlank(first) && !strings.HasPrefix(text, "Ask anything")
		})
	}
	return sight
}
