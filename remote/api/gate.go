package api

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
)

const maxBody = 1 << 20

// gate lets a request through to next only if it is meant for this server,
// passes authorize, and has a body that is JSON and not too large. Nothing is
// read from a caller who is refused.
func (s *Server) gate(authorize func(*http.Request) error, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		err := checkAddress(r, s.home.Settings().PublicURL)
		if err == nil {
			err = authorize(r)
		}
		if err == nil {
			err = takeBody(r)
		}
		if err != nil {
			respond(w, nil, err)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// checkAddress stops a web page from reaching the server through a name of its
// own, or from another origin. The port of a Host is free, for tunnels.
func checkAddress(r *http.Request, publicURL string) error {
	public, _ := url.Parse(publicURL) // the settings have checked it
	host := (&url.URL{Host: r.Host}).Hostname()
	if !isLoopback(host) && !arrivedAt(r, host) && (host == "" || !strings.EqualFold(host, public.Hostname())) {
		return fault.Invalid("HOST_REFUSED", "this server does not answer to the name %q", plain.Clip(r.Host, 100)).
			Next("Use its IP address or localhost, or put that name in the publicUrl setting.")
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && (publicURL == "" || !strings.EqualFold(origin, public.Scheme+"://"+public.Host)) {
			return fault.Invalid("ORIGIN_REFUSED", "a page from %q may not use this server", plain.Clip(origin, 100)).Next("Call it from a program, not from a web page.")
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// arrivedAt is whether host is the IP address that the request came in on.
func arrivedAt(r *http.Request, host string) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.Equal(net.ParseIP(host))
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (s *Server) authorize(r *http.Request) error {
	if token, err := s.token.Current(); err == nil && same(bearer(r), token) {
		return nil
	}
	return fault.Invalid("UNAUTHORIZED", "the bearer token is missing or wrong").
		Next("Send Authorization: Bearer TOKEN, with the server's %s or what multichat mcp token prints.", config.TokenVariable)
}

// takeBody replaces the body with a checked copy in memory.
func takeBody(r *http.Request) error {
	tooLarge := fault.Invalid("BODY_TOO_LARGE", "a request may have at most %d bytes", maxBody).Next("Send less at a time.")
	if r.ContentLength > maxBody && r.Header.Get("Expect") != "" {
		return tooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if len(body) > maxBody {
		// A client that is cut off while it writes sees a broken pipe, and not the refusal.
		_, _ = io.CopyN(io.Discard, r.Body, 32*maxBody)
		return tooLarge
	}
	if body = bytes.TrimSpace(plain.WithoutBOM(body)); err == nil && len(body) > 0 {
		err = json.Unmarshal(body, new(json.RawMessage))
	}
	if err != nil {
		return fault.Invalid("JSON_INVALID", "the body is not JSON: %w", err).Next("Send one JSON value, in UTF-8.")
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}

// same compares digests, so that its time tells nothing, not even a length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}

// forgetToken keeps the variable from all that this process starts.
func forgetToken() { _ = os.Unsetenv(config.TokenVariable) }
