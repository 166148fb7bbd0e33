package llm

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/engine/fault"
)

// shortestSecret spares a message from losing every "1" or "yes" to a header.
const shortestSecret = 4

// signature is the headers that carry the key.
func (s server) signature() http.Header {
	header := http.Header{}
	if s.key == "" {
		return header
	}
	header.Set("Authorization", "Bearer "+s.key)
	// Azure's dated API takes only an Entra token, which is a JWT, as a bearer.
	address, _ := url.Parse(s.URL) // the settings have checked it
	if (address.Query().Has("api-version") || strings.HasPrefix(address.Path, "/openai/")) && !strings.HasPrefix(s.key, "eyJ") {
		header.Set("Api-Key", s.key)
	}
	return header
}

// otherSignature is for a list of models that takes no bearer, as Anthropic's and Azure's.
func (s server) otherSignature() http.Header {
	return http.Header{"X-Api-Key": {s.key}, "Anthropic-Version": {"2023-06-01"}, "Api-Key": {s.key}}
}

// Extras says what a backend adds to each request, without the headers' values.
func Extras(backend config.Backend) string {
	extras := backend.Masked().Params.Pairs()
	for _, name := range backend.Headers.Names() {
		extras = append(extras, name+": "+config.HiddenValue)
	}
	return strings.Join(extras, ", ")
}

func variable(name string) string { return cleanKey(os.Getenv(name)) }

// ownHeaders is the user's, which win over any other.
func (s server) ownHeaders() http.Header {
	header := http.Header{}
	for name, value := range s.Headers {
		if value = environ.Filled(value, variable); !strings.ContainsFunc(value, unicode.IsControl) { // checkVariables says so
			header.Set(name, value)
		}
	}
	return header
}

func checkVariables(backend config.Backend) error {
	for _, name := range backend.Headers.Variables() {
		if value := variable(name); value == "" {
			return fault.Failed("KEY_MISSING", "a header of %s takes its value from %s, which is not set", backend.Name, name).
				Next("Set it where you run multichat (sessions never get it). A $ that names no variable is written $$.")
		} else if strings.ContainsFunc(value, unicode.IsControl) {
			return fault.Invalid("KEY_INVALID", "%s has a line break or another character that no header can have", name).Next("Set it again, as one line.")
		}
	}
	return nil
}

// secrets is what a server must not be quoted with, the longest first: the key, each
// header's value, what follows a word such as Bearer in one, and its variables' values.
func (s server) secrets() (secrets []string) {
	for _, values := range s.ownHeaders() {
		_, credential, _ := strings.Cut(values[0], " ")
		secrets = append(secrets, values[0], credential)
	}
	for _, name := range s.Headers.Variables() {
		secrets = append(secrets, variable(name))
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret })
	if s.key != "" {
		secrets = append(secrets, s.key)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

func blank(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[key]")
	}
	return text
}
