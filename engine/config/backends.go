package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

// BackendKind is the protocol that a model server speaks.
type BackendKind string

const (
	OpenAI          BackendKind = "openai"
	LibreChatCompat BackendKind = "librechat-compat" // a stock server
	LibreChatNative BackendKind = "librechat-native" // a patched one, which keeps the conversation
)

// IsLibreChat reports whether it is the Remote Agents API, in either mode.
func (k BackendKind) IsLibreChat() bool { return k == LibreChatCompat || k == LibreChatNative }

// BackendKinds lists them, the default first.
func BackendKinds() []BackendKind { return []BackendKind{OpenAI, LibreChatCompat, LibreChatNative} }

// Backend is a model server. Its key is never here: only where to find it.
type Backend struct {
	Name     string      `json:"name"`
	Kind     BackendKind `json:"kind"`
	URL      string      `json:"url"`
	KeyEnv   string      `json:"keyEnv,omitempty"`
	Keychain bool        `json:"keychain,omitempty"` // a key was saved there
	Parallel int         `json:"parallel,omitempty"`
	Timeout  Seconds     `json:"timeoutSeconds,omitempty"`
	// DeveloperRole sends a chat's prompt as a message of its own, which many
	// local chat templates refuse.
	DeveloperRole bool    `json:"developerRole,omitempty"`
	Params        Params  `json:"params,omitempty"`
	Headers       Headers `json:"headers,omitempty"`
	// Models stands in for the server's own list.
	Models []string `json:"models,omitempty"`
	// ContextTokens is the size of the context, for a server that drops what does not fit.
	ContextTokens int `json:"contextTokens,omitempty"`
	// Start makes it a managed service, which MultiChat starts when it is needed.
	Start        Launch  `json:"start,omitzero"`
	StartFolder  string  `json:"startFolder,omitempty"`
	StartTimeout Seconds `json:"startTimeoutSeconds,omitempty"`
}

// Variables is the names of the variables that hold its key and its headers' values.
func (b Backend) Variables() []string {
	if b.KeyEnv == "" {
		return b.Headers.Variables()
	}
	return append(b.Headers.Variables(), b.KeyEnv)
}

// KeyVariables is the Variables of every backend.
func (s Settings) KeyVariables() (names []string) {
	for _, backend := range s.Backends {
		names = append(names, backend.Variables()...)
	}
	return names
}

// Managed reports whether MultiChat knows how to start it.
func (b Backend) Managed() bool { return b.Start.Line != "" || len(b.Start.Words) > 0 }

// Folder is where Start runs: the user's home folder, unless another is named.
func (b Backend) Folder() string { return Project{Path: cmp.Or(b.StartFolder, "~")}.Folder() }

// StartPatience is how long it may take to get ready.
func (b Backend) StartPatience() time.Duration { return cmp.Or(b.StartTimeout, 600).Duration() }

// Turns is how many turns may run on it at once.
func (b Backend) Turns() int { return cmp.Or(b.Parallel, 4) }

// Patience is how long one request may take.
func (b Backend) Patience() time.Duration { return cmp.Or(b.Timeout, 900).Duration() }

// Check validates an entry, and spells its kind in the usual way.
func (b *Backend) Check() error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	b.Kind = BackendKind(strings.ToLower(string(cmp.Or(b.Kind, OpenAI))))
	address, err := url.Parse(b.URL)
	switch {
	case b.Name == "" || len(b.Name) > 64 || strings.ContainsFunc(b.Name, isOdd):
		return fmt.Errorf("its name is %q, and must be up to 64 letters, digits, dots, dashes and underscores", b.Name)
	case !slices.Contains(BackendKinds(), b.Kind):
		return fmt.Errorf("its kind is %q, and must be one of %q", b.Kind, BackendKinds())
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("its url must be an http or https address, such as http://127.0.0.1:8080/v1")
	case address.User != nil:
		return errors.New("its url must hold no password: save a key with multichat backend key")
	case strings.ContainsFunc(b.KeyEnv, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }):
		return errors.New("its keyEnv must be the name of a variable, not the key")
	case b.Parallel < 0 || b.Parallel > 256:
		return fmt.Errorf("its parallel is %d, and must be from 1 to 256", b.Parallel)
	case b.Timeout < 0 || b.Timeout > 86400:
		return fmt.Errorf("its timeoutSeconds is %v, and must be above 0 and at most 86400", b.Timeout)
	case b.StartTimeout < 0 || b.StartTimeout > 86400:
		return fmt.Errorf("its startTimeoutSeconds is %v, and must be above 0 and at most 86400", b.StartTimeout)
	case b.ContextTokens < 0:
		return fmt.Errorf("its contextTokens is %d, and must be above 0", b.ContextTokens)
	case slices.Contains(b.Models, ""):
		return errors.New("one of its models has no name")
	case b.StartFolder != "" && !filepath.IsAbs(b.Folder()):
		return fmt.Errorf("its startFolder is %q, and must be an absolute path", b.StartFolder)
	}
	if _, err := b.Start.Command(); err != nil {
		return fmt.Errorf("its start is not one command (%w): put anything more in a script", err)
	}
	return cmp.Or(b.Params.Check(), b.Headers.check())
}

// Is reports whether the backend has that name, in any letter case.
func (b Backend) Is(name string) bool { return strings.EqualFold(b.Name, name) }

func (s *Settings) checkBackends() error {
	for i := range s.Backends {
		backend := &s.Backends[i]
		if err := backend.Check(); err != nil {
			return fmt.Errorf("backend %d: %w", i+1, err)
		}
		if slices.ContainsFunc(s.Backends[:i], func(other Backend) bool { return other.Is(backend.Name) }) {
			return fmt.Errorf("two backends are called %q", backend.Name)
		}
	}
	return nil
}
