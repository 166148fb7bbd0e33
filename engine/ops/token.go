package ops

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
)

const shortestToken = 16

// A Token is what every HTTP request must bear.
type Token struct {
	Value string `json:"token"`
	// File is where it is kept, or empty if it comes from the variable.
	File string `json:"file"`
}

// TokenRequest asks for it.
type TokenRequest struct {
	Renew bool `json:"renew,omitempty" help:"replace it, which shuts the old one out of a running server too"`
}

// GetToken gives the variable's token, or else the home's own, which it makes on first use.
var GetToken = Define(Spec{}, getToken)

func getToken(ctx context.Context, e *engine.Engine, in TokenRequest) (Token, error) {
	if value := strings.TrimSpace(os.Getenv(config.TokenVariable)); value != "" {
		if in.Renew {
			return Token{}, fault.Invalid("USAGE", "the token comes from %s", config.TokenVariable).Next("Change that variable, and restart multichat serve.")
		}
		return Token{Value: value}, checkToken(value, e.Settings.Current().Backends)
	}
	release, err := e.Home.Lock(ctx, "api-token")
	if err != nil {
		return Token{}, err
	}
	defer release()
	token := Token{File: e.Home.Path("api", "token")}
	if token.Value, err = token.Current(); in.Renew || errors.Is(err, fs.ErrNotExist) {
		token.Value, err = rand.Text(), os.MkdirAll(e.Home.Path("api"), 0o700)
		if err == nil { // the home itself may be a folder that others can read
			err = state.MakePrivate(e.Home.Path("api"))
		}
		if err == nil {
			err = state.WriteFile(token.File, []byte(token.Value+"\n"))
		}
	}
	return token, err
}

// Current reads the file again, so that a renewal shuts the old token out at once.
func (t Token) Current() (string, error) {
	if t.File == "" {
		return t.Value, nil
	}
	data, err := state.ReadFile(t.File)
	if err != nil {
		return "", err
	}
	value := strings.TrimSpace(string(plain.WithoutBOM(data)))
	if !usable(value) {
		return "", fault.Failed("TOKEN_INVALID", "%s does not hold a token", t.File).Next("Run: multichat mcp token --renew")
	}
	return value, nil
}

func usable(token string) bool {
	return len(token) >= shortestToken && !strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })
}

func checkToken(token string, backends []config.Backend) error {
	hint := "Set it to a random text of its own, or unset it to use a generated token."
	if !usable(token) {
		return fault.Invalid("TOKEN_INVALID", "%s must have at least %d characters, all printable ASCII and no spaces", config.TokenVariable, shortestToken).Next("%s", hint)
	}
	for _, backend := range backends {
		if slices.ContainsFunc(backend.Variables(), func(name string) bool { return strings.TrimSpace(os.Getenv(name)) == token }) {
			return fault.Invalid("TOKEN_INVALID", "%s is the key of the backend %q, which every client would then know", config.TokenVariable, backend.Name).Next("%s", hint)
		}
	}
	return nil
}
