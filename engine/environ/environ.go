// Package environ makes an inherited environment a session's own. Its one rule
// is that no value leads to a place of the starter's: what led into their
// checkout leads into the workspace, and what led to their terminal is dropped.
package environ

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// With is env with one variable set. Like all here, it may reuse env's memory.
func With(env []string, name, value string) []string {
	return append(Without(env, name), name+"="+value)
}

// Without is env with these variables unset.
func Without(env []string, names ...string) []string {
	for _, name := range names {
		env = slices.DeleteFunc(env, sets(name))
	}
	return env
}

// SameName reports whether two names are one variable on this system.
func SameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

func sets(name string) func(pair string) bool {
	return func(pair string) bool {
		have, _, _ := strings.Cut(pair, "=")
		return have != "" && SameName(have, name)
	}
}

// Lookup is os.LookupEnv for env.
func Lookup(env []string) func(name string) (string, bool) {
	return func(name string) (string, bool) {
		if i := slices.IndexFunc(env, sets(name)); i >= 0 {
			return env[i][len(name)+1:], true
		}
		return "", false
	}
}

// Get is os.Getenv for env.
func Get(env []string, name string) string {
	value, _ := Lookup(env)(name)
	return value
}

// WithOwn is env with these variables as this process has them, set or not.
func WithOwn(env []string, names ...string) []string {
	for _, name := range names {
		env = Without(env, name)
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
