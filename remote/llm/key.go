package llm

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
)

// MaxKey is the most bytes that a key may have.
const MaxKey = 16 << 10

// account ties a key to its server, so an edited url never sends it elsewhere.
func account(backend config.Backend) string {
	address, _ := url.Parse(backend.URL) // the settings have checked it
	return strings.ToLower(backend.Name + "@" + address.Scheme + "://" + address.Host)
}

// findKey returns "" for a backend that needs none. It asks the keychain only
// for a key that was saved there, since asking may bring up a password dialog.
func findKey(backend config.Backend) (string, error) {
	if err := checkVariables(backend); err != nil {
		return "", err
	}
	if key := variableKey(backend); key != "" {
		return key, checkSpelling(key)
	}
	if !backend.Keychain {
		if backend.KeyEnv != "" {
			return "", fault.Failed("KEY_MISSING", "%s takes its key from %s, which is not set", backend.Name, backend.KeyEnv).
				Next("Set it where you run multichat (sessions never get it), or save the key: multichat backend key %s", backend.Name)
		}
		return "", nil
	}
	return readKeychain(backend)
}

func variableKey(backend config.Backend) string { return variable(backend.KeyEnv) }

// KeySource says where a backend's key is looked for, in that order.
func KeySource(backend config.Backend) string {
	var sources []string
	if backend.KeyEnv != "" {
		sources = append(sources, "$"+backend.KeyEnv)
	}
	if backend.Keychain {
		sources = append(sources, "keychain")
	}
	return cmp.Or(strings.Join(sources, ", else "), "none")
}

func cleanKey(key string) string { return strings.TrimSpace(strings.TrimPrefix(key, "\uFEFF")) }

func checkSpelling(key string) error {
	if len(key) > MaxKey {
		return fault.Invalid("KEY_INVALID", "that is too long to be a key").Next("Copy it again, on its own.")
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.Invalid("KEY_INVALID", "the key has a space, a line break or another character that no key has").Next("Copy it again, on its own.")
	}
	return nil
}

// SaveKey stores a key once the server has accepted it. An empty one keeps what is saved.
func (b *Backends) SaveKey(ctx context.Context, name, key string) (saved bool, err error) {
	backend, err := b.Find(name)
	if key = cleanKey(key); err != nil || key == "" {
		return false, err
	}
	if err := cmp.Or(checkSpelling(key), checkVariables(backend)); err != nil {
		return false, err
	}
	if err := (server{backend, key}).checkKey(ctx); err != nil {
		return false, err
	}
	if err := writeKeychain(backend, key); err != nil {
		return false, err
	}
	return true, b.change(ctx, name, func(backend *config.Backend) { backend.Keychain = true })
}

// DeleteKey takes a backend's key out of the keychain.
func (b *Backends) DeleteKey(ctx context.Context, name string) error {
	backend, err := b.Find(name)
	if err != nil {
		return err
	}
	if err := deleteFromKeychain(backend); err != nil {
		return err
	}
	return b.change(ctx, name, func(backend *config.Backend) { backend.Keychain = false })
}
