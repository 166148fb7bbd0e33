package llm

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/plain"
)

// Diagnostics is a report that is safe to paste in public. It is made of numbers
// and of words chosen here: nothing is copied from a command, a log or a server,
// since no filter can tell a prompt from any other text.
func (b *Backends) Diagnostics(version string, statuses []Status) string {
	var report strings.Builder
	fmt.Fprintf(&report, "multichat %s on %s/%s\n", version, runtime.GOOS, runtime.GOARCH)
	for i, status := range statuses {
		backend, err := b.Find(status.Backend)
		if err != nil {
			continue
		}
		line := func(label, format string, args ...any) {
			fmt.Fprintf(&report, "  %-9s %s\n", label+":", fmt.Sprintf(format, args...))
		}
		fmt.Fprintf(&report, "backend %d: %s, %s\n", i+1, backend.Kind, status.State)
		if status.Problem != nil {
			line("problem", "%s", status.Problem.Code)
		}
		address, _ := url.Parse(backend.URL) // the settings have checked it
		if port := loopbackPort(backend); port != "" {
			line("address", "%s, loopback, port %s", address.Scheme, port)
		} else {
			line("address", "%s, port %s", address.Scheme, cmp.Or(address.Port(), "default"))
		}
		line("key", "in a variable: %t, in the keychain: %t", backend.KeyEnv != "", backend.Keychain)
		if len(backend.Params)+len(backend.Headers) > 0 {
			line("requests", "with %s and %s", plain.Count(len(backend.Params), "parameter"), plain.Count(len(backend.Headers), "header"))
		}
		line("models", "%d", len(status.Models))
		line("limits", "%d at once, %s a request", backend.Turns(), plain.Duration(backend.Patience()))
		if backend.Managed() {
			line("start", "%s", describeStart(backend.Start))
		}
		if status.Ours {
			line("running", "for %s, started by multichat", plain.Duration(time.Since(status.Since)))
		}
		if status.Exit != nil {
			line("exit", "%d", *status.Exit)
		}
		if status.Log != "" {
			line("log", "%s", signsIn(b.service(backend.Name).recent(256<<10)))
		}
	}
	return report.String()
}

func describeStart(start config.Launch) string {
	words, _ := start.Command()
	if len(words) == 0 {
		return "empty"
	}
	program := strings.ToLower(strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0])))
	if !slices.Contains([]string{"llama-server", "ollama", "lms", "vllm", "npm", "node", "bun", "docker", "podman", "python", "sh", "bash", "pwsh", "powershell", "cmd"}, program) {
		program = "another program"
	}
	return program + " with " + plain.Count(len(words)-1, "argument")
}

// signsIn lists which of the usual causes of failure a log mentions.
func signsIn(log string) string {
	log = strings.ToLower(log)
	signs := slices.DeleteFunc([]string{
		"address already in use", "eaddrinuse", "couldn't bind", "out of memory", "failed to allocate", "failed to load model",
		"no such file", "permission denied", "invalid argument", "cannot find module", "econnrefused", "cannot connect to the docker daemon",
	}, func(sign string) bool { return !strings.Contains(log, sign) })
	if len(signs) == 0 {
		return "mentions no known cause of failure"
	}
	return "mentions " + strings.Join(signs, ", ")
}
